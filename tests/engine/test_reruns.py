"""Decisions and entity ids from one run to the next."""

import random

import polars as pl
import pytest

import matchwell
from kb.document import check
from matching.engine.options import MatchOptions
from matching.engine.results.decision_lines import bind, decision_table, read_decisions
from matching.engine.results.identities import identify
from tests.engine.helpers import element, knowledge, rule, table

BY_NAME = knowledge(rule(element("name", 100)))
BIRCH = table("id name number", ("1", "Birch Clinic", "111"), ("2", "Birch Clinic", "222"), ("3", "Birch Clinic", None))
NUMBER_AGREES = knowledge(rule(element("name", 100)), must_agree=["number"])


def run(rows, decisions=None, kb=BY_NAME, **options):
    rows = table("id name", *rows.items()) if isinstance(rows, dict) else rows
    decisions = table("left right decision", *decisions) if isinstance(decisions, list) else decisions
    return matchwell.match(rows, kb, key="id", decisions=decisions, **options)


def keys(result):
    return sorted(sorted(ids) for ids in result.matched.group_by("ClusterId").agg("id")["id"].to_list())


def entities(result):
    return dict(result.tables["entities"].select("Key", "EntityId").rows())


def test_same_holds_though_no_rule_finds_the_pair():
    result = run({"1": "BWC", "2": "Quite Another Name"}, [(" 1", "2", "Same ")])
    assert result.matched.select("MatchingScore", "RuleId", "RuleName").row(1) == (None, None, "Decision")


def test_rows_marked_the_same_count_as_one():
    assert keys(
        run({"1": "Otter Press", "2": "Elm Bakery", "3": "Elm Bakerys", "4": "Oter Press"}, [("1", "2", "same")])
    ) == [["1", "2", "3", "4"]]


@pytest.mark.parametrize("mode", ["bounded", "chained"])
def test_different_holds_through_a_third_row(mode):
    result = run({"3": "Moss Wall", "2": "Moss Mall", "1": "Moss Hall"}, [("1", "2", "different")], clusters=mode)
    assert keys(result) == [["1", "3"]]


def test_a_contradiction_names_its_keys():
    decisions = [("a", "b", "same"), ("b", "c", "same"), ("a", "c", "different")]
    with pytest.raises(matchwell.InputError, match="make 'a' and 'c' the same, but also mark them as different"):
        run({"a": "Elm", "b": "Oak", "c": "Fir"}, decisions)


def test_must_agree_holds_for_the_whole_cluster():
    assert keys(run(BIRCH, kb=NUMBER_AGREES, clusters="chained")) == [["1", "3"]]
    with pytest.raises(matchwell.InputError, match="'1' and '2' the same, but they differ in 'number'"):
        run(BIRCH, [("1", "3", "same"), ("3", "2", "same")], NUMBER_AGREES)


def test_an_approval_that_a_new_must_agree_forbids_is_proposed_anew():
    result = run(BIRCH, [("1", "2", "approved"), ("1", "3", "approved")], NUMBER_AGREES)
    assert (keys(result), set(result.matched["Status"])) == ([["1", "3"]], {"Proposed"})


def test_approving_a_cluster_does_not_approve_later_joiners():
    result = run({"1": "Elm Bakery", "2": "Elm Bakery", "3": "Elm Bakery"}, [("1", "2", "approved")])
    assert result.matched["Status"].to_list() == ["Approved", "Approved", "Proposed"]


def test_an_approved_cluster_outlives_its_pivot():
    result = run({"2": "Oak", "3": "Fir"}, [("1", "2", "approved"), ("1", "3", "approved")])
    assert result.matched["Status"].to_list() == ["Approved", "Approved"]


@pytest.mark.parametrize(
    ("line", "message"),
    [(("1", "2", "maybe"), "Decision 1 must be 'same' or 'different'"), (("1", None, "same"), "needs both")],
)
def test_a_bad_decision_is_named(line, message):
    with pytest.raises(matchwell.InputError, match=message):
        run({"1": "Elm"}, [line])


def test_a_decision_is_reopened_only_when_a_compared_field_changes():
    before = table("id name note", ("=1", "Elm", "a"), ("2", "Oak", "b"), ("3", "Fir", "c"), ("4", "Ash", "d"))
    prints = identify(before, check(BY_NAME), MatchOptions(key="id"))["fingerprint"]
    decisions = table("left right decision", ("'=1", "2", "same"), ("3", "4", "same"), ("3", "9", "same"))
    decisions = decisions.with_columns(left_fingerprint=prints[[0, 2, 2]], right_fingerprint=prints[[1, 3, 3]])
    after = table("note id name", ("new", "=1", " ELM"), ("b", "2", "Oak"), ("c", "3", "Yew"), ("d", "4", "Ash"))
    for kb in BY_NAME, knowledge(rule(element("name", 50), element("note", 50))):
        result = run(after, decisions, kb)
        assert (keys(result), result.summary["decisions"]) == ([["2", "=1"]], {"holds": 1, "reopened": 1, "gone": 1})


def test_stored_identities_never_change():
    known = identify(table("name note", ("Crème", None), ("Crème", None)), check(BY_NAME), MatchOptions())
    assert known.drop("row").rows() == [("aedcduCamDkv-1", "cgfmhnrnD"), ("aedcduCamDkv-2", "cgfmhnrnD")]


def test_without_a_key_a_row_is_known_by_its_content():
    before, after = (
        table("name note", ("Elm", "a"), ("Oak", "b")),
        table("note name new", ("b", "Oak", None), ("a", "Elm", None)),
    )
    elm, oak = identify(before, check(BY_NAME), MatchOptions())["key"]
    lines = read_decisions(table("left right decision", (elm, oak, "same")), pl.Series([elm, oak]))
    assert read_decisions(decision_table(lines), pl.Series([elm, oak])).equals(lines)
    assert bind(lines, identify(after, check(BY_NAME), MatchOptions())).select("left_row", "right_row").row(0) == (1, 0)


def test_an_entity_id_lasts_through_joining_and_deleting(tmp_path):
    elm, other = "Elm Bakery", "Quay Motors"
    first = entities(run({"20": elm, "30": elm, "40": other}, out=tmp_path))
    second = entities(run({"10": elm, "20": elm, "30": elm}, out=tmp_path, previous=tmp_path, format="xlsx"))
    third = run({"10": elm, "30": elm, "50": other}, out=tmp_path, previous=tmp_path)
    assert first["20"] == first["30"] == second["10"] == entities(third)["10"] == third.matched["EntityId"][0]
    assert entities(third)["50"] not in first.values()


def test_merges_splits_and_deletions_are_listed():
    elm, oak, fir, yew = "Elm Bakery", "Oak Motors", "Fir Press", "Yew Tools"
    first = run({"1": elm, "2": oak, "3": oak, "4": fir, "5": fir, "6": fir, "7": yew})
    second = run({"1": oak, "2": oak, "3": oak, "4": elm, "5": fir, "6": fir}, previous=first)
    assert entities(second) == {"1": 2, "2": 2, "3": 2, "4": 5, "5": 3, "6": 3}
    assert second.tables["entity_changes"].rows() == [(1, 2, "merged", 1), (3, 5, "split", 1), (4, None, "deleted", 0)]


def test_a_retired_id_is_never_given_out_again():
    rng, result, retired = random.Random(0), run({}), set()
    for _ in range(25):
        rows = {
            str(key): rng.choice(["Elm", "Oak", "Fir", "Yew", None]) for key in rng.sample(range(12), rng.randrange(9))
        }
        before, result = set(entities(result).values()), run(rows, previous=result)
        now = set(entities(result).values())
        assert not now & retired
        assert len(now) == result.survivors.height
        retired |= before - now


def test_ids_carry_on_through_a_database(tmp_path):
    url, writing = f"sqlite:///{tmp_path}/out.db", matchwell.WriteOptions(table="shops", if_exists="replace")
    run({"1": "Elm", "2": "Oak"}, out=url, writing=writing)
    assert entities(run({"2": "Oak", "3": "Fir"}, out=url, previous=url, writing=writing)) == {"2": 2, "3": 3}


def test_earlier_results_need_a_key_and_their_state(tmp_path):
    with pytest.raises(matchwell.InputError, match="needs --key"):
        matchwell.match(pl.DataFrame({"name": ["Elm"]}), BY_NAME, previous=tmp_path)
    with pytest.raises(matchwell.InputError, match="have no entity_state"):
        run({"1": "Elm"}, previous=tmp_path)


@pytest.mark.parametrize(("kept", "saved"), [("00{}", "{}"), ("{}", "00{}"), ("{}", "{}.0"), ("{}.0", "{}")])
def test_keys_that_another_program_saved_are_recognised(kept, saved):
    def rows(form):
        return {form.format(7): "Moss Hall", form.format(8): "Moss Mall"}

    assert keys(run(rows(kept), [(saved.format(7), saved.format(8), "different")])) == []
    later = run(rows(saved), previous=run(rows(kept)))
    assert set(entities(later).values()) == {1}
    assert later.tables["entity_changes"].is_empty()


def test_zeros_that_tell_keys_apart_are_not_set_aside():
    result = run({"007": "Moss Hall", "8": "Moss Mall"}, [("7", "8", "different")])
    assert result.summary["decisions"]["gone"] == 1
    later = run({"007": "Elm"}, previous=run({"7": "Oak", "007": "Elm"}))
    assert later.tables["entity_changes"]["Change"].to_list() == ["deleted"]


@pytest.mark.parametrize(
    ("left", "message"), [("7.00000E+18", "has lost its last digits"), ("2", "different from itself")]
)
def test_a_decision_that_cannot_be_meant_is_refused(left, message):
    with pytest.raises(matchwell.InputError, match=message):
        run({"7000000000000000123": "Moss Hall", "2": "Moss Mall"}, [(left, "2", "different")])


def test_ids_are_not_lost_to_another_key_column():
    before = run(BIRCH)
    with pytest.raises(matchwell.InputError, match="The earlier run's key was 'id'"):
        matchwell.match(BIRCH.head(2), BY_NAME, key="number", previous=before)
    renamed = matchwell.match(BIRCH.rename({"id": "code"}), BY_NAME, key="code", previous=before)
    assert entities(renamed) == entities(before)


def test_long_keys_are_ordered_by_number():
    assert run({"1" + "0" * 19: "Elm", "9" * 19: "Elm"}).survivors["id"].to_list() == ["9" * 19]
