import re

import polars as pl
import pytest

from kb.cross_rules import breaches
from kb.yaml_file import from_yaml, to_yaml
from tabular.errors import InputError
from tabular.options import Notation
from tests.kb.examples import compared


def valid(cells, *conditions, **keys):
    values = compared(cells, rules=[{"name": "Rule", "conditions": list(conditions)}], **keys)
    return [cell for cell, value in zip(cells, values, strict=True) if value is not None]


@pytest.mark.parametrize(
    ("test", "given", "passing", "failing"),
    [
        ("length-equal", "3", [" é-b "], ["ab", "abcd"]),
        ("length-at-least", "3", ["abc"], ["ab"]),
        ("length-at-most", "3", ["abc"], ["abcd"]),
        ("equal", "Crème", ["CREME"], ["Cremes"]),
        ("in-list", ["a", "b"], ["A", "b"], ["ab"]),
        ("contains", ".C", ["a.com"], ["acom"]),
        ("begins-with", "+", ["+44"], ["4+4"]),
        ("ends-with", "ltd", ["Elm LTD"], ["Ltd Elm"]),
        ("is-number", "", ["1,250", "-0.5"], ["1a"]),
        ("is-date", "", ["03/04/2021", "3 May 2020"], ["2021-02-30"]),
        ("greater-than", "9", ["10"], ["9", "ten"]),
        ("at-least", "9", ["9"], ["8.5"]),
        ("less-than", "2020-01-02", ["1 Jan 2020"], ["2020-01-02", "5"]),
        ("at-most", "2020-01-02", ["2020-01-02"], ["2020-01-03"]),
        ("matches-pattern", "AA:000", ["df:257"], ["abc:123", "df-257"]),
        ("contains-pattern", "AA:000", ["abc:123"], ["a:123"]),
        ("matches-regex", "a|b+", ["a", "bb"], ["ab", "B"]),
    ],
)
def test_each_test_and_its_negation(test, given, passing, failing):
    operand = {"values" if isinstance(given, list) else "value": given}
    assert valid(passing + failing, {"test": test, **operand}) == passing
    if test in ("equal", "in-list") or test.startswith(("contains", "matches")):
        assert valid(passing + failing, {"test": f"not-{test}", **operand}) == failing


def test_and_binds_tighter_than_or():
    conditions = [
        {"test": "equal", "value": "x"},
        {"join": "or", "test": "begins-with", "value": "a"},
        {"test": "ends-with", "value": "z"},
    ]
    assert valid(["x", "az", "ab", "bz"], *conditions) == ["x", "az"]


def test_a_rule_sees_through_synonyms_and_number_spellings():
    assert valid(["UK", "Britain", "FR"], {"test": "equal", "value": "GB"}, kind="country") == ["UK", "Britain"]
    assert valid(["5.0", "6"], {"test": "in-list", "values": ["5"]}, type="decimal") == ["5.0"]


def test_a_date_limit_asks_for_the_order_of_ambiguous_dates():
    with pytest.raises(InputError, match="Set the date order"):
        valid(["03/04/2021"], {"test": "less-than", "value": "2021-04-01"}, type="date")


def test_a_backtracking_expression_ends():
    assert valid(["a" * 50_000 + "b", "aa"], {"test": "matches-regex", "value": "(a+)+"}) == ["aa"]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"test": "matches-regex", "value": "a)|(b"}, "'a)|(b' cannot be used: unopened group"),
        ({"test": "matches-regex", "value": r"(a)\1"}, "backreferences are not supported"),
        ({"test": "matches-regex", "value": r"(\w{999}){999}"}, "it is too large"),
        ({"test": "length-equal", "value": "five"}, "a length is a whole number"),
        ({"test": "greater-than", "value": "five"}, "needs a number or a date"),
        ({"test": "greater-than", "value": "03/04/2021"}, "write it like 2021-04-03"),
        ({"test": "in-list", "value": "a"}, "the test in-list takes no 'value'"),
        ({"test": "equal"}, "the test equal needs 'value'"),
    ],
)
def test_a_condition_that_cannot_be_tested_is_refused(condition, message):
    with pytest.raises(InputError, match="Domain 'Test', rule 'Rule', condition 1: .*" + re.escape(message)):
        valid([], condition)


PLACES = """
name: Places
domains: [{name: City}, {name: Country, kind: country}, {name: Postcode}]
composites:
  - name: Place
    domains: [City, Country, Postcode]
    rules:
      - name: Leeds
        if: {domain: City, conditions: [{test: equal, value: Leeds}]}
        then: {domain: Country, conditions: [{test: equal, value: UK}]}
      - name: British postcodes
        if: {domain: Country, conditions: [{test: equal, value: UK}]}
        then: {domain: Postcode, conditions: [{test: contains-pattern, value: 0AA}]}
"""


def test_cross_domain_rules_correct_and_flag_in_order():
    document = from_yaml(PLACES)
    assert from_yaml(to_yaml(document)) == document
    rows = [("LEEDS", "France", "75001"), ("Leeds", None, None), ("Leeds", "GB", "LS1 4AP"), (None, "France", "1")]
    cells = pl.DataFrame(rows, ["City", "Country", "Postcode"], orient="row").to_dict()
    found = [breach.rows.arg_true().to_list() for breach in breaches(cells, document, Notation())]
    assert found == [[0, 1], [0]]
    assert cells["Country"].to_list() == ["United Kingdom", "United Kingdom", "GB", "France"]


def test_a_cross_domain_rules_mistake_is_placed():
    with pytest.raises(InputError, match="Composite 'Place', rule 'Leeds', under 'if', condition 1: the key 'valu'"):
        from_yaml(PLACES.replace("value: Leeds", "valu: Leeds"))
