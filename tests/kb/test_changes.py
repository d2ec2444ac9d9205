import pytest

from kb.changes import changes
from kb.yaml_file import from_yaml
from tests.kb.examples import CUSTOMERS


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("min_score: 80", "min_score: 85.5", ["Rule 'By name': minimum score changed from 80 to 85.5."]),
        ("1 year", "2 years", ["Rule 'By name': element 'Founded': tolerance changed from '1 year' to '2 years'."]),
        ("State", "Region", ["Renamed the domain 'State' to 'Region'."]),
        ("By location", "By place", ["Renamed the rule 'By location' to 'By place'."]),
        ("[State]", "[]", ["Removed the must-agree domain 'State'."]),
        ("composites:", "  - {name: Zip}\ncomposites:", ["Added the domain 'Zip'."]),
        (
            "[WA, Wash.]}",
            "[WA, Wn]}\n    values: [a, b, c, d, e, f, g]",
            [
                "Domain 'State': added 7 values: 'a', 'b', 'c', 'd', 'e' and 2 more.",
                "Domain 'State': added the synonym 'Wn → Washington'.",
                "Domain 'State': removed the synonym 'Wash. → Washington'.",
            ],
        ),
    ],
)
def test_a_change_is_put_in_words(old, new, expected):
    assert changes(from_yaml(CUSTOMERS), from_yaml(CUSTOMERS.replace(old, new))) == expected
