import polars as pl
import pytest

from kb.document import check
from kb.guesses import guess_domains

EMPTY = check({"name": "Empty"})


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("Born", ["1990-04-03", "25/04/2021", None], "date"),
        ("Born", [*(f"1990-04-{day}" for day in range(10, 29)), "unknown"], "date"),
        ("Staff", ["4", "120", "1,200,000"], "integer"),
        ("Price", ["$4.50", "$12"], "decimal"),
        ("Price", ["1,250", "2,500"], "decimal"),
        ("Area", ["00710", "710"], "text"),
        ("Area", ["98101", "10001"], "text"),
        ("CustomerNo", ["4", "4", "120"], "text"),
        ("Name", ["Otter Press", "3"], "text"),
    ],
)
def test_a_columns_type_is_guessed_from_its_cells_and_name(name, cells, expected):
    assert guess_domains(pl.DataFrame({name: cells}), EMPTY)[0].type == expected


@pytest.mark.parametrize(
    ("name", "cell", "kind"),
    [
        ("Contact", "ann@mail.example", "email"),
        ("HomePhone", "(206) 555-0100", "phone"),
        ("Phone model", "Pixel", None),
        ("State", "WA", "us-state"),
        ("State", "Open", None),
        ("first_name", "Ann", "person-name"),
        ("Address 1", "1 Elm St", "street-address"),
        ("IP address", "10.0.0.1", None),
    ],
)
def test_a_ready_made_kind_is_guessed_where_name_and_cells_fit(name, cell, kind):
    assert guess_domains(pl.DataFrame({name: [cell]}), EMPTY)[0].kind == kind


def test_keys_blanks_and_known_domains_are_left_out():
    table = pl.DataFrame({"id": ["1", "2"], "tax id": ["7", "7"], "Note": [None, " "], "first_name": ["Al", "Bo"]})
    guesses = guess_domains(table, check({"name": "People", "domains": [{"name": "First name"}]}))
    assert [guess.left_out for guess in guesses] == ["Looks like a key", None, "Empty", "Already a domain"]
