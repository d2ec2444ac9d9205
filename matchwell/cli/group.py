"""`matchwell group`."""

from typing import Annotated, Literal

import typer

from matchwell.cli import comparison as shared
from matchwell.cli.common import (
    Exhaustive,
    Input,
)
from matchwell.cli.progress import shown_progress
from matchwell.cli.table_options import with_table_options
from tabular.options import Notation, ReadOptions, WriteOptions


@with_table_options
def group(
    source: Input,
    on: Annotated[list[str], typer.Option(metavar="COLUMN", help="A column whose spellings are grouped.")],
    out: shared.Out,
    exact: Annotated[shared.Many, typer.Option(metavar="COLUMN", help="A column whose values must be equal.")] = None,
    threshold: shared.Threshold = 0.8,
    exhaustive: Exhaustive = False,
    only: Annotated[
        Literal["canonical", "corrections"] | None,
        typer.Option(help="Write only the canonical rows, or the table of corrections."),
    ] = None,
    decisions: shared.Decisions = None,
    key: shared.Key = None,
    weights: shared.Weights = None,
    min_similarity: shared.Minimums = None,
    numbers: shared.Numbers = None,
    kb: shared.Kb = None,
    domains: shared.Domains = None,
    delimiters: shared.Delimiters = None,
    case_counts: shared.CaseCounts = False,
    accents_count: shared.AccentsCount = False,
    *,
    reading: ReadOptions,
    notation: Notation,
    writing: WriteOptions,
) -> None:
    """Collapse the spellings in a table to the most frequent of each group."""
    settings = shared.settings(locals())
    with shown_progress() as progress:
        from matchwell.api.group import group

        summary = group(
            source,
            out,
            threshold=threshold,
            exhaustive=exhaustive,
            only=only,
            decisions=decisions,
            key=key,
            reading=reading,
            notation=notation,
            writing=writing,
            progress=progress,
            **settings,
        ).summary
    counts = "Rows: {rows:,}. Spellings: {spellings:,}. Groups: {groups:,}. Rows corrected: {corrected_rows:,}."
    print(counts.format(**summary), *shared.notes(summary), sep="\n")
