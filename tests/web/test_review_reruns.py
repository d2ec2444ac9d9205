"""Decisions from one run to the next."""

import polars as pl
import pytest

import matchwell
from kb import drafts
from matching import runs, tasks
from matching.match import run as match_run
from matching.models import Sample
from matching.review.sign_off import Estimate
from tests.fixtures.projects import Steward, rules, table_of


def changes(steward, **query):
    listed = steward.page("changes/", **query).context["changes"]
    return [
        (each["label"], ["".join(sorted(line[0] for line in side.lines)) for side in each["sides"]]) for each in listed
    ]


@pytest.mark.parametrize("key", ["id", ""])
def test_rows_marked_the_same_stay_together_though_no_rule_finds_them(client, key):
    table = table_of(["BWC Leeds", "Elm Bakery", "Blue Wren Catering"])
    steward = Steward.start(client, table, key=key)
    steward.mark("a", "same", "c")
    matched = steward.rerun(table.reverse()).download("matched")
    assert (sorted(matched["id"]), matched["RuleName"].to_list()) == (["a", "c"], [None, "Decision"])


def test_rows_marked_different_are_not_asked_about_again_or_rejoined_through_a_third(client):
    steward = Steward.start(client, table_of(["Moss Hall", "Moss Mall"]))
    steward.reject("b")
    assert steward.rerun(table_of({"b": "Moss Mall", "a": "Moss Hall"})).listed() == []
    [cluster] = steward.rerun(table_of({"c": "Moss Wall", "b": "Moss Mall", "a": "Moss Hall"})).clusters()
    assert cluster in ("ac", "bc")


def test_only_a_change_in_a_compared_field_reopens_a_decision(client):
    names = ["Moss Hall", "Moss Mall", "Pike Tools", "Pike Toolz"]
    steward = Steward.start(client, table_of(names, note=list("wxyz")))
    steward.reject("b")
    steward.reject("d")
    steward.rerun(table_of([*names[:3], "Pike Toools"], note=list("WXyz")))
    assert steward.clusters() == steward.listed() == ["cd"]
    [question] = steward.page("review/", show="reopened").context["questions"]
    assert question.claim == "d and c are different"
    steward.post(f"renew:{question.part}")
    assert steward.post(f"drop:{question.part}").refused
    assert steward.clusters() == steward.rerun().clusters() == []
    assert "reopened" not in steward.text().lower()


def test_an_approval_that_an_edit_breaks_is_queued_though_its_cluster_is_gone(client):
    steward = Steward.start(client, table_of(["Pike Tools", "Pike Toolz"]))
    steward.approve("a")
    assert "1 decision is reopened" in steward.rerun(table_of(["Pike Tools", "Quay Motors"])).text()
    [question] = steward.page("review/", show="reopened").context["questions"]
    steward.post(f"drop:{question.part}")
    assert steward.page("review/", show="reopened").context["questions"] == steward.clusters() == []


def test_approving_a_cluster_does_not_approve_a_later_joiner(client):
    steward = Steward.start(client, table_of(["Otter Press", "Otter Pres"]))
    steward.approve("a")
    steward.rerun(table_of(["Otter Press", "Otter Pres", "Oter Press"]))
    assert (steward.listed(), steward.clusters(Status="Proposed")) == (["abc"], ["c"])


def test_an_approval_outlasts_its_pivot_and_so_does_its_export(client):
    table = table_of(["Otter Press", "Otter Press", "Otter Press", "Otter Pres"])
    steward = Steward.start(client, table)
    steward.approve("a")
    steward.reject("b")
    assert steward.rerun(table[1:]).clusters(Status="Approved") == ["cd"]
    nightly = matchwell.match(table[1:], rules("name"), key="id", decisions=steward.download("decisions"))
    assert nightly.matched["Status"].to_list() == ["Approved", "Approved"]


def test_new_rules_that_compare_another_column_reopen_nothing(client):
    steward = Steward.start(client, table_of(["Moss Hall", "Moss Mall"], town=["Bath", "Bath"]))
    steward.reject("b")
    drafts.publish(drafts.replace_draft(steward.project.knowledge_base, rules("name", "town")))
    assert steward.rerun().clusters() == []


def test_a_decision_that_new_rules_forbid_fails_the_run_by_name(client):
    steward = Steward.start(client, table_of(["BWC Leeds", "Blue Wren Catering"], number=["111", "222"]))
    steward.mark("a", "same", "b")
    drafts.publish(drafts.replace_draft(steward.project.knowledge_base, rules("name", must_agree=["number"])))
    with pytest.raises(AssertionError, match="make a and b the same"):
        steward.rerun()
    steward.post("undo")
    assert steward.rerun().clusters() == []


def test_decisions_outlast_a_change_of_key(client):
    steward = Steward.start(client, table_of(["Moss Hall", "Moss Mall", "Elm Bakery"], code=list("cab")), key="")
    steward.reject("b")
    assert steward.rerun(key="code").clusters() == steward.rerun(key="id").clusters() == []
    assert changes(steward) == changes(steward, since=1) == []


def test_a_decision_made_while_a_rerun_works_is_not_lost(client, monkeypatch):
    steward = Steward.start(client, table_of(["Moss Hall", "Moss Mall", "Pike Tools", "Pike Toolz"]))
    steward.reject("d")
    old_review, seen, save = steward.url("review/"), steward.sees("a"), match_run.save

    def decide_meanwhile(*arguments):
        steward.post("undo")
        steward.reject("b")
        save(*arguments)

    monkeypatch.setattr(match_run, "save", decide_meanwhile)
    tasks.perform("matching.Run", runs.start(steward.project, "steward").pk)
    assert (steward.run.number, steward.clusters()) == (2, ["cd"])
    assert "run 2 has newer results" in client.post(old_review, {"do": "approve", **seen}).text


def test_a_comparison_names_each_change_and_the_queue_holds_only_those(client):
    before = {
        "ab": "Otter Press", "cd": "Elm Bakery", "efg": "Quay Motors", "hi": "Birch Clinic", "jk": "Lantern Books",
        "lmno": "Kestrel Freight", "pq": "Pike Tools", "rs": "Anvil Fitness",
    }  # fmt: skip
    after = {
        "ab": "Otter Press", "cdt": "Elm Bakery", "ef": "Quay Motors", "hijk": "Birch Clinic", "lm": "Kestrel Freight",
        "no": "Heron Accountancy", "p": "Pike Tools", "q": "Pike Toolz", "r": "Anvil Fitness", "uv": "Granite Roofing",
    }  # fmt: skip
    first, second = (table_of({key: name for keys, name in rows.items() for key in keys}) for rows in (before, after))
    steward = Steward.start(client, first).rerun(second.reverse())
    assert sorted(changes(steward)) == [
        ("Dissolved", ["rs"]),
        ("Edited", ["pq", "pq"]),
        ("Gained rows", ["cd", "cdt"]),
        ("Lost rows", ["efg", "ef"]),
        ("Merged", ["hijk", "hijk"]),
        ("New", ["uv"]),
        ("Split", ["lmno", "lm"]),
        ("Split", ["lmno", "no"]),
    ]
    assert "3 rows added 2 rows deleted 5 edited" in steward.text("changes/")
    assert set(steward.listed(show="open")) - set(steward.listed()) == {"ab"}
    assert (changes(steward.rerun()), len(changes(steward, since=1))) == ([], 8)


def test_new_rules_show_as_changes(client):
    steward = Steward.start(client, table_of(["Pike Tools", "Pike Toolz", "Moss Hall", "Moss Mall"]))
    steward.approve("a")
    drafts.publish(drafts.replace_draft(steward.project.knowledge_base, rules("name", min_score=100)))
    assert (changes(steward.rerun()), steward.clusters(Status="Approved")) == ([("Dissolved", ["cd"])], ["ab"])


class TestSignOff:
    def test_a_reviewed_sample_gives_the_share_of_false_merges(self, client):
        words = ["Otter", "Bakery", "Motors", "Clinic", "Lantern", "Freight"]
        steward = Steward.start(client, table_of([word for word in words for _ in "12"]))
        client.post(steward.url("sign-off/"), {"size": 4})
        wrong, *right = steward.listed(show="sample")
        everything = steward.page("review/").context
        assert everything["to_approve"] == 2, "a bulk approval leaves the sample alone"
        steward.post(f"approve-all:{everything['tally']}")
        steward.reject(wrong[0])
        for cluster in right:
            steward.approve(cluster[0])
        assert "25% are false merges: 1 of the 4 reviewed" in steward.text("sign-off/")
        assert "nothing to sample" in client.post(steward.url("sign-off/"), {"size": 4}).text

    @pytest.mark.parametrize(("wrong", "reviewed", "interval"), [(0, 100, (0, 3.7)), (81, 263, (25.53, 36.62))])
    def test_the_interval_is_wilsons(self, wrong, reviewed, interval):
        estimate = Estimate(Sample(population=10_000), reviewed - wrong, wrong, pl.Series([]))
        assert estimate.interval == pytest.approx(interval, abs=0.01)
