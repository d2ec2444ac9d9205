"""A lookup and a grouping from upload to download, in a browser, on a real server and worker."""

from playwright.sync_api import expect

from tests.fixtures.journeys import FIRST_RUN, downloaded, press, upload

ORDERS = "order,supplier\n1,Harbour Paints\n2,Harbor Paints\n3,Dock C\n4,The motor people\n5,DOCK C\n"
SUPPLIERS = "code,name\nS1,Harbour Paints\nS2,Dock A\nS3,Dock B\nS4,Quay Motors\n"
TOWNS = ["Littlehampton"] * 3 + ["Littlehamptn", "Litlehampton", "Kings Lynn", "KINGS LYNN", "Bishops Lynn"]


def slide(page, value):
    page.get_by_label("Threshold slider").fill(value)
    expect(page.get_by_label("Threshold", exact=True)).to_have_value(value)


def test_a_lookup_is_tuned_reviewed_and_its_index_is_tried(page, tmp_path):
    page.get_by_role("link", name="New lookup project").click()
    upload(page, tmp_path / "orders.csv", ORDERS, "Upload table")
    upload(page, tmp_path / "suppliers.csv", SUPPLIERS, "Upload reference")
    expect(page.get_by_label("Column 1", exact=True)).to_have_value("supplier")
    expect(page.get_by_label("Reference column 1")).to_have_value("name")
    page.get_by_text("Throw it away, store it").click()
    page.get_by_label("Store it and keep it current").check()
    page.get_by_label("Column 2", exact=True).select_option("order")
    expect(page.get_by_label("Comparison 2")).to_be_visible()
    page.get_by_label("Column 2", exact=True).select_option("")
    expect(page.get_by_label("Comparison 2")).to_be_hidden()
    expect(page.get_by_label("Name of the index")).to_have_value("suppliers")
    page.get_by_role("button", name="Run").click()

    expect(page.locator(".stats")).to_contain_text("1perfect", timeout=FIRST_RUN)
    slide(page, "1")
    expect(page.locator(".stats")).to_contain_text("4with no match")
    slide(page, "0.4")
    expect(page.locator(".stats")).to_contain_text("2likely")
    expect(page.locator("#near-cut")).to_contain_text("Dock C")

    page.get_by_role("link", name="Review matches").click()
    page.wait_for_load_state()
    press(page, "r", "Rejected “Dock A” for “Dock C”")
    press(page, "a", "Matched “Dock C” to “Dock B”")
    press(page, "u", "Undid: Matched")
    press(page, "a", "Matched “Dock C” to “Dock B”")
    with page.expect_navigation():
        page.get_by_role("link", name="No match 1").click()
    page.keyboard.press("f")
    page.get_by_label("Search the reference's name").fill("quay")
    page.locator(".panel tr", has_text="S4").get_by_role("button", name="Choose this").click()
    expect(page.locator(".outcome")).to_contain_text("Matched “The motor people” to “Quay Motors”")

    page.get_by_role("link", name="Decisions").click()
    (tmp_path / "more.csv").write_text("left,right,decision\nHarbor Paints,Harbour Paints,different\n")
    page.get_by_label("File of decisions").set_input_files(tmp_path / "more.csv")
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".outcome")).to_contain_text("Imported 1 decision")
    assert [row["code"] for row in downloaded(page, "All rows")] == ["S1", None, "S3", "S4", "S3"]

    page.get_by_role("link", name="Results").click()
    page.get_by_role("link", name="suppliers", exact=True).click()
    page.get_by_label("name", exact=True).press_sequentially("quay motrs")
    expect(page.locator("#matches tbody tr").first).to_contain_text("S4")


def test_a_grouping_is_tuned_and_reviewed(page, tmp_path):
    page.get_by_role("link", name="New grouping project").click()
    upload(page, tmp_path / "visits.csv", "\n".join(["town", *TOWNS]), "Upload table")
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".stats")).to_contain_text("3groups", timeout=FIRST_RUN)
    slide(page, "1")
    expect(page.locator(".stats")).to_contain_text("5groups")
    slide(page, "0.82")
    expect(page.locator(".stats")).to_contain_text("3groups")

    page.get_by_role("link", name="Review groups").click()
    page.wait_for_load_state()
    press(page, "c", "Made “Littlehamptn” the canonical value")
    press(page, "u", "Undid: Made")
    press(page, "d", "Dropped “Littlehamptn” from “Littlehampton”")
    lynn = page.locator(".cluster", has_text="KINGS LYNN")
    lynn.get_by_label("Canonical town").fill("King's Lynn (Norfolk)")
    press(page, "Enter", "Changed “Kings Lynn” to “King's Lynn (Norfolk)”")
    with page.expect_navigation():
        page.get_by_role("link", name="All groups").click()
    page.locator(".cluster", has_text="Bishops").get_by_role("button", name="Merge").click()
    page.get_by_label("Search for another group").fill("norfolk")
    page.get_by_role("button", name="Merge into this: King's Lynn").click()
    expect(page.locator(".outcome")).to_contain_text("Merged “Bishops Lynn”")

    assert {row["left"]: row["right"] for row in downloaded(page, "Corrections")} == {
        "Litlehampton": "Littlehampton",
        **dict.fromkeys(TOWNS[-3:], "King's Lynn (Norfolk)"),
    }
