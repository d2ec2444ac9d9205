"""Lookups through their pages."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import matchwell
from kb import drafts
from kb.document import check
from matching.models import Project, StoredIndex
from tabular.models import Upload
from tests.fixtures.fuzzy import HTMX, Reviewer, stored, submit
from tests.fixtures.projects import text_of

NAMES = ["Harbour Paints", "Harbor Paints", "Dock C", "Zzyzx", "DOCK C", None]
KNOWN = ["Harbour Paints", "Dock A", "Dock B", "Quay Motors"]


@pytest.fixture
def tables(client):
    return {"source": stored("Orders", id=list("123456"), name=NAMES), "reference": known(KNOWN)}


@pytest.fixture
def reviewer(client, tables):
    return Reviewer(client, "lookup", **tables, threshold=0.4)


def known(names):
    return stored("Firms", code=[name.lower() for name in names], Name=names)


def test_the_results_are_split_by_kind_and_follow_the_slider(reviewer):
    assert reviewer.column("_Match") == ["perfect", "similar", "likely", "none", "likely", "none"]
    assert reviewer.download("likely")["id"].to_list() == ["3", "5"]
    answer = reviewer.post("", threshold="1")
    assert answer.context["counts"] == {"perfect": 1, "similar": 0, "likely": 0, "none": 5}
    assert answer.context["below"][0]["other"] == "Harbo<mark>u</mark>r Paints"
    assert len(reviewer.download("none")) == 5
    assert "1 of 6 rows matched" in text_of(reviewer.client.get("/projects/"))
    assert reviewer.post("", threshold="nan").status_code == 400
    reviewer.rerun()
    assert (reviewer.run.number, len(reviewer.download("none"))) == (2, 5)


def test_every_option_gives_what_the_function_gives(client):
    table = {"firm": ["12 Otter Press", "Élm+Bakery Inc", "elm bakery"], "town": ["Leds", "York", "York"]}
    reference = {
        "name": ["13 Otter Press", "12 Otter Pres", "Elm Bakery Incorporated"],
        "town": ["Leeds"] * 2 + ["York"],
    }
    table["land"] = reference["land"] = ["GB", "GB", "GB"]
    document = check({"name": "Firms", "domains": [{"name": "Firm", "terms": {"Inc": "Incorporated"}}]})
    same = {"top": 2, "threshold": 0.1, "delimiters": "+", "case_counts": True, "accents_count": True}
    same |= {"exhaustive": True, "keep": ["name"], "similar_from": 0.6, "confident_above": 0.1}
    reviewer = Reviewer(
        client,
        "lookup",
        source=stored("Input", **table),
        reference=stored("Reference", **reference),
        knowledge_base=drafts.create(document).pk,
        copied="chosen",
        **{"c0_column": "firm", "c0_reference_column": "name", "c0_weight": 3, "c0_numbers": "leading"},
        **{"c0_domain": "Firm", "c1_column": "town", "c1_reference_column": "town", "c1_weight": 1, "c1_minimum": 0.5},
        **{"c2_column": "land", "c2_reference_column": "land", "c2_match": "exact"},
        **same,
    )
    expected = matchwell.lookup(
        pl.DataFrame(table),
        pl.DataFrame(reference),
        on=["firm=name", "town"],
        exact="land",
        weights={"firm": 3, "town": 1},
        min_similarity={"town": 0.5},
        numbers={"firm": "leading"},
        kb=document,
        **same,
    ).rows
    assert_frame_equal(reviewer.download(), expected)
    assert reviewer.page("matches/").context["columns"] == ["name", "town", "land"]
    reviewer.rerun()
    assert_frame_equal(reviewer.download(), expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"c0_match": "exact"}, "at least one column for a fuzzy"),
        ({"c0_column": "gone"}, "The input has no column 'gone'"),
        ({"c1_column": "name", "c1_reference_column": "code"}, "'name' is compared twice"),
        ({"c0_weight": 2, "c1_column": "id", "c1_reference_column": "code"}, "'id' has none"),
        ({"c0_weight": 0}, "must be above 0"),
        ({"threshold": 75}, "less than or equal to 1"),
        ({"index_mode": "reuse"}, "Choose the stored index"),
        ({"key": "name", "source": None}, "This field is required"),
    ],
)
def test_bad_settings_are_refused_by_name(client, tables, changes, message):
    form = client.get("/projects/new/lookup/", tables).context["form"].so_far()
    fields = {
        name.replace("_", "-", name[1].isdigit()): "" if value is None else value for name, value in changes.items()
    }
    assert message in text_of(client.post("/projects/new/lookup/", form | fields))
    assert not Project.objects.exists()


def test_decisions_hold_for_every_row_of_a_value_and_in_later_runs(reviewer):
    reviewer.decide("reject:2:1")
    assert reviewer.column("Name_ref")[2::2] == ["Dock B", "Dock B"]
    reviewer.decide("accept:2:1")
    reviewer.decide("accept:3:3")
    assert reviewer.column("Name_ref")[2:5] == ["Dock A", "Quay Motors", "Dock A"]
    assert [block.kind for block in reviewer.page("matches/", show="decided").context["blocks"]] == ["accepted"] * 2
    first = reviewer.run

    reviewer.rerun(source=stored("Orders", name=["zzyzx", "Dock C"]), reference=known(KNOWN[::-1]), threshold=0.99)
    assert reviewer.column("Name_ref") == ["Quay Motors", "Dock A"]
    reviewer.decide("clear:0")
    assert reviewer.column("Name_ref") == [None, "Dock A"]
    earlier = reviewer.client.post(first.get_absolute_url() + "matches/?show=decided", {"do": "clear:2"})
    assert "has newer results" in earlier.context["outcome"].message
    assert len(earlier.context["blocks"]) == 2
    assert "was not moved" in text_of(reviewer.client.post(first.get_absolute_url(), {"threshold": 1}))


def test_undo_brings_back_what_a_decision_replaced(reviewer):
    reviewer.decide("accept:2:2")
    reviewer.decide("accept:2:3")
    assert "Dock C" not in text_of(reviewer.page())
    reviewer.decide("undo")
    assert reviewer.column("Name_ref")[2] == "Dock B"
    reviewer.decide("reject:2:1:2")
    assert reviewer.column("_Match")[2] == "none"
    assert reviewer.download("decisions")["decision"].to_list() == ["different"] * 2
    assert "blank" in reviewer.post("matches/", do="accept:5:0").context["outcome"].message
    assert reviewer.post("matches/", do="accept:0:4").status_code == 400


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet"])
def test_exported_decisions_give_the_same_rows_elsewhere(client, tables, reviewer, tmp_path, format):
    reviewer.decide("reject:1:0")
    reviewer.decide("accept:3:3")
    (file := tmp_path / f"decisions.{format}").write_bytes(reviewer.file(file.name))
    other = Reviewer(client, "lookup", **tables, threshold=0.4)
    assert "Imported 2 decisions" in other.send(file.read_bytes(), file.name).message
    assert_frame_equal(other.download(), reviewer.download())
    assert_frame_equal(other.download("decisions"), reviewer.download("decisions"))
    frames = [Upload.objects.get(pk=pk).table() for pk in tables.values()]
    assert_frame_equal(matchwell.lookup(*frames, on="name", threshold=0.4, decisions=file).rows, reviewer.download())


def test_a_bad_file_of_decisions_changes_nothing(reviewer):
    assert "no column 'decision'" in reviewer.send(b"left,right\na,b\n").message
    clash = b"left,right,decision\nDock C,Dock A,same\ndock c,Dock A,different\n"
    assert "both the same and different" in reviewer.send(clash).message
    assert not reviewer.project.decisions.exists()
    reviewer.decide("accept:3:3")
    assert reviewer.download("decisions")["left"].to_list() == ["Zzyzx"]


def test_decisions_that_new_settings_set_against_each_other_can_be_undone(client, tables):
    reviewer = Reviewer(client, "lookup", **tables, case_counts=True)
    reviewer.decide("accept:2:1")
    last = reviewer.decide("reject:4:1").decision
    reviewer.rerun(case_counts="")
    assert "both the same and different" in text_of(reviewer.page())
    reviewer.post("matches/decisions/", do=f"undo:{last.pk}")
    assert reviewer.column("Name_ref")[2::2] == ["Dock A", "Dock A"]


def test_a_key_tells_equal_reference_rows_apart(client, tables):
    twins = stored("Twins", code=["x", "y"], other=["y", "x"], Name=["Dock C", "Dock C"])
    reviewer = Reviewer(client, "lookup", source=tables["source"], reference=twins, reference_key="code")
    reviewer.decide("accept:2:1")
    assert reviewer.column("code")[2] == "y"
    reviewer.rerun(reference_key="other")
    assert "rows of the reference are equal" not in text_of(reviewer.page("matches/"))
    assert "_Reviewed" not in reviewer.download().columns
    assert "had other keys" in text_of(reviewer.page("matches/decisions/"))
    reviewer.rerun(reference_key="")
    assert "2 rows of the reference are equal" in text_of(reviewer.page("matches/"))


def test_search_narrows_the_review_and_cells_stay_text(client):
    source = stored("Input", name=["<b>Dock</b> A", "Quay Motor"], note=["urgent", ""])
    reviewer = Reviewer(client, "lookup", source=source, reference=known(KNOWN), threshold=1)
    page = reviewer.page("matches/", show="none", q="URGENT")
    assert [block.row for block in page.context["blocks"]] == [0]
    assert "<b>" not in page.text + reviewer.page().text + reviewer.page("matches/0/candidates/").text
    assert reviewer.page("matches/0/candidates/", value="quay").context["candidates"][0].row == 3


def test_the_four_index_modes(client, tables, reviewer):
    assert not StoredIndex.objects.exists()
    outcomes = []
    for changes in [{"index_mode": "store"}, {}, {"index_mode": "keep-current"}, {"reference": known(KNOWN[:2])}]:
        reviewer.rerun(**changes)
        outcomes.append(reviewer.run.summary["index"])
    assert outcomes == ["stored", "stored", "reused", "rebuilt"]

    index = StoredIndex.objects.get()
    reuse = {"index_mode": "reuse", "reused": index.name, "source": tables["source"]}
    borrower = Reviewer(client, "lookup", **reuse, reference=index.reference_id)
    assert borrower.run.summary["index"] == "reused"
    for changes, message in [
        ({"reference": tables["reference"]}, "The index 'Firms' is out of date: the reference has changed"),
        ({"reference": index.reference_id, "case_counts": "on"}, "other settings: whether case counts"),
        ({"reference": index.reference_id, "index_mode": "store"}, "already an index 'Firms'"),
    ]:
        assert message in text_of(submit(client, "/projects/new/lookup/", **reuse | changes))

    reviewer.rerun(reference=tables["reference"])
    assert "Dock A" in text_of(borrower.page("matches/", show="none"))
    client.post(f"/projects/{borrower.project.pk}/runs/new/")
    submit(client, "/projects/new/lookup/")
    assert "the reference has changed" in borrower.project.latest_run.failure


def test_an_index_answers_one_value_and_says_when_it_is_out_of_date(client, tables):
    kb = drafts.create(check({"name": "Firms", "domains": [{"name": "Name"}]}))
    Reviewer(client, "lookup", **tables, index_mode="store", knowledge_base=kb.pk, c0_domain="Name")
    index = StoredIndex.objects.get()
    url = index.get_absolute_url()

    def best(value):
        answer = client.get(url, {"value": value}, headers=HTMX | {"HX-Target": "matches"})
        return answer.context["candidates"][0]

    assert best("quay motrs").cells[1] == "quay motors"
    assert "Rebuild" not in text_of(client.get(url))
    chosen = {"source": stored("Other", firm=["Dock A"]), "reference": index.reference_id}
    offered = client.post(f"/projects/new/lookup/?index={index.pk}", chosen, headers=HTMX).context["form"].so_far()
    assert (offered["reused"], offered["c0-column"], offered["c0-domain"]) == ("Firms", "firm", "Name")

    known(["Pier Motors"])
    drafts.replace_draft(kb, check({"name": "Firms", "domains": [{"name": "Name", "terms": {"Mtrs": "Motors"}}]}))
    drafts.publish(kb)
    assert "May be out of date" in text_of(client.get("/projects/indexes/"))
    assert all(words in text_of(client.get(url)) for words in ("has a newer version", "domains have changed"))
    assert "newer version" not in text_of(client.post(url + "rebuild/", follow=True))
    assert best("pier mtrs").similarity == 1

    index.path.write_bytes(index.path.read_bytes()[:200])
    assert "The index 'Firms' is damaged" in text_of(client.get(url))
    client.post(url + "rebuild/")
    assert best("pier mtrs").similarity == 1
    client.post(url + "delete/")
    assert "No index is stored" in text_of(client.get("/projects/indexes/"))
