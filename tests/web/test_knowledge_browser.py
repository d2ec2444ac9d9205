import polars as pl
from playwright.sync_api import expect

from kb.yaml_file import read_yaml

KERNELS_COMPILED = 300_000  # Milliseconds, on a machine that has not cached them.
SHOPS = """id,Name,City,Opened
1,Otter Press,Leeds,2001-03-14
2,Oter Press,Leeds,2001-03-14
3,Elm Bakery,York,2015-11-30
"""


def create_from_table(page, path):
    page.goto("/knowledge/new/")
    page.get_by_label("Name", exact=True).fill("Shops")
    page.get_by_role("button", name="Create").click()
    page.get_by_role("link", name="Create from a table").click()
    page.get_by_role("link", name="Upload a table").click()
    page.locator("[type=file]").set_input_files(path)
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Use this table").click()
    page.get_by_role("button", name="Create domains").click()


def test_a_steward_builds_and_publishes_a_knowledge_base(page, tmp_path):
    (tmp_path / "shops.csv").write_text(SHOPS)
    create_from_table(page, tmp_path / "shops.csv")
    page.get_by_role("link", name="New rule").click()
    for _ in range(2):
        page.get_by_role("button", name="Add an element").click()
    elements = page.get_by_role("group", name="Element")
    elements.nth(2).get_by_label("Tolerance").fill("1 year")
    elements.nth(2).get_by_label("Weight").fill("25")
    expect(page.locator("#weights-total")).to_have_text("Weights total 125, not 100")
    elements.nth(1).get_by_text("Remove").click()
    page.get_by_role("button", name="Scale to 100").click()
    expect(page.locator("#weights-total")).to_have_text("Weights total 100")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Published as version 1", exact=True)).to_be_visible()
    page.get_by_text("More", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export YAML").click()
    elements = read_yaml(download.value.path()).rules[0].elements
    assert [(each.domain, each.weight, each.tolerance) for each in elements] == [
        ("Name", 80, None),
        ("Opened", 20, "1 year"),
    ]


def test_a_steward_discovers_publishes_and_cleanses(page, tmp_path):
    cities = ["Seattle"] * 5 + ["Portland"] * 2 + ["Seatle", "Portlnad"]
    pl.DataFrame({"id": range(len(cities)), "City": cities}).write_csv(tmp_path / "shops.csv")
    create_from_table(page, tmp_path / "shops.csv")
    page.get_by_role("link", name="Discover").click()
    page.get_by_role("button", name="Discover City").click(timeout=KERNELS_COMPILED)
    expect(page.get_by_role("row", name="Seatle")).to_contain_text("Seattle")
    page.get_by_role("button", name="Accept all 1").click()
    page.get_by_label("Portland").check()
    page.get_by_role("button", name="Accept ticked").click()
    page.get_by_role("link", name="Draft", exact=True).click()
    page.get_by_role("button", name="Publish").click()

    page.goto("/projects/new/cleanse/?table=1")
    page.get_by_label("Knowledge base").select_option(label="Shops")
    page.get_by_role("button", name="Run").click()
    page.get_by_role("link", name="Review the values").click(timeout=KERNELS_COMPILED)
    page.get_by_role("row", name="Portlnad").get_by_role("button", name="Approve").click()
    expect(page.get_by_role("link", name="Reviewed 1")).to_be_visible()
    outputs = pl.read_csv(page.request.get("/projects/runs/1/downloads/outputs.csv").body())
    assert set(outputs["City"]) == {"Seattle", "Portland"}

    page.get_by_role("link", name="Add to knowledge").click()
    page.get_by_role("button", name="Accept all 1").click()
    page.goto("/knowledge/1/")
    page.get_by_role("button", name="Publish").click()
    page.get_by_role("link", name="Versions").click()
    expect(page.get_by_text("added the correction 'Portlnad → Portland'")).to_be_visible()
