"""Survivors and golden records."""

import polars as pl
import pytest

import matchwell
from tests.engine.helpers import element, knowledge, rule, table

ROWS = table(
    "id name city phone updated system",
    ("1", "Elm Bakery", "Leeds", None, "25/01/2020", "Web"),
    ("2", "Elm Bakery", "York", "111", "03/02/2024", "Billing"),
    ("3", "Elm Bakery", "Kingston upon Hull and around", None, None, "CRM"),
    ("4", "Elm Bakery", "leeds", "222 333", "01/03/2021", "Billing"),
    ("5", "Quay Motors", "Dover", None, None, "Web"),
)


def run(rows=ROWS, **options):
    return matchwell.match(rows, knowledge(rule(element("name", 100))), key="id", **options).tables


@pytest.mark.parametrize(
    ("survivor", "key"), [("most-complete", "2"), ("pivot", "2"), ("longest", "3"), ("most-complete-and-longest", "4")]
)
def test_whole_row_rules(survivor, key):
    tables = run(survivor=survivor)
    assert tables["survivors"]["id"].to_list() == [key, "5"]
    assert tables["entities"]["SurvivorKey"].to_list() == [key] * 4 + ["5"]


def test_a_chosen_pivot_survives_under_that_rule():
    assert (
        run(survivor="pivot", decisions=table("left right decision", ("3", "3", "pivot")))["survivors"]["id"][0] == "3"
    )


def test_survivors_can_be_limited_to_approved_clusters():
    tables = run(approved_only=True, decisions=table("left right decision", ("1", "4", "approved")))
    assert tables["survivors"]["id"].to_list() == ["4", "2", "3", "5"]


@pytest.mark.parametrize(
    ("golden_rule", "value", "origin"),
    [
        ("most-frequent", "leeds", "4"),
        ("longest", "Kingston upon Hull and around", "3"),
        ("latest:Updated", "York", "2"),
        ("preferred:system:erp,web,crm", "Leeds", "1"),
        ("first-filled", "York", "2"),
    ],
)
def test_golden_values_and_their_origins(golden_rule, value, origin):
    tables = run(golden={"City": golden_rule})
    assert tables["golden"].select("id", "city", "EntityId").rows() == [("2", value, 1), ("5", "Dover", 2)]
    assert tables["golden_origins"]["city"].to_list() == [origin, "5"]


def test_a_blank_gives_way_unless_the_survivor_is_kept_whole():
    assert run(survivor="longest", golden={"*": "preferred:system:CRM"})["golden"]["phone"][0] == "222 333"
    assert run(survivor="longest", golden={"*": "survivor"})["golden"]["phone"][0] is None


def test_overrides_follow_any_key_of_the_cluster_and_keep_types():
    typed = table("key column value", ("3", "City", "Hull"), ("5", "staff", "9"), ("77", "city", "Gone"))
    tables = run(ROWS.with_columns(staff=pl.Series([1, 2, 3, 4, 5])), overrides=typed)
    assert tables["golden"].select("city", "staff").rows() == [("Hull", 2), ("Dover", 9)]
    assert tables["golden_origins"].select("city", "staff").rows() == [("Override", "2"), ("5", "Override")]
    assert tables["survivors"]["city"][0] == "York"


@pytest.mark.parametrize(
    ("golden", "message"),
    [
        ({"city": "newest"}, "not 'newest'"),
        ({"town": "longest"}, "no column 'town'"),
        ({"city": "latest:name"}, "no dates"),
        ({"city": "preferred:system:CMR"}, "none of the sources 'CMR'. It holds 'Billing', 'CRM', 'Web'"),
    ],
)
def test_a_bad_golden_rule_is_named(golden, message):
    with pytest.raises(matchwell.InputError, match=message):
        run(golden=golden)


def test_overlapping_clusters_refuse_golden_rules():
    with pytest.raises(matchwell.InputError, match="no golden records"):
        run(golden={"*": "longest"}, clusters="overlapping")


@pytest.mark.parametrize("golden_rule", ["first-filled", "longest", "most-frequent", "latest:on"])
def test_a_placeholder_gives_way_to_a_value_and_the_key_stays_the_survivors(golden_rule):
    rows = table(
        "id name tel note fee on",
        ("1", "Elm", "000-0000", "---", "9,999", "2024-01-01"),
        ("2", "Elm", "000-0000", "---", "9,999", "2023-01-01"),
        ("30", "Elm", "555", "ok", "5", "2020-01-01"),
        ("4", "Oak", None, None, None, None),
        ("5", "Oak", "000-0000", "-", None, None),
    )
    domains = [{"name": "phone", "missing": ["000-0000"]}, {"name": "Fee", "type": "decimal", "missing": ["9999"]}]
    kb = {"name": "Shops", "domains": [{"name": "name"}, *domains], "rules": [rule(element("name", 100))]}
    options = {"mapping": {"phone": "tel"}, "golden": {"*": golden_rule}, "notation": matchwell.Notation(None, ".")}
    golden = matchwell.match(rows, kb, key="id", **options).tables["golden"]
    assert golden.select("id", "tel", "note", "fee").rows() == [("1", "555", "ok", "5"), ("5", "000-0000", "-", None)]


@pytest.mark.parametrize(
    "times", [("8:30", "9:30"), ("9:30", "10:30"), ("11:00 AM", "01:00 PM"), ("12:10 am", "1:00:05 a.m.")]
)
def test_the_latest_is_found_by_any_row_s_date_order_and_by_the_clock(times):
    rows = table(
        "id name city on",
        ("1", "Elm", "Leeds", f"01/02/2020 {times[0]}"),
        ("2", "Elm", "York", f"01/02/2020 {times[1]}"),
        ("3", "Elm", "Hull", "02/01/2020 23:00"),
        ("4", "Oak", "Bath", "25/12/2020"),
    )
    assert run(rows, golden={"city": "latest:on"})["golden"]["city"][0] == "York"
