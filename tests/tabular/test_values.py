from datetime import date, datetime

import polars as pl
import pytest

from tabular.columns import find_column, name_columns
from tabular.errors import InputError
from tabular.options import Notation
from tabular.values import as_text, parse_dates, parse_numbers

APRIL_3, MARCH_4 = date(2021, 4, 3), date(2021, 3, 4)


def dates(*cells, order=None):
    return parse_dates(pl.Series(cells, dtype=pl.String), Notation(date_order=order))


def numbers(*cells, mark=None):
    return parse_numbers(pl.Series(cells, dtype=pl.String), Notation(decimal_mark=mark)).to_list()


@pytest.mark.parametrize(
    "cell",
    [
        *("2021-04-03", "2021/4/3", "20210403", " 2021-04-03 ", "2021-04-03T23:30:00+02:00", "2021年4月3日"),
        *("3 Apr 2021", "03-APR-21", "3rd April, 2021", "April 3, 2021", "Sat, 3 April 2021", "3 de abril de 2021"),
        *("Apr  3 2021 12:00AM", "2021-04-03 00:00:00.0000000", "03APR2021", "3. April 2021"),
    ],
)
def test_spellings_of_one_day(cell):
    parsed = dates(cell, None)
    assert (parsed.dates.to_list(), parsed.ambiguous) == ([APRIL_3, None], None)


@pytest.mark.parametrize("cell", ["", "soon", "2021-02-30", "0000-00-00", "31/31/2021", "2021", "3 Foo 2021"])
def test_what_is_no_date(cell):
    assert dates(cell).dates.to_list() == [None]


def test_a_spreadsheets_serial_numbers():
    assert dates("44289", "44289.5", "9000").dates.to_list() == [APRIL_3, APRIL_3, date(1924, 8, 21)]
    assert dates("2021-04-03", "44289", "1999", "99999").dates.to_list()[:2] == [APRIL_3, APRIL_3]
    assert dates("44289", "1999", "2001").dates.to_list() == [APRIL_3, None, None]
    assert dates("40321", "251221").dates.to_list() == [None, None]


def test_a_column_shows_its_own_order():
    assert dates("03/04/2021", "25/04/2021").dates[0] == APRIL_3
    assert dates("03/04/2021", "4/25/21 9:30 PM").dates[0] == MARCH_4
    assert dates("03.04.2021", "25.04.2021").ambiguous is None


def test_an_open_order_is_reported_until_it_is_given():
    assert dates("03/04/2021").ambiguous == "03/04/2021"
    assert not dates("03/04/2021", "04/04/2021").mixed
    assert dates("03/04/2021", "2021-04-03").mixed
    assert dates("03/04/2021", "25/04/2021", "04/25/2021").ambiguous == "03/04/2021"
    given = dates("03/04/2021", order="month-first")
    assert (given.dates[0], given.ambiguous) == (MARCH_4, None)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["007", None, ""], [7, None, None]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1,5", "1,234"], [1.5, 1.234]),
        (["1 234,5", "1\u202f234", "1'234"], [1234.5, 1234, 1234]),
        (["12,34,567.5", "0.125"], [1234567.5, 0.125]),
        (["(5)", "5-", "−5", "+5", "1e3"], [-5, -5, -5, 5, 1000]),
        (["$1,200.50", "-$3"], [1200.5, -3]),
        (["$5", "€5", "nan", "inf", "1,2,3", "-", "."], [None] * 7),
    ],
)
def test_numbers_parse_by_column(cells, expected):
    assert numbers(*cells) == expected


def test_an_open_decimal_mark_is_asked_for():
    with pytest.raises(InputError, match=r"'1\.234' could be a decimal mark"):
        numbers("1.234", "56")
    assert (numbers("1.234", mark="."), numbers("1.234", mark=",")) == ([1.234], [1234])


def test_typed_cells_as_text():
    assert as_text(pl.Series([5550.0, 2.345, 1e17, float("nan")])).to_list() == ["5550", "2.345", "1" + "0" * 17, None]
    moments = pl.Series([datetime(2021, 4, 3), datetime(2021, 4, 3, 9, 30)])
    assert as_text(moments).to_list() == ["2021-04-03", "2021-04-03T09:30:00"]


def test_made_up_names_never_take_a_given_one():
    assert name_columns(["a", "a", "a_2", None, "Column 4"]) == ["a", "a_3", "a_2", "Column 4_2", "Column 4"]


def test_a_column_is_found_loosely_unless_that_is_ambiguous():
    assert find_column(["First Name"], "first_name") == "First Name"
    assert find_column(["Name", "name"], "name") == "name"
    with pytest.raises(InputError, match="could mean any"):
        find_column(["Name", "name"], "NAME")
