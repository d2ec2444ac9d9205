"""The options and messages that several commands have."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from tabular.errors import InputError
from tabular.options import Format

Input = Annotated[str, typer.Argument(metavar="INPUT", help="A table: a file or a database URL.")]
Kb = Annotated[str, typer.Option("--kb", metavar="KB", help="A YAML file, or a published knowledge base's name.")]
Key = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that identifies a row.")]
Maps = Annotated[
    list[str] | None, typer.Option("--map", metavar="DOMAIN=COLUMN", help="Where a column's name is not its domain's.")
]
MinScore = Annotated[float | None, typer.Option(metavar="N", help="Raise every rule's minimum to this.")]
Exhaustive = Annotated[bool, typer.Option("--exhaustive", help="Compare every pair of rows.")]
ResultFormat = Annotated[Format, typer.Option(help="The format of the result tables.")]


def parse_mapping(typed: list[str] | None) -> dict[str, str]:
    return parse_pairs(typed, "A mapping is DOMAIN=COLUMN", "The domain '{}' is mapped twice.")


def parse_pairs(typed: list[str] | None, form: str, if_repeated: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for pair in typed or []:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"{form}, not '{pair}'.")
        if pairs.setdefault(name, value) != value:
            raise InputError(if_repeated.format(name))
    return pairs


def guarded_note(summary: dict[str, Any]) -> Iterator[str]:
    if summary["guarded_cells"]:
        yield f"Cells given a leading apostrophe, lest a spreadsheet run them (see --raw): {summary['guarded_cells']:,}"
