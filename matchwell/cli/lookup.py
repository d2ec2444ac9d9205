"""`matchwell lookup` and `matchwell index`."""

from typing import Annotated, Any, Literal

import typer

from matchwell.cli import comparison as shared
from matchwell.cli.common import (
    Exhaustive,
    Input,
)
from matchwell.cli.progress import shown_progress
from matchwell.cli.table_options import with_table_options
from tabular.options import Notation, ReadOptions, WriteOptions

PAIR = "COLUMN[=REFERENCE_COLUMN]"
Reference = Annotated[str, typer.Argument(metavar="REFERENCE", help="The table to look in: a file or a database URL.")]
On = Annotated[list[str], typer.Option(metavar=PAIR, help="A column whose values may differ.")]
Exact = Annotated[shared.Many, typer.Option(metavar=PAIR, help="A column whose values must be equal.")]
IndexMode = Annotated[
    Literal["keep-current", "store", "reuse"] | None,
    typer.Option(help="Rebuild the index when it is out of date (the default), always, or never."),
]
OUTCOMES = {
    "stored": "The index was built and stored.",
    "reused": "The stored index is current.",
    "rebuilt": "The stored index did not fit this reference and these settings, and was rebuilt.",
}


@with_table_options
def lookup(
    source: Input,
    reference: Reference,
    on: On,
    out: shared.Out,
    exact: Exact = None,
    top: Annotated[int, typer.Option(metavar="N", help="The most matches for each row.")] = 1,
    threshold: shared.Threshold = 0.75,
    exhaustive: Exhaustive = False,
    keep: Annotated[shared.Many, typer.Option(metavar="COLUMN", help="Copy only these of the reference.")] = None,
    only: Annotated[
        shared.Many, typer.Option(metavar="KIND", help="Write only perfect, similar, likely or none.")
    ] = None,
    similar_from: Annotated[float, typer.Option(metavar="N", help="The least similarity of a similar match.")] = 0.85,
    confident_above: Annotated[float, typer.Option(metavar="N", help="A similar match has more confidence.")] = 0.5,
    match_share: Annotated[
        float | None,
        typer.Option(metavar="N", help="The share of unequal rows that have a match; estimated if not given."),
    ] = None,
    index: Annotated[str | None, typer.Option(metavar="FILE", help="Keep the reference's index here.")] = None,
    index_mode: IndexMode = None,
    decisions: shared.Decisions = None,
    key: shared.Key = None,
    reference_key: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Decisions name the reference's rows by this column.")
    ] = None,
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
    reference_reading: ReadOptions,
    notation: Notation,
    writing: WriteOptions,
) -> None:
    """Give each row of a table its most similar rows of a reference table."""
    settings = shared.settings(locals())
    kinds: Any = only or []
    with shown_progress() as progress:
        from matchwell.api.lookup import lookup

        summary = lookup(
            source,
            reference,
            out,
            top=top,
            threshold=threshold,
            exhaustive=exhaustive,
            keep=keep or None,
            only=kinds,
            similar_from=similar_from,
            confident_above=confident_above,
            match_share=match_share,
            index=index,
            index_mode=index_mode,
            decisions=decisions,
            key=key,
            reference_key=reference_key,
            reading=reading,
            reference_reading=reference_reading,
            notation=notation,
            writing=writing,
            progress=progress,
            **settings,
        ).summary
    counts = "Rows: {rows:,}. Perfect: {perfect:,}. Similar: {similar:,}. Likely: {likely:,}. None: {none:,}."
    outcome = [OUTCOMES[summary["index"]]] if summary["index"] else []
    print(counts.format(**summary), *outcome, *shared.notes(summary), sep="\n")


@with_table_options
def index(
    reference: Reference,
    on: Annotated[list[str], typer.Option(metavar="COLUMN", help="A column whose values may differ.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="The index file.")],
    exact: Annotated[shared.Many, typer.Option(metavar="COLUMN", help="A column whose values must be equal.")] = None,
    index_mode: IndexMode = None,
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
) -> None:
    """Store a reference table's index for later lookups, or bring it up to date."""
    settings = shared.settings(locals())
    with shown_progress() as progress:
        from matchwell.api.lookup import lookup_index

        opened = lookup_index(
            reference, out, index_mode=index_mode, reading=reading, notation=notation, progress=progress, **settings
        )
    print(f"Rows: {len(opened.index.table):,}.", OUTCOMES[str(opened.outcome)])
