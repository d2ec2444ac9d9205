import re
from pathlib import Path

import pytest

from kb.yaml_file import from_yaml, to_yaml
from tabular.errors import InputError
from tests.kb.examples import CUSTOMERS


def test_a_file_survives_a_round_trip():
    document = from_yaml(CUSTOMERS)
    assert from_yaml(to_yaml(document)) == document
    assert document.rules[0].elements[1].tolerance == "1 year"


def test_values_stay_as_typed():
    document = from_yaml("name: 007\ndomains: [{name: NO, missing: [NO, 007, 1.10, null, ~, 2021-03-04]}]")
    assert from_yaml(to_yaml(document)).domains[0].missing == ["NO", "007", "1.10", "null", "~", "2021-03-04"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("weight: 70", "weight: 60", "Rule 'By name': the weights total 90; they must total 100."),
        ("weight: 70", "wieght: 70", "Rule 'By name', element 'Customer name': the key 'wieght' is unknown."),
        ("min_score: 80", "min_score: 20", "Rule 'By name': min_score is '20'"),
        ("domain: City", "domain: Town", "Rule 'By location': there is no domain 'Town'."),
        ("1 year", "10%", "element 'Founded': the tolerance '10%' is not understood"),
        ("name: Founded", "name: city", "Two domains are named 'City'."),
        (
            "Wash.]}",
            "Wash.], Western Australia: [wa]}",
            "'wa' is listed under both 'Washington' and 'Western Australia'",
        ),
        ("{Inc: Incorporated}", "{Inc: Incorporated, Inc: Ink}", "line 7: the key 'Inc' is repeated"),
        ("format: 1", "format: 2", "The file has format 2"),
        ("[unknown, n/a]", "unknown", "Domain 'Customer name': 'missing' must hold a list."),
        ("[unknown, n/a]", "[unknown", "has a mistake on line 7"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        from_yaml(CUSTOMERS.replace(old, new))


def test_the_manuals_example_is_valid_and_survives_a_round_trip():
    manual = (Path(__file__).parents[2] / "docs" / "knowledge-bases.md").read_text("utf-8")
    document = from_yaml(manual.split("```yaml")[1].split("```")[0])
    assert from_yaml(to_yaml(document)) == document


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it holds 0"),
        ("name: &a A\ndomains: *a", "line 2: aliases"),
        ("[" * 50 + "]" * 50, "nested too deeply"),
        (b"name: \xff", "not YAML text"),
    ],
    ids=["empty", "alias", "deep", "binary"],
)
def test_a_file_that_is_no_knowledge_base_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        from_yaml(content)
