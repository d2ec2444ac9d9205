"""`matchwell suggest`."""

from typing import Annotated

import typer

from matchwell.cli.common import (
    Input,
    Key,
)
from matchwell.cli.progress import shown_progress
from matchwell.cli.table_options import with_table_options
from tabular.options import Notation, ReadOptions


@with_table_options
def suggest(
    source: Input,
    out: Annotated[str, typer.Option(metavar="KB.yaml", help="The knowledge base file to write.")],
    key: Key = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column not to match by.")] = None,
    *,
    reading: ReadOptions,
    notation: Notation,
) -> None:
    """Write a knowledge base that finds a table's duplicates, and say why each choice was made."""
    with shown_progress() as progress:
        from matchwell.api.suggest import suggest

        found = suggest(
            source, out, key=key, ignore=ignore or [], reading=reading, notation=notation, progress=progress
        )
    print(*found.reasons, sep="\n")
    print(f"Wrote {out}. About {found.duplicate_share:.0%} of the rows have a match under it.")
