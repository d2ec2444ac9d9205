"""Looking at a run's clusters, and deciding about them."""

import polars as pl
import pytest
from django.test import Client

from matching.review import clusters, ledger
from matching.review.differences import highlighted
from matching.review.rows import read_rows, save_rows, search_rows
from tests.fixtures.projects import Steward, rules, table_of

NAMES = ["Otter Press", "Otter Press", "Otter Pres", "Café Crème", "Cafe Creme", "Blue Wren Catering", "BWC Leeds"]


@pytest.fixture
def steward(client):
    return Steward.start(client, table_of(NAMES))


@pytest.fixture
def colleague(steward, django_user_model):
    client = Client()
    client.force_login(django_user_model.objects.create_user("colleague", "administrator"))
    return Steward(client, steward.project)


def forget():
    """As in a process that has just started."""
    clusters._latest.clear()
    ledger._latest.clear()


@pytest.mark.parametrize(
    ("cell", "other", "marked"),
    [
        ("Otter Prass", "OTTER PRESS", "Otter Pr<mark>a</mark>ss"),
        ("Elm", "Quay", "<mark>Elm</mark>"),
        ("<b>x</b>", "<b>y</b>", "&lt;b&gt;<mark>x</mark>&lt;/b&gt;"),
        ("<i>", None, "&lt;i&gt;"),
        ("", "Elm", '<span class="blank">blank</span>'),
    ],
)
def test_differences_are_marked_and_text_stays_text(cell, other, marked):
    assert highlighted(cell, other) == marked


def test_search_and_filters_narrow_the_list(steward):
    assert steward.listed() == ["abc", "de"]
    assert steward.listed(order="sure") == ["de", "abc"]
    assert steward.listed(q="CRÈME caf") == steward.listed(lowest=100) == steward.listed(largest=2) == ["de"]
    assert steward.listed(q="(") == steward.listed(rule=2) == steward.listed(conflict="yes") == []
    assert steward.listed(rule="x", lowest="nan", page="-1", show="?", order="?") == ["abc", "de"]
    assert [label for _, label, _ in steward.page("review/", show="unmatched", q="wren").context["lone"]] == ["f"]


def test_a_clusters_page_leads_back_to_the_list_as_it_was_filtered(steward):
    onward = steward.page("review/", order="sure", q="otter").context["onward"]
    assert "review/?order=sure&amp;q=otter" in steward.client.get(steward.url(f"clusters/0/?{onward}")).text


def test_a_huge_cluster_is_paged_with_the_doubtful_or_sought_rows_first(client):
    names = {f"k{number}": "Cashier" for number in range(5000)} | {"odd": "Cashiers"}
    steward = Steward.start(client, table_of(names))
    [listed] = steward.page("review/", q="k4321").context["blocks"]
    assert ([line.label for line in listed.lines[:3]], listed.hidden) == (["k0", "k4321", "odd"], 4995)
    last = steward.page("clusters/0/", page=100).context
    assert (len(last["cluster"].lines), last["cluster"].lines[-1].label) == (51, "k4999")
    assert last["graph"].weakest.b.label == "odd"
    steward.reject("odd")
    assert steward.download("unmatched")["id"].to_list() == ["odd"]


def test_a_score_is_explained_field_by_field(client):
    table = table_of(["Otter Press", "Otter Press", "Elm Bakery"], town=["Leeds", None, "Leeds"], zip=["1", "1", "2"])
    steward = Steward.start(client, table, rules("name", "town", "zip", "id", min_score=60))
    explained = steward.text("pairs/0/1/")
    assert "town leeds blank 50% × 25 12.50" in explained
    assert "Passes 62.50" in explained
    assert "Apart They pass no rule" in steward.text("pairs/", a="a", b="c")
    assert "No row of Shops has the key “z”" in steward.text("pairs/", a="a", b="z")


def test_approving_and_rejecting_show_in_the_downloads_and_can_be_undone(steward):
    steward.approve("d")
    assert (steward.listed(), steward.listed(show="approved")) == (["abc"], ["de"])
    steward.reject("a")
    assert (steward.clusters(Status="Proposed"), steward.clusters(Status="Approved")) == (["bc"], ["de"])
    assert steward.download("unmatched")["id"].to_list() == ["a", "f", "g"]
    assert steward.download("survivors")["id"].to_list() == ["b", "d", "a", "f", "g"]
    assert steward.post("undo").message == "Undid: Rejected a from the cluster of b."
    steward.post("undo")
    assert steward.clusters(Status="Proposed") == ["abc", "de"]
    assert steward.post("undo").refused
    assert steward.text("decisions/").count("Undone by steward") == 2


@pytest.mark.parametrize(("leaving", "left"), [("a", "bc"), ("c", "ab")])
def test_the_rest_of_an_approved_cluster_stays_approved_when_a_row_is_rejected(steward, leaving, left):
    steward.approve("a")
    steward.reject(leaving)
    assert steward.clusters(Status="Approved") == steward.rerun().clusters(Status="Approved") == [left]


def test_ticked_rows_are_split_off_as_a_cluster(client):
    steward = Steward.start(client, table_of(["Moss Hall", "Moss Hall", "Moss Mall", "Moss Mall", "Moss Hall"]))
    assert steward.post("split", **steward.sees("a")).refused
    steward.post("split", ticked=[2, 3], **steward.sees("a"))
    assert steward.clusters() == ["abe", "cd"]
    assert steward.clusters(RuleName="Decision") == []
    assert "a decision keeps them apart: “Split c, d from the cluster of a” (steward" in steward.text(
        "pairs/", a="b", b="d"
    )


def test_clusters_merge_and_unmatched_rows_are_added(steward):
    [offered] = steward.page("clusters/5/candidates/", q="bwc").context["offered"]
    steward.post(f"merge:{offered.pivot}:{offered.seen}", **steward.sees("f"))
    steward.merge("a", "d")
    assert steward.clusters() == ["abcde", "fg"]
    assert steward.download("matched").filter(id="g").select("RuleName", "MatchingScore").row(0) == ("Decision", None)


def test_a_new_pivot_keeps_its_cluster_whole(client):
    chain = ["harbour paints", "harbour points", "harbour pointz", "horbour pointz", "horbeur pointz"]
    rule = {
        "name": "Edits",
        "min_score": 92,
        "elements": [{"domain": "name", "weight": 100, "comparer": "edit-distance"}],
    }
    steward = Steward.start(client, table_of(chain), rules("name", rules=[rule]))
    steward.merge("a", "e")
    for row, key in enumerate("abcde"):
        steward.post(f"pivot:{row}", **steward.sees("c"))
        assert (steward.clusters(), steward.clusters(IsPivot=True)) == (["abcde"], [key])


def test_a_contradiction_is_shown_and_not_stored(steward):
    steward.mark("f", "same", "g")
    steward.mark("g", "same", "d")
    refused = steward.mark("f", "different", "d")
    assert refused.refused
    assert "“Marked f the same as g” (steward" in refused.message
    assert (steward.project.decisions.count(), steward.clusters()) == (2, ["abc", "defg"])


def test_a_reviewer_may_overrule_an_earlier_decision_on_purpose(steward):
    steward.reject("c")
    assert steward.merge("a", "c").retry
    steward.merge("a", "c", overrule="")
    assert steward.clusters() == ["abc", "de"]
    assert steward.post("undo").message.startswith("Undid: Added c")
    assert steward.clusters() == ["ab", "de"]


def test_two_reviewers_never_overwrite_each_other_unawares(steward, colleague):
    seen = steward.sees("a")
    colleague.reject("c")
    late = steward.post("approve", **seen)
    assert late.refused
    assert "“Rejected c from the cluster of a” (colleague" in late.message
    assert steward.clusters(Status="Approved") == []
    assert steward.post("undo").refused, "the colleague's decision is not the steward's last"


def test_bulk_approval_covers_what_the_filter_showed(steward, colleague):
    tally = steward.page("review/", lowest=100).context["tally"]
    assert steward.post(f"approve-all:{tally}", "review/").refused
    assert not steward.post(f"approve-all:{tally}", "review/?lowest=100").refused
    assert steward.clusters(Status="Approved") == ["de"]
    tally = steward.page("review/").context["tally"]
    colleague.merge("a", "f")
    assert steward.post(f"approve-all:{tally}").refused


def test_a_process_that_has_just_started_sees_every_decision(client, monkeypatch):
    monkeypatch.setattr(clusters, "MERGED_EVERY", 3)
    steward = Steward.start(client, table_of(NAMES))
    steward.reject("c")
    steward.approve("d")
    steward.post("undo")
    steward.mark("f", "same", "g")
    before = steward.download("matched")
    forget()
    assert steward.download("matched").equals(before)
    assert before.select(pl.col("id").sort().str.join()).item() == "abdefg"
    assert steward.run.amendments.count() == 2
    steward.post("undo")
    assert steward.clusters() == ["ab", "de"]


def test_rows_that_are_stored_in_pieces_read_as_one_table(steward, monkeypatch):
    whole = ledger.identities(steward.run).collect()
    monkeypatch.setattr("matching.review.rows.ROWS_AT_ONCE", 2)
    monkeypatch.setattr("matching.engine.results.identities.ROWS_AT_ONCE", 3)
    run = steward.rerun().run
    assert ledger.identities(run).collect().equals(whole)
    assert [cells[1] for cells in read_rows(run.folder, range(len(NAMES))).values()] == NAMES
    assert search_rows(run.folder, "CRÈME").to_list() == [3, 4]


@pytest.mark.parametrize(
    ("query", "row"),
    [("ЁЛКА", 0), ("елка", 0), ("strasse", 1), ("οδοσ", 2), ("서울", 3), ("CAFE", 4), ("café", 4), ("𠮷", 5)],
)
def test_a_search_ignores_case_and_accents_in_any_script(tmp_path, query, row):
    save_rows(
        pl.DataFrame({"name": ["Ёлка", "Große Straße", "ΟΔΌΣ", "서울시", "Cafe\u0301", "𠮷田", "Moss", None]}), tmp_path
    )
    assert search_rows(tmp_path, query).to_list() == [row]


def test_a_contradiction_is_found_along_a_chain_of_decisions_between_unlinked_rows(client):
    steward = Steward.start(client, table_of(["Moss Hall", "Pike Tools", "Quay Wells", "Blue Wren", "Otter Press"]))
    for key, other in ("ab", "de", "bc"):
        steward.mark(key, "same", other)
    steward.mark("a", "different", "e")
    assert steward.mark("c", "same", "d").refused
    assert steward.clusters() == ["abc", "de"]
