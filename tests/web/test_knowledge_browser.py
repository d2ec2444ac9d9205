from playwright.sync_api import expect

from kb.yaml_file import read_yaml

SHOPS = """id,Name,City,Opened
1,Otter Press,Leeds,2001-03-14
2,Oter Press,Leeds,2001-03-14
3,Elm Bakery,York,2015-11-30
"""


def test_a_steward_builds_and_publishes_a_knowledge_base(page, tmp_path):
    (tmp_path / "shops.csv").write_text(SHOPS)
    page.goto("/knowledge/new/")
    page.get_by_label("Name").fill("Shops")
    page.get_by_role("button", name="Create").click()
    page.get_by_role("link", name="Create from a table").click()
    page.get_by_role("link", name="Upload a table").click()
    page.locator("[type=file]").set_input_files(tmp_path / "shops.csv")
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Use this table").click()
    page.get_by_role("button", name="Create domains").click()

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
