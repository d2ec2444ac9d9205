import re

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.document import check
from kb.entries import entries_of, lists_of
from kb.terms import rewrite, rewrite_as_typed
from kb.words import words
from kb.yaml_file import from_yaml, to_yaml
from tabular.errors import InputError
from tests.kb.examples import compared, domain

CITIES = {
    "values": ["Leeds"],
    "synonyms": {"New York": ["NYC"]},
    "corrections": {"Leds": "Leads", "Leads": "LEEDS", "NCY": "nyc", "Yrok": "York"},
    "invalid": ["Test"],
}


def test_synonyms_and_errors_compare_as_their_correct_value_and_invalid_values_as_missing():
    cells = ["leds", "Leeds", "NYC", "ncy", "yrok", "TEST", "Hull", None]
    assert compared(cells, **CITIES) == ["leeds", "leeds", "new york", "new york", "york", None, "hull", None]


def test_terms_apply_before_the_lists():
    lists = {"terms": {"St": "Saint"}, "synonyms": {"St Louis": ["STL"]}, "missing": ["St Nowhere"]}
    assert compared(["Saint Louis", "stl", "Saint Nowhere"], **lists) == ["saint louis", "saint louis", None]


def test_a_listed_number_or_date_is_known_however_it_is_written():
    lists = {"missing": ["-1"], "invalid": ["999"], "synonyms": {"1.5": ["one and a half"]}}
    assert compared(["-1,0", "999,00", "One and a half", "1,50"], type="decimal", **lists) == [None, None, "1.5", "1.5"]
    assert compared(["1 Jan 1900", "2 Jan 1900"], type="date", missing=["1900-01-01"]) == [None, "1900 01 02"]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ({"corrections": {"a": "b", "b": "c", "c": "B"}}, "the corrections go round in a loop: 'b' → 'c' → 'b'"),
        ({"values": ["Hull"], "invalid": ["HULL"]}, "'HULL' is listed both as a correct value and as invalid"),
        ({"values": ["a"], "corrections": {"a": "b"}}, "'a' is listed both as a correct value and as an error for 'b'"),
        ({"synonyms": {"a": ["b"], "b": ["c"]}}, "'b' is listed both as a correct value and as a synonym of 'a'"),
        ({"corrections": {"a": "b"}, "invalid": ["b"]}, "'b' is invalid, so nothing can be corrected to it"),
        ({"corrections": {"a": "?"}}, "the value '?' has no letter or digit"),
        ({"kind": "phone", "type": "integer"}, "a ready-made kind is always text"),
        ({"linked_to": "Other"}, "there is no domain 'Other' to link to"),
        ({"linked_to": "Test"}, "it cannot link to 'Test', which is itself a link"),
    ],
)
def test_contradictions_are_refused_by_name(lists, message):
    with pytest.raises(InputError, match=re.escape(f"Domain 'Test': {message}")):
        domain(**lists)


def test_a_long_chain_of_corrections_is_followed():
    assert compared(["v0"], corrections={f"v{step}": f"v{step + 1}" for step in range(5000)}) == ["v5000"]


def test_lists_survive_as_a_table():
    assert lists_of(entries_of(CITIES)) == CITIES


def test_a_linked_domain_shares_its_sources_knowledge_and_is_written_as_a_link():
    document = check({"name": "A", "domains": [{"name": "Ship to", "linked_to": "City"}, {"name": "City", **CITIES}]})
    assert document.domain("Ship to").synonyms == CITIES["synonyms"]
    assert document.domain("Ship to").model_dump()["values"] == ["Leeds"]  # A stored index must see them change.
    assert to_yaml(document).count("New York") == 1
    assert from_yaml(to_yaml(document)) == check(document.model_dump()) == document
    with pytest.raises(InputError, match="Domain 'Ship to': it is a link, so it cannot have its own 'missing'"):
        from_yaml(to_yaml(document).replace("linked_to:", "missing: [x], linked_to:"))


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("ACME, inc.", "ACME, Incorporated"),
        ("The Zinc Café L.L.C. (UK)", "Zinc Bistro LLC (UK)"),
        ("inc@inc.example Inc", "inc@inc.example Incorporated"),
        ("C++ & C", "C++ & See"),
        ("Untouched,  text.", "Untouched,  text."),
    ],
)
def test_terms_keep_the_rest_of_a_cell_as_typed(cell, expected):
    terms = {"Inc": "Incorporated", "L.L.C.": "LLC", "the": "", "cafe": "Bistro", "c": "See"}
    assert rewrite_as_typed(pl.Series([cell, None]), terms).to_list() == [expected, None]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["a", "B", "c", "dé", "a,", "(c)"]), max_size=6).map(" ".join), min_size=1))
def test_terms_give_the_same_words_on_cells_as_on_their_words(cells):
    terms, cells = {"a b": "x", "a": "y z", "de": ""}, pl.Series(cells)
    assert words(rewrite_as_typed(cells, terms)).to_list() == rewrite(words(cells), terms).to_list()
