"""site.js, in a browser. One journey, as each test would start a server."""

from playwright.sync_api import expect


def test_a_double_click_sends_once_and_a_failed_request_is_shown(page):
    page.goto("/knowledge/new/")
    page.get_by_label("Name").fill("Shops")
    with page.expect_navigation():
        sent = page.get_by_role("button", name="Create").evaluate(
            """button => {
                const sent = [];
                window.addEventListener("submit", event => sent.push(!event.defaultPrevented));
                button.click();
                button.click();
                return sent;
            }"""
        )
    assert sent == [True, False]

    toast = page.locator("#request-failed")
    expect(toast).to_be_hidden()
    page.evaluate("void htmx.ajax('GET', '/nowhere/', '.subtitle')")
    expect(toast).to_be_visible()

    page.get_by_text("More", exact=True).click()
    expect(page.locator("details.menu[open]")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("details.menu[open]")).to_have_count(0)
