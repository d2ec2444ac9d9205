import io
import json

import polars as pl
import pytest
from django.urls import reverse

from kb import drafts
from kb.document import check
from matching import runs
from matching.models import Project
from tabular.uploads import store_frame
from tests.fixtures.fuzzy import Reviewer, stored
from tests.fixtures.projects import work_off
from tests.kb.pages import opened, text

CITIES = ["Leeds", "Leds", "Leds", "Yrok", "Hull", "Test", "asdf", None]


@pytest.fixture
def kb(client):
    return drafts.create(
        check({"name": "Places", "domains": [{"name": "City", "values": ["Leeds", "York"], "invalid": ["Test"]}]})
    )


@pytest.fixture
def project(client, kb):
    table = store_frame("Shops", pl.DataFrame({"id": range(len(CITIES)), "city": CITIES}))
    page = reverse("matching:create", args=["cleanse"], query={"table": table.pk, "knowledge_base": kb.pk})
    client.post(page, opened(client, page))
    work_off()
    return Project.objects.get()


def decide(client, project, view, source, action, output=None):
    page = reverse("matching:cleanse-values", args=[project.current_run.pk], query={"view": view})
    (place,) = (value["place"] for value in client.get(page).context["values"] if value["source"] == source)
    client.post(page, {action: place} | ({} if output is None else {f"output-{place}": output}))


def download(client, project, name):
    url = reverse("matching:download", args=[project.current_run.pk, name, "parquet"])
    return pl.read_parquet(io.BytesIO(client.get(url).getvalue()))


def test_a_suggestion_is_applied_once_approved_and_in_later_runs(client, project):
    assert download(client, project, "outputs")["city"].to_list() == CITIES
    decide(client, project, "Suggested", "Leds", "approve")
    decide(client, project, "Suggested", "Yrok", "reject")
    decide(client, project, "New", "Hull", "approve", "Kingston upon Hull")
    decide(client, project, "New", "asdf", "reject")
    runs.start(project, "steward")
    work_off()
    assert download(client, project, "cleansed").select("City_Output", "Record Status").rows() == [
        ("Leeds", "Correct"),
        ("Leeds", "Corrected"),
        ("Leeds", "Corrected"),
        ("Yrok", "New"),
        ("Kingston upon Hull", "Corrected"),
        ("Test", "Invalid"),
        ("asdf", "Invalid"),
        (None, "Correct"),
    ]
    decide(client, project, "Reviewed", "Leds", "undo")
    assert download(client, project, "outputs")["city"][1] == "Leds"


def test_approving_all_keeps_to_the_search(client, project):
    client.post(
        reverse("matching:cleanse-values", args=[project.current_run.pk], query={"q": "york"}), {"approve": "all"}
    )
    assert list(project.value_decisions.values_list("source", "output")) == [("Yrok", "York")]


def test_decisions_flow_into_the_draft_but_never_overrule_it(client, project, kb):
    decide(client, project, "Suggested", "Leds", "approve")
    decide(client, project, "New", "Hull", "approve", "Kingston upon Hull")
    decide(client, project, "Correct", "Leeds", "approve", "York")
    page = reverse("matching:cleanse-teach", args=[project.current_run.pk])
    assert "1 more is left out" in text(client.get(page))
    client.post(page, {"accept": "all"})
    city = drafts.to_document(kb).named("City")
    assert city.corrections == {"Leds": "Leeds", "Hull": "Kingston upon Hull"}
    assert city.values == ["Leeds", "York", "Kingston upon Hull"]


def test_a_groupings_corrections_flow_into_the_draft(client, kb):
    towns = ["Littlehampton", "Littlehampton", "Littlehamptn", "LITTLEHAMPTON", "Hull"]
    run = Reviewer(client, "group", source=stored("Visits", town=towns)).run
    page = reverse("matching:group-teach", args=[run.pk])
    assert "Choose a domain" in text(client.get(page))
    client.post(f"{page}?domain={kb.domains.get().pk}", {"accept": "all"})
    city = drafts.to_document(kb).named("City")
    assert (city.corrections, city.values) == ({"Littlehamptn": "Littlehampton"}, ["Leeds", "York", "Littlehampton"])


def test_a_rejected_misspelling_is_offered_as_a_value_and_then_no_more(client, kb):
    table = store_frame("Shops", pl.DataFrame({"city": ["Lees", "Yrok"]}))
    page = reverse("matching:discover", args=[kb.pk], query={"table": table.pk, "domain": "City", "column": "city"})
    client.post(page, {"reject": "ticked", "ticked": json.dumps("Lees")})
    client.post(page, {"accept": "all"})
    assert drafts.to_document(kb).named("City").corrections == {"Yrok": "York"}
    assert [(each["value"], each["status"]) for each in client.get(page).context["proposals"]] == [("Lees", "correct")]
    client.post(page, {"reject": "all"})
    assert "Nothing to add" in text(client.get(page))


def test_a_placeholder_is_flagged_until_it_counts_as_missing(client, kb):
    table = store_frame("Shops", pl.DataFrame({"city": ["unknown", "unknown", "TBC", "TBC", "Hull"]}))
    rule = opened(client, reverse("kb:rule-create", args=[kb.pk])) | {"table": table.pk}
    warnings, profile = reverse("matching:rule-warnings", args=[kb.pk]), reverse("matching:profile", args=[table.pk])
    assert "City is “unknown” on 2 rows" in text(client.post(warnings, rule))
    assert "“unknown” counts as missing" in text(
        client.post(profile, {"domain": "City", "value": "unknown"}, follow=True)
    )
    assert not client.post(warnings, rule | {"missing_domain": "City", "missing_value": "TBC"}).context["warnings"]
    assert drafts.to_document(kb).named("City").missing == ["unknown", "TBC"]
