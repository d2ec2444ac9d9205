from itertools import product
from random import Random

import pandas as pd
import polars as pl
import pytest

import matchwell
from matchwell import InputError
from tests.engine.helpers import table

TITLES = {
    "EXEC VICE PRES": ["EXECUTIVE VICE PRESIDEN", "EXECUTIVE VP", "EXEC VP", "EXECUTIVE VICE PRASIDENS"],
    "FIELDS OPS MGR": ["FIELDS OPERATION MGR", "FLDS OPS MGR", "FIELDS OPERATIONS MANAG"],
    "BUS OFFICE MGR": [
        "BUSINESS OFFICE MANAGER",
        "BUS OFFICE MANAGER",
        "BUS OFF MANAGER",
        "BUS OFF MGR",
        "BUS OFFICE MNGR",
    ],
    "X-RAY TECH": ["X-RAY TECHNOLOGIST", "XRAY TECHNOLOGIST", "XRAY TECH"],
}
SHOPS = table(
    "id name city",
    ("1", "Harbour Paints", "Leeds"),
    ("2", "Harbour Paints", "York"),
    ("3", "Kestrel Freight", "Leeds"),
    ("4", "Otter Press", None),
    ("5", "Elm Bakery", "Bath"),
)


def look(value, names, **options):
    return matchwell.lookup(table("name", value), table("name", *names), on="name", **options).rows


def shop(name, city=None, **options):
    return matchwell.lookup(table("name city", (name, city)), SHOPS, **{"on": "name"} | options).rows


def decided(*lines):
    return table("left right decision", *lines)


def test_job_titles_find_their_abbreviations():
    typed = table("title right", *((each, title) for title, others in TITLES.items() for each in (title, *others)))
    rows = matchwell.lookup(typed, table("title", *TITLES), on="title", threshold=0.5).rows
    assert rows["title_ref"].to_list() == typed["right"].to_list()
    assert rows.filter(pl.col("_Similarity") == 1)["title"].to_list() == list(TITLES)


def test_a_qualifier_in_brackets_counts_for_less_than_the_name():
    songs = ["For You (Otter Band song)", "Night (song)", *(f"Tune {each} (song)" for each in "ABCDEFGH")]
    assert look("Night (Otter Band song)", songs, threshold=0)["name_ref"].item() == "Night (song)"
    bracketed, bare = (look(each, ["Otter Press"], threshold=0) for each in ("Otter Press (York)", "Otter Press York"))
    assert bracketed["_Similarity"].item() > bare["_Similarity"].item()


def test_another_year_in_brackets_is_still_another_thing():
    assert (
        look("Annual Report (2013)", ["Annual Report (2012)", "Elm Bakery"], threshold=0.8)["_Match"].item() == "none"
    )


@pytest.mark.parametrize("copies", [1, 5])
def test_a_row_scores_the_same_alone_as_among_other_spellings_of_it(copies):
    typed = ["Otter Press (York)", "otter press york", None, "Otter (Press York)", "()", "Elm Bakery", "Zoë (x) "]
    together = matchwell.lookup(pl.DataFrame({"name": typed * copies}), SHOPS, on="name", threshold=0, match_share=0.5)
    alone = [
        matchwell.lookup(
            pl.Series("name", [each], pl.String).to_frame(), SHOPS, on="name", threshold=0, match_share=0.5
        )
        for each in typed
    ]
    assert together.rows.equals(pl.concat([each.rows for each in alone] * copies))


def test_a_short_rare_word_is_not_outvoted_by_long_common_ones():
    towns = ["".join(letters) for letters in product("bcdfghjk", "aeiou", "lmnpqstvwz")]
    names = [
        *(f"University Hospital {town}" for town in towns),
        *(f"{town} Hospital" for town in towns),
        "Ayr Hospital",
    ]
    assert look("University Hospital Ayr", names)["name_ref"].item() == "Ayr Hospital"


def test_a_slip_in_one_word_finds_its_best_row_in_a_large_reference():
    random = Random(1)
    names = ["".join(random.choices("aeilnorst", k=7)) for _ in range(30_000)]
    typed, reference = table("name", *(f"{each[:3]}x{each[4:]}" for each in names[:30])), pl.DataFrame({"name": names})
    found, best = (
        matchwell.lookup(typed, reference, on="name", match_share=0.5, exhaustive=every).rows["_Similarity"]
        for every in (False, True)
    )
    assert found.to_list() == best.to_list()


def test_a_misspelt_department_gets_its_id_and_the_columns_of_ssis():
    departments = table("id name", ("7", "PRODUCTION"), ("8", "PURCHASING"), ("9", "PRODUCTION CONTROL"))
    rows = matchwell.lookup(table("name", "PRODUCSION"), departments, on="name").rows
    assert rows.columns == ["name", "id", "name_ref", "_Similarity", "_Confidence", "_Similarity_name", "_Match"]
    assert rows.select("id", "name_ref", "_Match").row(0) == ("7", "PRODUCTION", "similar")


@pytest.mark.parametrize(
    ("value", "names"),
    [
        ("plmb", ["plumb"]),
        ("R.T.K. Valves", ["RTK Valves", "R Valves"]),
        ("Cestrel Freight", ["Kestrel Freight", "Central Freight"]),
        ("Smith, John", ["John Smith", "John Smythe"]),
        ("12 High St", ["12 High Street", "21 High Street", "12 Mill St"]),
        ("Worl dExpress", ["World Express", "Word Press"]),
        ("склад Южный", ["Южный склад", "Северный склад"]),
        ("北风书店有限公司", ["北风书屋有限公司", "南山茶馆有限公司"]),
    ],
)
def test_the_first_name_is_found_at_the_default_threshold(value, names):
    assert look(value, names)["name_ref"].to_list() == names[:1]


def test_a_different_year_matters_more_than_a_different_word():
    names = ["2011 African Youth Championship", "2012 African Youth Championship", "2013 African Junior Championship"]
    assert look("2013 African Youth Championship", names, threshold=0)["name_ref"][0] == names[2]


def test_a_poor_match_is_not_trusted_for_being_the_only_one():
    assert look("James Smith", ["John Smith"], threshold=0)["_Confidence"][0] < 0.6
    assert look("Jon Smith", ["John Smith"], threshold=0)["_Confidence"][0] > 0.9


def test_an_equal_value_comes_first_and_alone_scores_1():
    rows = look("harbour  PAINTS", ["Harbour", "Harbour Paints"], top=2, threshold=0)
    assert rows["name_ref"].to_list() == ["Harbour Paints", "Harbour"]
    assert rows.select("_Similarity", "_Confidence", "_Match").row(0) == (1, 1, "perfect")
    assert rows["_Similarity"][1] < 1


@pytest.mark.parametrize("names", [["Dock A", "Dock B"], ["Dock B", "Dock A"]])
def test_equal_rivals_share_the_confidence_in_a_fixed_order(names):
    rows = look("Dock C", names, top=2, threshold=0)
    assert rows["name_ref"].to_list() == ["Dock A", "Dock B"]
    assert rows["_Similarity"].n_unique() == 1
    assert rows["_Confidence"].max() <= 0.5


@pytest.mark.parametrize("reference", [SHOPS, SHOPS.reverse()])
def test_equal_reference_rows_are_not_perfect_and_go_by_their_other_cells(reference):
    rows = matchwell.lookup(table("name", "Harbour Paints"), reference, on="name", top=2).rows
    assert rows.select("id", "_Confidence", "_Match").rows() == [("1", 0.5, "likely"), ("2", 0.5, "likely")]


@pytest.mark.parametrize("value", ["Quay Motors", None, " - "])
def test_a_row_without_a_match_is_written_once(value):
    assert shop(value, top=3).rows() == [(value, None, None, None, None, 0, 0, 0, "none")]


def test_blanks_are_not_equal_to_each_other():
    assert look(None, ["Elm", None], threshold=0)["_Match"].to_list() == ["none"]


def test_a_similarity_exactly_at_the_threshold_is_kept():
    similarity = shop("Kestrel Fraight")["_Similarity"][0]
    assert shop("Kestrel Fraight", threshold=similarity)["id"][0] == "3"
    assert shop("Kestrel Fraight", threshold=similarity + 0.0001)["id"][0] is None


def test_exact_columns_must_agree_and_a_blank_agrees_only_with_a_blank():
    cities = {"YORK": "2", "Leeds": "1", "Hull": None, None: None}
    assert {city: shop("Harbor Paints", city, exact="city")["id"][0] for city in cities} == cities
    assert shop("Oter Press", None, exact="city")["id"][0] == "4"


def test_the_similarity_is_the_weighted_mean_of_the_columns():
    row = shop("Elm Bakery", "Bathe", on=["name", "city"], weights={"name": 3, "city": 1}).row(0, named=True)
    assert row["_Similarity_name"] == 1 > row["_Similarity_city"] > 0.8
    assert row["_Similarity"] == pytest.approx(0.75 + 0.25 * row["_Similarity_city"], abs=1e-4)


def test_a_blank_on_one_side_counts_half_and_on_both_is_left_out():
    options = {"on": ["name", "city"], "weights": {"name": 1, "city": 1}}
    assert shop("Elm Bakery", None, **options)["_Similarity"][0] == 0.75
    assert shop("Otter Press", None, **options)["_Match"][0] == "perfect"


def test_a_column_below_its_minimum_rules_a_match_out():
    options = {"on": ["name", "city"], "threshold": 0.3}
    assert shop("Elm Bakery", "Hull", **options)["id"][0] == "5"
    assert shop("Elm Bakery", "Hull", min_similarity={"city": 0.8}, **options)["id"][0] is None


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [("leading", ["12 Main Street 5", "12 Main Street 6"]), ("trailing", ["12 Main Street 5", "13 Main Street 5"])],
)
def test_numbers_can_be_made_to_agree(numbers, expected):
    names = ["12 Main Street 5", "12 Main Street 6", "13 Main Street 5", "Main Street"]
    assert (
        look("12 Main Stret 5", names, numbers={"name": numbers}, top=9, threshold=0)["name_ref"].to_list() == expected
    )
    assert look("12 Main Stret 5", names, numbers={"name": "both"}, top=9, threshold=0).height == 1


@pytest.mark.parametrize(
    ("value", "options"),
    [("CRÈME-X", {"case_counts": True}), ("Creme-x", {"accents_count": True}), ("Crème x", {"delimiters": ","})],
)
def test_differences_can_be_made_to_count(value, options):
    assert look(value, ["Crème-x"])["_Similarity"][0] == 1
    assert look(value, ["Crème-x"], threshold=0, **options)["_Similarity"][0] < 1


def test_a_domain_brings_its_terms_synonyms_and_missing_values():
    domain = {"name": "Firm", "terms": {"Ltd": "Limited"}, "synonyms": {"Blue Wren": ["BWC"]}, "missing": ["n/a"]}
    options = {"kb": {"name": "Firms", "domains": [domain]}, "domains": {"name": "firm"}}
    names = ["Elm Limited", "Blue Wren", "N/A"]
    assert [look(value, names, **options)["_Match"][0] for value in ("elm ltd.", "bwc", "n/a")] == [
        "perfect",
        "perfect",
        "none",
    ]


def test_a_date_domain_compares_dates_however_they_are_written():
    kb = {"name": "Days", "domains": [{"name": "name", "type": "date"}]}
    assert look("25 April 2021", ["2021-04-25"], kb=kb)["_Match"][0] == "perfect"
    with pytest.raises(InputError, match="'03/04/2021' could be day-first or month-first"):
        look("03/04/2021", ["2021-04-03"], kb=kb)


def test_columns_pair_up_by_name_and_only_chosen_ones_are_copied():
    rows = matchwell.lookup(table("Shop a=b", ("Elm Bakry", "Bath")), SHOPS, on="shop=NAME", keep=["ID"]).rows
    assert rows.columns[:4] == ["Shop", "a=b", "id", "_Similarity"]
    assert matchwell.lookup(table("a=b", "x"), table("a=b", "x"), on="a=b", keep=[]).rows.width == 5


def test_no_column_is_lost_to_a_taken_name():
    both = table("name name_ref _Match note", ("Elm", "a", "b", "c"))
    rows = matchwell.lookup(both, both, on="name").rows
    assert rows.row(0) == ("Elm", "a", "b", "c", "Elm", "a", "b", "c", 1, 1, 1, "perfect")
    assert rows.columns[:4] == ["name", "name_ref", "_Match_input", "note"]


def test_typed_tables_keep_their_types():
    rows = matchwell.lookup(
        pd.DataFrame({"code": [1010, 5]}), pl.DataFrame({"code": [1010.0], "n": [1]}), on="code"
    ).rows
    assert rows.select("code", "code_ref", "n").rows() == [(1010, 1010.0, 1), (5, None, None)]


def test_an_input_without_rows_gives_the_headers():
    result = matchwell.lookup(table("name"), SHOPS, on="name", decisions=decided())
    assert result.rows.shape == (0, 9)
    assert result.summary["none"] == 0


def test_results_split_by_kind_and_a_threshold_needs_no_rerun():
    typed = table("name", "Elm Bakery", "Kestrel Fraight", "Harbor Paints", "Elm Motors")
    result = matchwell.lookup(typed, SHOPS, on="name")
    assert result.rows["_Match"].to_list() == ["perfect", "similar", "likely", "none"]
    assert [result.summary[kind] for kind in ("perfect", "similar", "likely", "none")] == [1, 1, 1, 1]
    assert matchwell.lookup(typed, SHOPS, on="name", only=["likely", "none"]).rows.equals(result.rows[2:])
    assert matchwell.lookup(typed, SHOPS, on="name", similar_from=0.99).rows["_Match"][1] == "likely"
    for threshold in (0.1, 0.95):
        assert (
            result.lookup.at(threshold)
            .rows()
            .equals(matchwell.lookup(typed, SHOPS, on="name", threshold=threshold).rows)
        )
    counts = result.lookup.histogram(4)["count"].to_list()
    assert (sum(counts), counts[3:]) == (4, [2, 1])
    above, below = result.lookup.near_cut(1)
    assert above["_Similarity"][0] == result.rows["_Similarity"][:3].min()
    assert result.lookup.with_cells(below).select("name", "name_ref").rows() == [("Elm Motors", "Elm Bakery")]


def test_a_reviewed_correction_holds_below_the_threshold_and_in_any_case():
    lines = decided(("kf", "Kestrel Freight", "Same"), ("gone", "Elm Bakery", "same"))
    result = matchwell.lookup(table("name", "KF", "Elm Bakery", "Kf"), SHOPS, on="name", decisions=lines)
    assert result.rows.select("id", "_Confidence", "_Reviewed").rows() == [
        ("3", 1, True),
        ("5", 1, False),
        ("3", 1, True),
    ]
    assert result.rows["_Similarity"][0] < 1
    assert result.summary["unused_decisions"] == 1


def test_a_rejected_match_gives_way_to_the_next():
    lines = decided(("Moss Hall", "Moss Mall", "different"))
    assert look("Moss Hall", ["Moss Mall", "Moss Wall"], decisions=lines)["name_ref"].to_list() == ["Moss Wall"]
    assert look("Moss Hall", ["Moss Mall"], decisions=lines)["_Match"].to_list() == ["none"]


def test_decisions_find_keys_whose_zeros_a_spreadsheet_dropped():
    rows, lines = table("id name", ("007", "Blue Wren"), ("008", "BWC")), decided(("8", "7", "same"))
    result = matchwell.lookup(rows[1:], rows[:1], on="name", decisions=lines, key="id", reference_key="id")
    assert result.rows["id_ref"].to_list() == ["007"]
    assert matchwell.group(rows, on="name", key="id", decisions=lines).rows["_key_out"].n_unique() == 1


def test_decisions_can_name_rows_by_key():
    typed = table("n name", ("a", "Harbour Paints"), ("b", "Harbour Paints"))
    result = matchwell.lookup(
        typed, SHOPS, on="name", decisions=decided(("b", "2", "same")), key="n", reference_key="id"
    )
    assert result.rows["id"].to_list() == ["1", "2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on": "nmae"}, "The input has no column 'nmae'. Its columns are 'name', 'city'"),
        ({"on": "name=title"}, "The reference has no column 'title'"),
        ({"on": []}, "at least one column"),
        ({"exact": "NAME"}, "'name' is compared twice"),
        ({"keep": ["zip"]}, "The reference has no column 'zip'"),
        ({"threshold": 75}, "threshold must be from 0 to 1, not 75"),
        ({"threshold": float("nan")}, "threshold must be from 0 to 1"),
        ({"top": 0}, "from 1 to 1,000, not 0"),
        ({"only": "best"}, "not 'best'"),
        ({"match_share": 2}, "from 0 to 1, not 2"),
        ({"weights": {"name": 0}}, "weight of 'name' must be above 0"),
        ({"weights": {"zip": 1}}, "A weight is given for 'zip'"),
        ({"on": ["name", "city"], "weights": {"name": 1}}, "'city' has none"),
        ({"numbers": {"name": "first"}}, "not 'first'"),
        ({"domains": {"name": "Firm"}}, "--kb"),
        ({"kb": {"name": "K", "domains": [{"name": "Firm"}]}}, "No compared column is named like a domain"),
        ({"index_mode": "reuse"}, "needs a file"),
        ({"decisions": table("left right")}, "no column 'decision'"),
        ({"decisions": decided(("a", "b", "maybe"))}, "Decision 1 is 'maybe'"),
        ({"decisions": decided(("a", None, "same"))}, "Decision 1 needs both"),
        (
            {"decisions": decided(("Elm", "Elm Bakery", "same"), ("elm", "Elm Bakery", "different"))},
            "both the same and",
        ),
        ({"decisions": decided(), "reference_key": "city"}, "key 'Leeds' occurs twice, in rows 1 and 3"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        shop("Elm", **options)


def test_a_reference_with_nothing_in_it_is_refused():
    with pytest.raises(InputError, match="The reference has no rows"):
        look("Elm", [])
    with pytest.raises(InputError, match="column 'name' is blank in every row"):
        look("Elm", [None, "?"])
