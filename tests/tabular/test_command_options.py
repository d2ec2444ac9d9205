import pytest
import typer
from typer.testing import CliRunner

from matchwell.cli.table_options import with_table_options
from tabular.errors import InputError
from tabular.options import Notation, ReadOptions, WriteOptions


def run(*arguments):
    app, seen = typer.Typer(), []

    @app.command()
    @with_table_options
    def job(
        source: str, *, reading: ReadOptions, reference_reading: ReadOptions, notation: Notation, writing: WriteOptions
    ):
        seen.extend([source, reading, reference_reading, notation, writing])

    CliRunner().invoke(app, arguments, catch_exceptions=False)
    return seen


def test_each_group_of_options_arrives_as_one_value():
    arguments = "in.txt --widths 3,4 --header-row 0 --reference-sheet Two --date-order day-first --out-table t --append"
    assert run(*arguments.split()) == [
        "in.txt",
        ReadOptions(widths=(3, 4), header_row=0),
        ReadOptions(sheet="Two"),
        Notation("day-first"),
        WriteOptions(table="t", if_exists="append"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--append --replace", "not both"),
        ("--widths a,b", "whole numbers"),
        ("--date-order dmy", "'day-first' or 'month-first'"),
        ("--separator ab", "one character"),
    ],
)
def test_a_wrong_option_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        run("in.csv", *arguments.split())
