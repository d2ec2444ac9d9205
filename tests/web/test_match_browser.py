"""Whole journeys, in a browser, on a real server and worker."""

from playwright.sync_api import expect

from matching.match.sample import FOLDER
from tests.fixtures.journeys import FIRST_RUN, downloaded, press, upload

SHOPS = """id,Name,City
1,Otter Press,Leeds
2,Oter Press,Leeds
3,Elm Bakery,York
4,Moss Hall,Bath
5,Moss Mall,Bath
6,Moss Hall,Bath
7,The Elm Bakery,York
8,Quay Motors,Hull
"""


def test_the_sample_is_reviewed_in_three_clicks_and_next_month_only_changes_are_shown(page, tmp_path):
    page.get_by_role("button", name="Try the sample").click()
    page.get_by_role("link", name="Review clusters").click(timeout=FIRST_RUN)
    page.wait_for_load_state()
    page.get_by_role("button", name="Approve A", exact=True).first.click()
    expect(page.get_by_role("link", name="Approved 1")).to_be_visible(timeout=30_000)

    page.get_by_label("Search", exact=True).fill("moss")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    press(page, "r", "Rejected")
    with page.expect_navigation():
        page.get_by_role("link", name="Clear", exact=True).click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Approve all").click()
    expect(page.get_by_text("Nothing is left to review")).to_be_visible()

    header, *rows = (FOLDER / "customers.csv").read_text(encoding="utf-8").splitlines()
    rows = [row.replace("Pike Toolz", "Pike Tooling") for row in reversed(rows)]
    rows.append("C200,Anvil Fitness Ltd,72 Foundry Rd,Saltby,,,2027-01-04")
    page.get_by_role("link", name="Settings").click()
    upload(page, tmp_path / "february.csv", "\n".join([header, *rows]))
    page.get_by_role("button", name="Save and run").click()
    page.get_by_role("link", name="Review the changes").click()
    expect(page.locator(".cluster")).to_have_count(2)
    expect(page.locator(".cluster", has_text="Anvil Fitness Ltd")).to_contain_text("New")
    with page.expect_navigation():
        page.get_by_role("link", name="Reopened 1").click()
    expect(page.locator(".cluster")).to_contain_text("Pike Tooling")
    press(page, "a", "Confirmed")
    page.get_by_role("link", name="Changes").click()
    expect(page.locator(".stats")).to_contain_text("1row added")
    expect(page.locator(".cluster h3")).to_have_count(2)
    matched = {row["Name"]: row["Status"] for row in downloaded(page, "Matched rows")}
    assert {name for name, status in matched.items() if status != "Approved"} == {"Anvil Fitness Ltd", "Anvil Fitness"}
    assert "Moss Mall" not in matched


def test_a_steward_goes_from_upload_to_download(page, tmp_path):
    page.get_by_role("link", name="New matching project").click()
    upload(page, tmp_path / "shops.csv", SHOPS)
    page.get_by_role("link", name="Create", exact=True).click()
    page.get_by_label("Name").fill("Shops")
    page.get_by_role("button", name="Create").click()
    page.get_by_role("button", name="Create domains").click()

    page.get_by_role("link", name="New rule").click()
    page.get_by_label("Name", exact=True).fill("Same name")
    page.get_by_label("Minimum score").fill("100")
    expect(page.locator("#preview-count")).to_contain_text("1 matching pair,", timeout=FIRST_RUN)
    page.get_by_label("Minimum score").fill("70")
    expect(page.locator("#preview-count")).to_contain_text("5 matching pairs,")
    page.get_by_label("Name, first value").fill("Crème")
    page.get_by_label("Name, second value").fill("CREME")
    expect(page.locator("#tried")).to_contain_text("Passes")
    page.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="Projects").click()
    page.get_by_role("link", name="New matching project").click()
    page.get_by_label("Table", exact=True).select_option(index=1)
    expect(page.get_by_role("cell", name="Oter Press")).to_be_visible()
    page.get_by_label("Knowledge base").select_option(label="Shops")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#audit")).to_contain_text("100% of passing pairs", timeout=FIRST_RUN)

    page.get_by_role("link", name="Review clusters").click()
    page.get_by_label("Order").select_option("largest")
    page.wait_for_url("**order=largest")
    page.keyboard.press("e")
    expect(page.locator(".panel").first).to_contain_text("4 and 5. They are in one cluster")
    press(page, "r", "Rejected 5")
    press(page, "a", "Approved the cluster of 4 (2 rows)")
    press(page, "a", "Approved the cluster of 1")
    press(page, "u", "Undid: Approved the cluster of 1")
    page.keyboard.press("j")
    page.keyboard.press("m")
    page.get_by_label("Search for a row to add").fill("quay")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Add this row").click()
    expect(page.locator(".outcome")).to_contain_text("Added 8 to 3")

    statuses = {row["id"]: row["Status"] for row in downloaded(page, "Matched rows")}
    assert statuses == dict.fromkeys("12378", "Proposed") | dict.fromkeys("46", "Approved")
    assert [row["Name"] for row in downloaded(page, "Unmatched rows")] == ["Moss Mall"]
