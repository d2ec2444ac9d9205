"""Small tables on which other matchers have gone wrong."""

import random
import string

import polars as pl
import pytest

import matchwell
from kb.document import check
from matching.engine.preview import preview_rule
from tests.engine.helpers import clusters, element, found, knowledge, rule, table

BY_NAME = knowledge(rule(element("name", 100)))
BY_PLACE = rule(element("city", 50), element("state", 50))
NAME_AND_EMAIL = knowledge(rule(element("name", 60), element("email", 40, "exact")))


def invented_names(count, seed=0):
    rng = random.Random(seed)
    return [" ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(2)) for _ in range(count)]


def test_each_cluster_reports_its_own_rule():
    rows = table(
        "name city state",
        ("Otter Press", "Leeds", "YK"),
        ("Otter Press", "Dover", "KE"),
        ("Elm Bakery", "Tacoma", "WA"),
        ("Quay Motors", "Tacoma", "WA"),
        ("Pike Tools", "Salem", "OR"),
        ("Birch Clinic", "Boise", "ID"),
    )
    result = matchwell.match(rows, knowledge(rule(element("name", 100)), BY_PLACE))
    assert clusters(result) == [[0, 1], [2, 3]]
    assert result.matched["RuleId"].to_list() == [None, 1, None, 2]
    assert result.unmatched.equals(rows[4:])


def test_the_score_is_the_weighted_mean():
    kb = knowledge(rule(element("name", 50), element("code", 50, comparer="edit-distance")))
    result = matchwell.match(table("name code", ("Elm", "abcd"), ("Elm", "abcx")), kb)
    assert result.matched["MatchingScore"].to_list() == [None, 87.5]


def test_a_chain_is_cut_when_bounded_and_whole_when_chained():
    start, end = "abcdefghijklmnopqrst" * 2, "uvwxyz0123456789uvwx" * 2
    rows = table("name", *(end[:step] + start[step:] for step in range(40)))
    kb = knowledge(rule(element("name", 100, comparer="edit-distance"), min_score=97))
    bounded = matchwell.match(rows, kb)
    assert bounded.unmatched.is_empty()
    assert max(map(len, clusters(bounded))) <= 5
    assert found(rows, kb, clusters="chained") == [list(range(40))]


def test_equal_rows_score_100():
    assert matchwell.match(table("name", "Otter Press", "Otter Press"), BY_NAME).matched["MatchingScore"][1] == 100


@pytest.mark.parametrize(
    ("rows", "only_rule"),
    [
        (table("name email", ("Elm Bakery", None), ("Quay Motors", None)), rule(element("email", 100, "exact"))),
        (
            table("name email city", (None, None, "Leeds"), ("Elm Bakery", "e@elm.example", "Leeds")),
            rule(element("name", 40), element("email", 40), element("city", 20), min_score=50),
        ),
        (table("city state", *[(None, "WA")] * 3000), BY_PLACE),
        (table("name", "-", "?", " ", "..."), rule(element("name", 100, if_missing="match"))),
    ],
)
def test_blanks_alone_never_make_a_match(rows, only_rule):
    assert found(rows, knowledge(only_rule)) == []


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (0, 2, 1), (1, 2, 0)])
def test_a_blank_is_no_bridge(order):
    emails = ["dana@one.example", "dana@two.example", None]
    result = matchwell.match(table("name email", *(("Dana Reyes", emails[row]) for row in order)), NAME_AND_EMAIL)
    assert result.matched["email"].null_count() == 1
    assert result.matched.height == 2
    assert result.summary["flagged"] == 1


def test_the_row_with_a_blank_goes_with_its_best_match():
    crowd = [("Dana Reyez", "one@x.example"), ("Dana Reyez", "one@x.example"), ("Dana Rayez", "one@x.example")]
    rows = table("name email", *crowd, ("Dana Reyes", "two@x.example"), ("Dana Reyes", None))
    kb = knowledge(rule(element("name", 60), element("email", 40, "exact"), min_score=70))
    assert found(rows, kb) == [[0, 1, 2], [3, 4]]


def test_punctuation_that_carries_meaning_tells_values_apart():
    assert found(table("name", "C++", "C#", "C", "A+", "A-"), knowledge(rule(element("name", 100, "exact")))) == []


def test_a_listed_placeholder_matches_nothing():
    rows = table("name phone", *((name, "000-0000") for name in invented_names(50)))
    assert found(rows, knowledge(rule(element("phone", 100, "exact")), phone={"missing": ["000-0000"]})) == []


@pytest.mark.parametrize("others", [0, 100_000])
def test_a_typo_in_the_first_letter_is_found(others):
    rows = pl.DataFrame({"name": ["Kestrel Freight", "Cestrel Freight", *invented_names(others)], "city": "Leeds"})
    assert [0, 1] in found(rows, knowledge(rule(element("name", 80), element("city", 20), min_score=90)))


def test_a_prerequisite_that_every_row_shares():
    names = invented_names(200_000)
    rows = pl.DataFrame({"name": [*names, "x" + names[7]], "state": "WA"})
    kb = knowledge(rule(element("name", 100), element("state", match="prerequisite"), min_score=90))
    assert found(rows, kb) == [[7, 200_000]]


def test_a_value_repeated_60000_times():
    result = matchwell.match(table("name", *["Cashier"] * 60_000, "Cashiers"), BY_NAME)
    assert result.summary["cluster_sizes"] == {"60001": 1}


def test_a_pair_is_listed_once_under_its_better_rule():
    kb = knowledge(rule(element("name", 100)), rule(element("email", 100)), rule(element("email", 100), name="Again"))
    result = matchwell.match(table("name email", ("Otter Press", "o@p.example"), ("Oter Press", "o@p.example")), kb)
    assert result.matched.select("RuleId", "MatchingScore").rows() == [(None, None), (2, 100)]


@pytest.mark.parametrize("weights", [(70.1, 29.9), (57, 43), (83.33, 16.67)])
def test_a_score_exactly_at_the_minimum_passes_in_preview_and_run(weights):
    rows = table("name code", ("Elm", "a"), ("Elm", "b"))
    kb = knowledge(rule(element("name", weights[0]), element("code", weights[1], "exact"), min_score=weights[0]))
    assert preview_rule(rows, check(kb)).matches == 1
    assert matchwell.match(rows, kb).matched["MatchingScore"][1] == weights[0]
    assert found(rows, kb, min_score=weights[0] + 0.001) == []


@pytest.mark.parametrize("mode", ["bounded", "chained", "overlapping"])
@pytest.mark.parametrize("rows", [[], ["Elm"], [None, None]])
def test_tables_with_nothing_to_match(rows, mode, tmp_path):
    result = matchwell.match(table("name", *rows), BY_NAME, tmp_path, clusters=mode, audit=True)
    assert result.unmatched.height == len(rows)
    assert (tmp_path / "matched.csv").read_text("utf-8-sig").startswith("name,RecordId,ClusterId,")


def test_other_scripts():
    assert found(table("name", "Южный склад", "склад Южный", "北风书店", "南山茶馆"), BY_NAME) == [[0, 1]]


def test_equal_spellings_match_exactly_and_come_back_unchanged():
    cells = ["Straße", "STRASSE", "Cr\u00e8me", "Cre\u0300me"]
    result = matchwell.match(table("name", *cells), knowledge(rule(element("name", 100, "exact"))))
    assert clusters(result) == [[0, 1], [2, 3]]
    assert result.matched["name"].to_list() == cells
