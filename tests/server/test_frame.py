"""What every page has in common."""

import re
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from django.core.paginator import Paginator
from django.template.loader import get_template, render_to_string
from django.test import Client

ROOT = Path(__file__).parents[2]
TEMPLATES = sorted((ROOT / "templates").rglob("*.html"))
COLOURS = dict(re.findall(r"--([\w-]+): light-dark\((.+)\);", Path(finders.find("matchwell/base.css")).read_text()))


def test_every_template_compiles_and_its_assets_ship():
    for path in TEMPLATES:
        source = get_template(path.relative_to(ROOT / "templates").as_posix()).template.source
        for asset in re.findall(r"{% static ['\"](.+?)['\"]", source):
            assert finders.find(asset), f"{path.name} links {asset}"


@pytest.mark.django_db
def test_pages_run_no_foreign_script_and_are_neither_framed_nor_shared():
    response = Client().get("/sign-in/")
    assert response["Content-Security-Policy"].startswith("default-src 'self';")
    assert "script-src" not in response["Content-Security-Policy"]
    assert response["X-Frame-Options"] == "DENY"
    assert "private" in response["Cache-Control"]


def test_an_unknown_address_has_a_page_of_its_own(client):
    response = client.get("/nowhere/")
    assert (response.status_code, "Page not found" in response.text) == (404, True)


def test_an_unknown_host_name_is_refused_with_the_remedy(client):
    response = client.get("/", headers={"Host": "other.example"})
    assert (response.status_code, "MATCHWELL_URL" in response.text) == (400, True)


def test_a_form_without_its_token_is_refused(client):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = client.cookies
    response = strict.post("/sign-out/")
    assert (response.status_code, "Nothing was saved" in response.text) == (403, True)


def test_the_error_page_needs_no_request():
    assert "Something went wrong" in render_to_string("500.html")


def test_the_pager_keeps_the_filters(rf):
    page = Paginator(range(5000), 50).page(2)
    html = render_to_string("partials/pager.html", {"page": page}, rf.get("/", {"q": "a&b", "page": 2}))
    assert 'rel="next" href="?q=a%26b&amp;page=3"' in html
    assert "51–100 of 5,000" in html


def luminance(name, scheme):
    channels = [channel / 255 for channel in bytes.fromhex(COLOURS[name].split(", ")[scheme][1:])]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", [0, 1], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_aa_asks(scheme):
    tones = ["accent", "success", "warning", "danger"]
    pairs = [(ink, ground) for ink in ["text", "muted", *tones] for ground in ["page", "surface", "sunken"]]
    pairs += [(ink, f"{tone}-soft") for tone in tones for ink in [tone, "text", "muted"]]
    for pair in [*pairs, ("on-accent", "accent"), ("on-accent", "danger")]:
        dark, light = sorted(luminance(name, scheme) for name in pair)
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair
