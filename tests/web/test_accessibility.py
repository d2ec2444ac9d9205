"""The main pages of every kind, light and dark, have no fault that axe calls serious."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.fixtures.journeys import FIRST_RUN, upload

REFERENCE = "code,Name\n1,Anvil Fitnes\n2,Moss Ball\n3,Moss Wall\n"
FULL_PAGES = [
    "/projects/",
    *(f"/projects/runs/1/{tab}" for tab in ("", "decisions/", "survivors/", "downloads/")),
    "/projects/1/settings/",
    *(f"/projects/runs/{path}" for path in ("2/", "2/groups/", "3/", "3/matches/", "4/", "4/values/")),
    *(f"/knowledge/1/{path}" for path in ("", "rules/1/", "domains/1/", "domains/1/values/")),
    "/tables/1/",
    "/projects/profile/1/",
    "/projects/suggest/1/",
    "/activity/",
    "/account/",
    "/manage/users/",
]
# Only the colours differ in the dark, and checking everything again would double the time.
SCHEMES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}


def serious_faults(page):
    expect(page.locator(".htmx-request")).to_have_count(0, timeout=FIRST_RUN)
    faults = []
    for scheme, options in SCHEMES.items():
        page.emulate_media(color_scheme=scheme)
        page.evaluate("document.getAnimations().forEach(each => each.cancel())")  # Or a colour is caught halfway.
        found = page.evaluate(
            "options => axe.run(options).then(results => results.violations)", options | {"resultTypes": ["violations"]}
        )
        faults += [
            f"{page.url} ({scheme}): {fault['help']}: {node['html']}"
            for fault in found
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"]
        ]
    return faults


def run(page):
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".stats")).to_be_visible(timeout=FIRST_RUN)


def test_no_page_has_a_serious_fault(page, tmp_path):
    page.add_init_script(AXE_SCRIPT)
    page.reload()
    faults = serious_faults(page)
    page.get_by_role("button", name="Try the sample").click()
    page.get_by_role("link", name="Review clusters").click(timeout=FIRST_RUN)
    page.wait_for_load_state()
    page.keyboard.press("a")
    expect(page.locator(".outcome")).to_contain_text("Approved", timeout=FIRST_RUN)
    page.keyboard.press("e")
    expect(page.locator(".panel").first).to_contain_text("They are in one cluster", timeout=FIRST_RUN)
    faults += serious_faults(page)

    page.goto("/projects/new/group/?table=1")
    run(page)
    page.goto("/projects/new/lookup/?table=1")
    upload(page, tmp_path / "reference.csv", REFERENCE, "Upload reference")
    expect(page.get_by_label("Reference column 1")).to_have_value("Name")
    faults += serious_faults(page)
    run(page)
    page.goto("/projects/new/cleanse/?table=1")
    page.get_by_label("Knowledge base").select_option(index=1)
    run(page)

    for path in FULL_PAGES:
        assert page.goto(path).ok, path
        faults += serious_faults(page)
    page.context.clear_cookies()
    page.goto("/sign-in/")
    assert faults + serious_faults(page) == []

    page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    assert "Buttons must have discernible text" in serious_faults(page)[0]
