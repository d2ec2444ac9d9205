import itertools

import polars as pl
import pytest

import matchwell
from matching.engine.fuzzy.grouping import group
from matching.engine.fuzzy.spellings import find_spellings
from matchwell import InputError
from tests.engine.helpers import table

FUND = "Kestrel Northern Infrastructure and Industrial Metals Fund"
VILLAGES = ["Hatersage", *["Hathersage"] * 5, "Hathersge", "Hathresage", "Bamford", "BAMFORD", "BAMFORD"]


def grouped(*names, **options):
    return matchwell.group(table("name", *names), on="name", **options)


def clean(*names, lines=None, **options):
    decisions = None if lines is None else table("left right decision", *lines)
    return grouped(*names, decisions=decisions, **options).rows["name_clean"].to_list()


def test_the_most_frequent_spelling_is_canonical():
    rows = grouped(*VILLAGES).rows
    assert rows.columns == ["name", "_key_in", "_key_out", "_score", "name_clean", "_Similarity_name"]
    assert rows["_key_in"].to_list() == list(range(1, 12))
    assert rows["_key_out"].to_list() == [2] * 8 + [10] * 3
    assert rows["name_clean"].to_list() == ["Hathersage"] * 8 + ["BAMFORD"] * 3
    assert [score == 1 for score in rows["_score"]] == [False, *[True] * 5, False, False, True, True, True]


def test_among_equally_frequent_spellings_the_central_one_wins_and_then_the_earliest():
    assert set(clean("Hatersage", "Hathersge", "Hathersage", "Hathersagee")) == {"Hathersage"}
    assert set(clean("Hathersge", "Hathersage")) == {"Hathersge"}


def test_leading_numbers_can_be_made_to_agree():
    streets = ["123 Main Street", "456 Main Street"]
    assert clean(*streets, threshold=0.1) == streets[:1] * 2
    assert clean(*streets, threshold=0.1, numbers={"name": "leading"}) == streets


@pytest.mark.parametrize(
    "names",
    [
        ["Harbour", "Harbour Paints"],
        ["Dock A", "Dock B"],
        [f"{FUND} 2019", f"{FUND} 2020"],
        [f"{FUND} I", f"{FUND} III"],
        [FUND, f"{FUND} 2"],
        [f"{FUND} Copper", f"{FUND} Zinc"],
    ],
)
def test_different_things_stay_apart(names):
    assert clean(*names) == names


def test_a_chain_of_small_edits_does_not_run_away():
    names = ["a" * (40 - step) + "b" * step for step in range(40)]
    rows = grouped(*names).rows
    assert rows["_score"].min() >= 0.8
    assert rows["_key_out"][0] != rows["_key_out"][-1]


def test_hundreds_of_misspellings_make_one_group():
    right = "Northumberland Agricultural Society"
    wrong = {right[:at] + letter + right[at + 1 :] for at, letter in itertools.product(range(1, 34), "bcdfghjkpqvwxz")}
    assert set(clean(*sorted(wrong), right, right)) == {right}


def test_rows_with_nothing_to_compare_stand_alone():
    rows = grouped(None, None, "-", "-", "Elm", threshold=0).rows
    assert rows.select("_key_out", "_score").rows() == [(key, 1) for key in range(1, 6)]


@pytest.mark.parametrize("names", [[], ["Elm"], [None]])
def test_tiny_tables_succeed(names):
    result = grouped(*names, decisions=table("left right decision"))
    assert result.rows.shape == (len(names), 6)
    assert result.grouping.groups().height == result.summary["groups"] == len(names)
    assert result.grouping.corrections().is_empty()
    assert [len(each) for each in result.grouping.spellings.near_cut(0.8)] == [0, 0]


def test_exact_columns_and_minimums_divide_groups():
    rows = table("name city", ("Otter Press", "Leeds"), ("Oter Press", "LEEDS"), ("Otter Press", "York"))
    assert matchwell.group(rows, on="name", exact="city").rows["_key_out"].to_list() == [1, 1, 3]
    options = {"on": ["name", "city"], "weights": {"name": 9, "city": 1}}
    assert matchwell.group(rows, **options).rows["_key_out"].to_list() == [1, 1, 1]
    assert matchwell.group(rows, min_similarity={"city": 0.5}, **options).rows["_key_out"].to_list() == [1, 1, 3]


def test_groups_members_and_downloads():
    result = grouped(*VILLAGES)
    assert result.grouping.groups().drop("lowest_score").rows() == [(2, "Hathersage", 8, 4), (10, "BAMFORD", 3, 2)]
    assert result.grouping.members().select("value", "rows").rows()[:2] == [("Hathersage", 5), ("Hatersage", 1)]
    assert grouped(*VILLAGES, only="canonical").rows["name"].to_list() == ["Hathersage", "BAMFORD"]
    assert grouped(*VILLAGES, only="corrections").rows.select("left", "right").rows()[-1] == ("Bamford", "BAMFORD")
    assert result.summary["corrected_rows"] == 4


def test_another_threshold_needs_only_the_stored_links(tmp_path):
    first = grouped(*VILLAGES).grouping.spellings
    first.links().write_parquet(tmp_path / "links.parquet")
    again = find_spellings(first.table, first.comparison, links=pl.read_parquet(tmp_path / "links.parquet"))
    assert group(again, 0.93).rows().equals(grouped(*VILLAGES, threshold=0.93).rows)
    assert again.histogram()["count"].sum() == 5
    above, below = again.near_cut(0.93, 1)
    assert above["_Similarity"][0] >= 0.93 > below["_Similarity"][0]
    assert {below["value"][0], below["other_value"][0]} == {"Hathersage", "Hathresage"}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([("Hathersge", "Hathersge", "same")], ["Hathersge"] * 8 + ["BAMFORD"] * 3),
        ([("Bamford", "Bamford", "same")], ["Hathersage"] * 8 + ["Bamford"] * 3),
        ([("Hathersage", "Hathersage CP", "same")], ["Hathersage CP"] * 8 + ["BAMFORD"] * 3),
        ([("BAMFORD", "bamford", "same")], ["Hathersage"] * 8 + ["bamford"] * 3),
        ([("bamford", "Hathersage", "same")], ["Hathersage"] * 11),
        ([("Hatersage", "Elsewhere", "same")], ["Elsewhere"] + ["Hathersage"] * 7 + ["BAMFORD"] * 3),
        ([("Hatersage", "Hathersage", "different")], ["Hatersage"] + ["Hathersage"] * 7 + ["BAMFORD"] * 3),
        ([("Hathersage", "Hatersage", "different")], ["Hatersage"] + ["Hathersage"] * 7 + ["BAMFORD"] * 3),
        ([("Bamford", "BAMFORD", "different")], ["Hathersage"] * 8 + ["Bamford", "BAMFORD", "BAMFORD"]),
        ([("Hathersage", "X", "same"), ("Hathersage", "Y", "same")], ["Y"] * 8 + ["BAMFORD"] * 3),
        ([("Hathersage", "X", "same"), ("Hathersage", "Hathersage", "same")], ["Hathersage"] * 8 + ["BAMFORD"] * 3),
        ([("Hathersage", "X", "same"), ("BAMFORD", "Hathersage", "same")], ["X"] * 11),
        ([("Hathersage", "X", "same"), ("Hatersage", "X", "different")], ["Hatersage"] + ["X"] * 7 + ["BAMFORD"] * 3),
    ],
)
def test_a_reviewer_can_choose_type_join_and_drop(lines, expected):
    assert clean(*VILLAGES, lines=lines) == expected


def test_the_corrections_can_be_given_back():
    reviewed = grouped(*VILLAGES, decisions=table("left right decision", ("Hathersage", "Hathersage CP", "same")))
    assert grouped(*VILLAGES, threshold=1, decisions=reviewed.grouping.corrections()).rows.equals(reviewed.rows)


def test_decisions_by_key_join_under_the_more_frequent_spelling():
    rows = table("id name", ("a", "Blue Wren"), ("b", "Blue Wren"), ("c", "BWC"))
    result = matchwell.group(rows, on="name", key="id", decisions=table("left right decision", ("a", "c", "same")))
    assert result.rows["_key_out"].to_list() == [1, 1, 1]


def test_a_typed_value_fills_each_fuzzy_column():
    rows = table("name city", ("Otter Press", "Leeds"), ("Oter Press", "Leeds"))
    lines = table("left right decision", ("Otter Press | Leeds", "Otter Ltd | York", "same"))
    result = matchwell.group(rows, on=["name", "city"], decisions=lines)
    assert result.rows.select("name_clean", "city_clean").rows() == [("Otter Ltd", "York")] * 2


def test_a_contradiction_is_refused():
    with pytest.raises(InputError, match="'A' and 'C' both the same and different"):
        clean("A", "B", "C", lines=[("A", "B", "same"), ("B", "C", "same"), ("A", "C", "different")])


def test_an_output_can_be_grouped_again():
    rows = matchwell.group(grouped("Elm").rows, on="name").rows
    assert rows.width == 11
    assert "name_clean_input" in rows.columns
