"""A matching project from set-up to download."""

import io

import openpyxl
import polars as pl
import pytest

from kb import drafts
from kb.document import check
from matching import exports
from matching.models import Project, Run
from tabular.uploads import store_frame
from tests.fixtures.projects import Steward, rules, table_of, text_of, work_off

NEW = "/projects/new/match/"
SHOPS = table_of(["Otter Press", "Elm Bakery", "Otter Pres", "=6*7"])


@pytest.fixture
def chosen(client):
    table = store_frame("Shops", SHOPS.rename({"name": "Shop"}).with_columns(TOWN=pl.lit("Leeds")))
    return {"table": table.pk, "knowledge_base": drafts.create(rules("name", "town")).pk}


def test_the_form_suggests_columns_a_key_and_a_name(client, chosen):
    form = client.get(NEW, chosen).context["form"]
    assert [form[name].value() for name in ("map-name", "map-town", "key", "name")] == [None, "TOWN", "id", "Shops"]


def test_a_domain_without_a_column_is_named(client, chosen):
    response = client.post(NEW, chosen | {"name": "Shops", "clusters": "bounded", "map-town": "TOWN"})
    assert "Choose the column that holds 'name'." in text_of(response)
    assert not Project.objects.exists()


def test_a_project_runs_with_its_settings_and_is_then_audited(client, chosen):
    settings = {"name": "Shops", "clusters": "chained", "map-name": "Shop", "map-town": "TOWN", "key": "id"}
    waiting = client.post(NEW, chosen | settings, follow=True)
    assert "Waiting for a worker" in text_of(waiting)
    work_off()
    steward = Steward(client, Project.objects.get())
    assert client.get(steward.url(), headers={"HX-Request": "true", "HX-Trigger": "progress"})["HX-Refresh"]
    assert "4 rows 1 cluster 2 matched rows 2 unmatched rows" in steward.text()
    assert "100% of passing pairs were found" in steward.text()

    client.post(f"/projects/{steward.project.pk}/settings/", chosen | settings | {"min_score": "100"})
    work_off()
    assert "No rows matched" in steward.text()
    assert [run.settings["min_score"] for run in Run.objects.all()] == [100, None]


def test_a_repeated_key_fails_the_run_with_both_row_numbers(client, chosen):
    settings = {"name": "Shops", "clusters": "bounded", "map-name": "Shop", "map-town": "TOWN", "key": "TOWN"}
    url = client.post(NEW, chosen | settings).url
    work_off()
    assert "'Leeds' in both row 1 and row 2" in text_of(client.get(url))


def test_a_failure_names_no_option_of_a_command(client):
    table = store_frame("Parcels", pl.DataFrame({"kg": ["1.234", "1.234"]}))
    rule = {"name": "Weight", "elements": [{"domain": "kg", "weight": 100}]}
    kb = drafts.create(check({"name": "Parcels", "domains": [{"name": "kg", "type": "decimal"}], "rules": [rule]}))
    chosen = {"table": table.pk, "knowledge_base": kb.pk, "name": "Parcels", "clusters": "bounded", "map-kg": "kg"}
    url = client.post(NEW, chosen).url
    work_off()
    assert "Say whether the decimal mark is '.' or ','." in text_of(client.get(url))


def test_a_cancelled_run_can_be_run_again(client):
    url = client.post("/projects/sample/").url
    assert "This run was cancelled" in text_of(client.post(f"{url}cancel/", follow=True))
    url = client.post(f"/projects/{Project.objects.get().pk}/runs/new/").url
    work_off()
    assert "Review clusters" in text_of(client.get(url))


def test_unpublished_rules_are_offered_and_not_used_unasked(client):
    steward = Steward.start(client, SHOPS)
    drafts.replace_draft(steward.project.knowledge_base, rules("name", min_score=100))
    assert steward.rerun().clusters() == ["ac"]
    assert "Publish and run again" in steward.text()
    client.post(f"/projects/{steward.project.pk}/runs/new/", {"publish": ""})
    work_off()
    assert (steward.clusters(), steward.run.version.number) == ([], 2)


@pytest.mark.parametrize("names", [[], ["Otter Press"], [None, None]])
def test_a_table_with_nothing_to_match_has_all_its_pages(client, names):
    steward = Steward.start(client, table_of(names))
    for path in ("", "review/", "pairs/", "decisions/", "downloads/"):
        steward.page(path)
    assert len(steward.page("review/", show="unmatched", q="").context["lone"]) == len(names)
    assert steward.download("matched").columns[:3] == ["id", "name", "RecordId"]


def test_downloads_keep_a_formula_as_text(client):
    steward = Steward.start(client, SHOPS)
    workbook = steward.page("downloads/unmatched.xlsx")
    assert workbook.filename == "shops-run-1-unmatched.xlsx"
    cell = openpyxl.load_workbook(io.BytesIO(workbook.getvalue())).active["B3"]
    assert (cell.value, cell.data_type) == ("=6*7", "s")
    assert "'=6*7" in steward.page("downloads/unmatched.csv").getvalue().decode()


def test_a_large_download_is_written_by_a_worker(client, monkeypatch):
    monkeypatch.setitem(exports.QUICK_CELLS, "parquet", 1)
    url = client.get(Steward.start(client, SHOPS).url("downloads/matched.parquet")).url
    assert client.get(f"{url}file/").status_code == 404
    work_off()
    assert "The file is ready" in text_of(client.get(url))
    assert sorted(pl.read_parquet(io.BytesIO(client.get(f"{url}file/").getvalue()))["id"]) == ["a", "c"]


def test_overlapping_clusters_offer_no_survivors(client):
    steward = Steward.start(client, SHOPS, clusters="overlapping")
    assert client.get(steward.url("downloads/survivors.csv")).status_code == 404


def test_deleting_removes_files_but_never_the_current_results(client, django_capture_on_commit_callbacks):
    steward = Steward.start(client, SHOPS)
    first = steward.run
    steward.approve("a")
    steward.rerun()
    with django_capture_on_commit_callbacks(execute=True):
        assert "current results" in text_of(client.post(steward.url("delete/")))
        client.post(f"{first.get_absolute_url()}delete/")
    assert not first.folder.exists()
    assert steward.rerun().clusters(Status="Approved") == ["ac"]
    with django_capture_on_commit_callbacks(execute=True):
        client.post(f"/projects/{steward.project.pk}/delete/")
    assert not steward.project.folder.exists()


class TestRulePreview:
    @pytest.fixture
    def preview(self, client, chosen):
        element = {"domain": "name", "match": "similar", "weight": "100", "comparer": "words", "if_missing": "neutral"}
        rule = {f"elements-0-{name}": value for name, value in element.items()}
        rule |= {"min_score": "80", "elements-TOTAL_FORMS": 1, "elements-INITIAL_FORMS": 0, "table": chosen["table"]}
        return lambda changes: client.post(f"/projects/rule-preview/{chosen['knowledge_base']}/", rule | changes)

    def test_it_asks_for_a_column_that_it_cannot_guess(self, preview):
        assert "Column for “name”" in text_of(preview({}))

    def test_a_pair_moves_across_the_threshold(self, preview):
        assert "1 matching pair, among 2 rows" in (text := text_of(preview({"column-name": "Shop"})))
        assert "Weakest matches" in text
        assert "0 matching pairs" in (text := text_of(preview({"column-name": "Shop", "min_score": "100"})))
        assert "Nearest misses" in text

    def test_two_typed_values_are_scored(self, preview):
        assert "100% × 100" in text_of(preview({"left-name": "Straße", "right-name": "STRASSE"}))

    def test_a_faulty_rule_is_explained_and_typed_values_are_kept(self, preview):
        response = preview({"elements-0-weight": "90", "left-name": "Otter"})
        assert "the weights total 90" in text_of(response)
        assert 'value="Otter"' in response.text
