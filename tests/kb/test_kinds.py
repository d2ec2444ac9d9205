import subprocess
import sys

import polars as pl
import pytest

from kb.recognise import recognise
from tests.kb.examples import compared, domain


@pytest.mark.parametrize(
    ("kind", "same", "different"),
    [
        ("person-name", ["William Doe Jr", "Dr. Bill Doe, Junior", "Mr Wm. Doe Jr."], ["William Doe Sr", "Miss"]),
        ("organisation", ["The Elm & Oak Co., Ltd.", "Elm and Oak L.L.C.", "ELM OAK GmbH & Co. KG"], ["Elm Oak Spa"]),
        ("organisation", ["Limited", "Ltd"], ["Inc"]),
        ("street-address", ["12 North First Street, Suite 4", "12 N. 1st St Ste #4"], ["12 S 1st St Ste 4"]),
        ("email", ["Ann.Lee+news@gmail.com", "mailto:annlee@googlemail.com"], ["annlee@mail.example"]),
        ("email", ["a.lee@mail.example", "a.lee+x@mail.example"], ["alee@mail.example"]),
        ("phone", ["(206) 555-0100", "+1 206.555.0100 ext. 12", "1-206.5550100", "2065550100x3"], ["206 555 0101"]),
        ("phone", ["020 7946 0000", "+44 (0)20 7946 0000", "0044 20 7946 0000"], ["021 7946 0000"]),
        ("postcode", ["98101", "98101-1234"], ["98102"]),
        ("postcode", ["SW1A 1AA", "sw1a1aa"], ["SW1A 1AB"]),
        ("code", ["AB-007/x", "ab -007 X"], ["AB7X"]),
        ("country", ["United Kingdom", "UK", "gb", "GBR"], ["Ukraine"]),
        ("country", ["Namibia", "NA"], ["Niger"]),
        ("us-state", ["Washington", "WA", "Wash."], ["Washington, D.C."]),
    ],
)
def test_a_kind_knows_which_spellings_are_the_same(kind, same, different):
    values = compared([*same, *different], kind=kind)
    assert None not in values
    assert len(set(values[: len(same)])) == 1
    assert len(set(values)) == 1 + len(different)


def test_a_phone_of_one_repeated_digit_is_missing():
    assert compared(["000-000-0000", "(999) 999 9999", "111 1111"], kind="phone") == [None] * 3


def test_a_domains_own_lists_overrule_its_kind():
    states = domain(kind="us-state", values=["WA"], corrections={"Texsa": "TX"}, invalid=["Guam"])
    found = recognise(pl.Series(["Washington", "Texsa", "OR", "Guam"]), states)
    assert found.outputs.to_list() == ["WA", "Texas", "Oregon", "Guam"]
    assert found.compared().to_list() == ["wa", "texas", "oregon", ""]


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("email", ["o'neil+x@mail.example", "zoë@bücher.example"], ["ann@mail", "ann.@mail.example", "a b@c.de"]),
        ("phone", ["+44 (0)20 7946 0000", "(206) 555-0100 x12"], ["12345", "call Ann"]),
        ("postcode", ["98101-1234", "SW1A 1AA", "K1A 0B1", "1012 AB", "00-950", "D02 X285"], ["Leeds", "1"]),
    ],
)
def test_a_kind_knows_its_shape(kind, good, bad):
    cells = pl.Series([*good, *bad])
    assert cells.filter(recognise(cells, domain(kind=kind)).misshapen()).to_list() == bad


def test_facts_are_loaded_only_for_the_kinds_in_use():
    script = "import sys, kb.standardise; print({'pycountry', 'cleanco', 'phonenumbers'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
