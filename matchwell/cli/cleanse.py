"""`matchwell cleanse`."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from matchwell.cli.common import (
    Input,
    Kb,
    Maps,
    guarded_note,
    parse_mapping,
)
from matchwell.cli.progress import shown_progress
from matchwell.cli.table_options import with_table_options
from tabular.options import Notation, ReadOptions, WriteOptions


@with_table_options
def cleanse(
    source: Input,
    kb: Kb,
    out: Annotated[str, typer.Option(metavar="FILE", help="The file, or database URL, for the cleansed rows.")],
    mapping: Maps = None,
    *,
    reading: ReadOptions,
    notation: Notation,
    writing: WriteOptions,
) -> None:
    """Correct and check a table's values against what a knowledge base knows."""
    with shown_progress() as progress:
        from matchwell.api.cleanse import cleanse

        chosen = parse_mapping(mapping)
        result = cleanse(
            source, kb, out, mapping=chosen, reading=reading, notation=notation, writing=writing, progress=progress
        )
    print(*_describe(result.summary), sep="\n")


def _describe(summary: dict[str, Any]) -> Iterator[str]:
    def counted(statuses: dict[str, int]) -> str:
        return " ".join(f"{status}: {count:,}." for status, count in statuses.items() if count)

    yield f"Rows: {summary['rows']:,}. {counted(summary['records'])}".strip()
    for name, statuses in summary["domains"].items():
        yield f"  '{name}' {counted(statuses)}".rstrip()
    for name, count in summary["cross_domain_rules"].items():
        yield f"  Rows that broke the rule '{name}': {count:,}"
    yield from guarded_note(summary)
