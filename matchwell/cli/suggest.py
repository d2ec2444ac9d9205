"""`matchwell suggest`."""

import shlex
from typing import Annotated

import typer

from matchwell.cli.common import (
    Input,
    Key,
)
from matchwell.cli.progress import shown_progress
from matchwell.cli.table_options import with_table_options
from tabular.columns import column_named
from tabular.options import Notation, ReadOptions


@with_table_options
def suggest(
    source: Input,
    out: Annotated[str, typer.Option(metavar="KB.yaml", help="The knowledge base file to write.")],
    key: Key = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column not to match by.")] = None,
    against: Annotated[str | None, typer.Option(metavar="OTHER_TABLE", help="A second table to learn from.")] = None,
    against_key: Annotated[str | None, typer.Option(metavar="COLUMN", help="Its key, if not as --key.")] = None,
    *,
    reading: ReadOptions,
    notation: Notation,
    against_reading: ReadOptions,
    against_notation: Notation,
) -> None:
    """Write a knowledge base that finds a table's duplicates, and say why each choice was made."""
    with shown_progress() as progress:
        from matchwell.api.suggest import suggest

        found = suggest(
            source,
            out,
            key=key,
            ignore=ignore or [],
            against=against,
            against_key=against_key,
            against_reading=against_reading,
            against_notation=against_notation,
            reading=reading,
            notation=notation,
            progress=progress,
        )
    print(*found.reasons, sep="\n")
    print(f"Wrote {out}. About {found.duplicate_share:.0%} of the rows have a match under it.")
    if renamed := [f"{name}={own}" for name, own in found.against_mapping.items() if not column_named(name, [own])]:
        print("Give these to match:", *(f"--against-map {shlex.quote(pair)}" for pair in renamed))
