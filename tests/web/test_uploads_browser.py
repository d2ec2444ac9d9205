from playwright.sync_api import expect

LEDGER = "code  name        town\n00710 Crème & Co  York\n00041 Quay Motors Hull\n"


def test_setting_column_breaks_by_clicking(page):
    page.goto("/tables/upload/?next=/tables/")
    page.get_by_label("File").set_input_files(
        {"name": "ledger.txt", "mimeType": "text/plain", "buffer": LEDGER.encode()}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("looks like fixed-width text")).to_be_visible()

    page.get_by_label("Columns are separated by").select_option("Fixed widths")
    headers, widths = page.locator("th[scope=col]"), page.get_by_label("Column widths")
    expect(headers).to_have_text(["code", "name", "town"])

    def click_before(position):
        page.locator(".editable li").first.locator("span").nth(position).click(position={"x": 1, "y": 5})

    click_before(2)
    expect(headers).to_have_text(["co", "de", "name", "town"])
    click_before(18)
    expect(headers).to_have_count(3)
    expect(widths).to_have_value("2, 4")

    widths.fill("6, 12")
    widths.press("Enter")
    expect(headers).to_have_text(["code", "name", "town"])
    page.get_by_label("Name", exact=True).fill("Ledger")
    page.get_by_role("button", name="Use this table").click()
    expect(page.get_by_role("row", name="Ledger 2 3")).to_be_visible()
