"""Two tables under the same rules."""

import polars as pl
import pytest

import matchwell
from matching.engine.match import match_table
from matching.engine.options import Against, MatchOptions
from tests.engine import reference
from tests.engine.helpers import element, knowledge, rule, table

BY_NAME = knowledge(rule(element("name", 100)))


def run(left, right, **options):
    left = table("id name", *((str(key), name) for key, name in enumerate(left, 1)))
    right = pl.DataFrame({"No": range(1, len(right) + 1), "Firm": right}, {"No": pl.Int64, "Firm": pl.String})
    return matchwell.match(
        left, BY_NAME, key="id", against=right, against_key="No", against_mapping={"name": "Firm"}, **options
    )


def pairs(result):
    return result.tables["both"].select("id", "No").rows()


def test_many_to_one_links_both_and_one_to_one_the_equal_row():
    left, right = ["Pike Toolz", "Pike Tools"], ["Pike Tools"]
    assert pairs(run(left, right, pairing="many-to-one")) == [("1", 1), ("2", 1)]
    result = run(left, right, pairing="one-to-one")
    assert result.tables["both"].select("id", "name", "No", "Firm", "MatchingScore").rows() == [
        ("2", "Pike Tools", 1, "Pike Tools", 100)
    ]
    assert result.tables["left_only"].rows() == [("1", "Pike Toolz")]


def test_master_rows_never_merge_and_each_row_goes_to_its_best():
    result = run(["Pike Toolz"], ["Pike Tools", "Pike Toolz", "Pike Tools"], pairing="many-to-one")
    assert pairs(result) == [("1", 2)]
    assert result.tables["right_only"]["No"].to_list() == [1, 3]
    assert result.survivors["Source"].to_list() == ["right"] * 3


def test_rows_within_a_table_match_unless_across_only():
    left, right = ["Elm Bakery", "Elm Bakery", "Quay Motors"], ["Quay Motors"]
    assert run(left, right).matched.select("id", "Source").rows() == [
        ("1", "left"),
        ("2", "left"),
        ("3", "left"),
        ("1", "right"),
    ]
    assert run(left, right).tables["left_only"].height == 2
    assert run(left, right, across_only=True).matched["name"].to_list() == ["Quay Motors"] * 2


def test_decisions_and_entities_tell_equal_keys_apart():
    decisions = table("left right decision left_source right_source", ("1", "1", "same", "left", "Right"))
    result = run(["Elm"], ["Oak", "Fir"], decisions=decisions)
    assert result.tables["entities"].select("Source", "Key", "EntityId").rows() == [
        ("left", "1", 1),
        ("right", "1", 1),
        ("right", "2", 2),
    ]
    with pytest.raises(matchwell.InputError, match="rows of the second table never merge"):
        run(
            ["Elm"],
            ["Oak", "Fir"],
            decisions=decisions.vstack(decisions.with_columns(right=pl.lit("2"))),
            pairing="many-to-one",
        )


def test_each_table_has_its_own_date_order():
    kb = knowledge(rule(element("born", 100, "exact")), born={"type": "date"})
    left, right = table("born", "03/04/2021", "25/04/2021"), table("born", "04/03/2021")
    with pytest.raises(matchwell.InputError, match="second table's dates"):
        matchwell.match(left, kb, against=right)
    result = matchwell.match(left, kb, against=right, against_notation=matchwell.Notation("month-first"))
    assert result.tables["both"].select("born", "born_right").rows() == [("03/04/2021", "04/03/2021")]


@pytest.mark.parametrize(("left", "right"), [([], []), (["Elm"], []), ([], ["Elm"])])
def test_empty_tables(left, right):
    tables = run(left, right, golden={"*": "longest"}).tables
    assert [tables[name].height for name in ("left_only", "right_only", "both")] == [len(left), len(right), 0]


@pytest.mark.parametrize("seed", range(20))
def test_across_only_chains_are_the_rows_connected_across(seed):
    _, rows, document = reference.random_case(seed)
    matching = match_table(
        rows[:18], document, MatchOptions(clusters="chained", against=Against(rows[18:], across_only=True))
    )
    across = [(a, b) for a, b in reference.passing_pairs(matching.fields) if a < 18 <= b]
    found = matching.members.group_by("pivot").agg("row")["row"].to_list()
    assert sorted(tuple(sorted(group)) for group in found) == reference.connected(across, 30)


@pytest.mark.parametrize("seed", range(20))
def test_one_to_one_leaves_no_passing_pair_unmatched(seed):
    _, rows, document = reference.random_case(seed)
    matching = match_table(rows[:18], document, MatchOptions(against=Against(rows[18:], pairing="one-to-one")))
    found = matching.members.group_by("pivot").agg("row")["row"].to_list()
    assert all(len(group) == 2 and min(group) < 18 <= max(group) for group in found)
    matched = set(matching.members["row"])
    assert all({a, b} & matched for a, b in reference.passing_pairs(matching.fields) if a < 18 <= b)


def test_a_decision_needs_sources_only_where_the_tables_share_keys():
    left, right = table("id name", ("1", "Moss Hall")), table("id name", ("X1", "Moss Mall"))
    decisions = table("left right decision", ("1", "X1", "different"))
    assert matchwell.match(left, BY_NAME, key="id", against=right, decisions=decisions).matched.is_empty()
    with pytest.raises(matchwell.InputError, match="Both tables have keys such as '1'"):
        run(["Moss Hall"], ["Moss Mall"], decisions=table("left right decision", ("1", "1", "different")))


def test_tables_of_one_layout_share_their_mapping_and_columns():
    left, right = table("id firm Phone_No", ("1", "Elm", "111")), table("ID Firm phoneno", ("2", "Elm", "222"))
    matched = matchwell.match(left, BY_NAME, key="id", mapping={"name": "firm"}, against=right).matched
    assert matched.columns[:4] == ["id", "firm", "Phone_No", "Source"]
    assert matched["Phone_No"].to_list() == ["111", "222"]


def test_a_missing_key_column_names_its_table():
    with pytest.raises(matchwell.InputError, match="The second table has no column 'id'"):
        matchwell.match(table("id name", ("1", "Elm")), BY_NAME, key="id", against=table("no name", ("1", "Elm")))
