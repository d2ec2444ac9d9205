import polars as pl
import pytest

from kb.document import check
from kb.parsing import split

NAME = [{"name": "First", "values": ["John", "Mary Ann"]}, {"name": "Middle"}, {"name": "Last", "values": ["Doe"]}]
ADDRESS = [
    {"name": "Street"},
    {"name": "City", "values": ["New York", "Washington", "Seattle"]},
    {"name": "State", "kind": "us-state"},
    {"name": "Zip", "rules": [{"name": "Zip", "conditions": [{"test": "matches-pattern", "value": "00000"}]}]},
]


def parts(cells, domains, **options):
    composite = {"name": "Whole", "domains": [domain["name"] for domain in domains], **options}
    document = check({"name": "Test", "domains": domains, "composites": [composite]})
    return pl.DataFrame(split(pl.Series(cells, dtype=pl.String), document.composites[0], document)).rows()


def test_by_delimiter_the_last_member_keeps_the_rest():
    assert parts(["a b, ,c, d", "a", None], NAME) == [("a b", None, "c, d"), ("a", None, None), (None, None, None)]


def test_in_order_each_member_takes_a_word():
    assert parts([" John  B., van Doe"], NAME, parse="in-order") == [("John", "B.", "van Doe")]


@pytest.mark.parametrize(
    ("domains", "cell", "expected"),
    [
        (NAME, "John B. Doe", ("John", "B.", "Doe")),
        (NAME, "Doe, John B.", ("John", "B.", "Doe")),
        (NAME, "Mary Ann Lee", ("Mary Ann", None, "Lee")),
        (NAME, "Zed Lee", ("Zed", None, "Lee")),
        (NAME, "Zed Q van Lee", ("Zed", "Q", "van Lee")),
        (NAME, "doe", (None, None, "doe")),
        (ADDRESS, "1 Elm St New York NY 10001", ("1 Elm St", "New York", "NY", "10001")),
        (ADDRESS, "9 Washington Ave Seattle Washington", ("9 Washington Ave", "Seattle", "Washington", None)),
        (ADDRESS, "4 Oak Rd, Little Hope, TX 75001", ("4 Oak Rd", "Little Hope", "TX", "75001")),
        (ADDRESS, "9 New York Ave Seatle WA 98101", ("9 New York Ave", "Seatle", "WA", "98101")),
        (ADDRESS, "98101 Seattle", (None, "Seattle", None, "98101")),
    ],
)
def test_by_known_values(domains, cell, expected):
    blank = (None,) * len(domains)
    assert parts([None, cell, " , ", cell], domains, parse="known-values") == [blank, expected, blank, expected]


def test_no_word_of_a_long_cell_is_lost():
    cell = " ".join(map(str, range(500)))
    assert " ".join(parts([cell], NAME, parse="known-values")[0]) == cell
    assert parts([], NAME, parse="known-values") == []
