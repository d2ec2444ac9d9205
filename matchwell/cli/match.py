"""`matchwell match`."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import typer

from matchwell.cli.common import (
    Exhaustive,
    Input,
    Kb,
    Key,
    Maps,
    MinScore,
    ResultFormat,
    guarded_note,
    parse_mapping,
    parse_pairs,
)
from matchwell.cli.progress import shown_progress
from matchwell.cli.table_options import with_table_options
from tabular.options import Notation, ReadOptions, WriteOptions

RERUNS, SURVIVORS, TWO_TABLES = "Reruns (these need --key)", "Survivors", "Two tables"
GOLDEN_RULES = "first-filled, most-frequent, longest, latest:DATE_COLUMN, preferred:SOURCE_COLUMN:A,B or survivor"


def _option(panel: str, metavar: str | None, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel)


@with_table_options
def match(
    source: Input,
    kb: Kb,
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder, or database URL, for the results.")],
    key: Key = None,
    mapping: Maps = None,
    min_score: MinScore = None,
    clusters: Annotated[
        Literal["bounded", "chained", "overlapping"] | None,
        typer.Option(help="How matching pairs become clusters: bounded, unless the knowledge base says."),
    ] = None,
    exhaustive: Exhaustive = False,
    audit: Annotated[bool, typer.Option("--audit", help="Measure the share of passing pairs that were found.")] = False,
    previous: Annotated[
        str | None, _option(RERUNS, "DIR", "An earlier run's results, whose entity ids carry on.")
    ] = None,
    decisions: Annotated[str | None, _option(RERUNS, "FILE", "A table of left, right and decision.")] = None,
    survivor: Annotated[
        Literal["most-complete", "pivot", "longest", "most-complete-and-longest"],
        _option(SURVIVORS, None, "Which row stands for its cluster."),
    ] = "most-complete",
    approved_only: Annotated[
        bool, _option(SURVIVORS, None, "Merge approved clusters only.", "--approved-only")
    ] = False,
    golden: Annotated[
        list[str] | None,
        _option(SURVIVORS, "COLUMN=RULE", f"Build golden records; * is every other column. Rules: {GOLDEN_RULES}."),
    ] = None,
    overrides: Annotated[str | None, _option(SURVIVORS, "FILE", "Golden values, as key, column and value.")] = None,
    against: Annotated[str | None, _option(TWO_TABLES, "OTHER_TABLE", "A second table to match.")] = None,
    against_key: Annotated[str | None, _option(TWO_TABLES, "COLUMN", "Its key, if not as --key.")] = None,
    against_map: Annotated[list[str] | None, _option(TWO_TABLES, "DOMAIN=COLUMN", "Its own mapping.")] = None,
    across_only: Annotated[bool, _option(TWO_TABLES, None, "Link no rows within a table.", "--across-only")] = False,
    pairing: Annotated[
        Literal["many-to-many", "many-to-one", "one-to-one"],
        _option(TWO_TABLES, None, "With '-to-one' the second table is a master, whose rows never merge."),
    ] = "many-to-many",
    format: ResultFormat = "csv",
    *,
    reading: ReadOptions,
    notation: Notation,
    against_reading: ReadOptions,
    against_notation: Notation,
    writing: WriteOptions,
) -> None:
    """Find the rows of a table that match, and write the matched, unmatched and surviving rows."""
    with shown_progress() as progress:
        from matchwell.api.match import match

        result = match(
            source,
            kb,
            out,
            key=key,
            mapping=parse_mapping(mapping),
            min_score=min_score,
            clusters=clusters,
            exhaustive=exhaustive,
            audit=audit,
            previous=previous,
            decisions=decisions,
            survivor=survivor,
            approved_only=approved_only,
            golden=parse_pairs(golden, "--golden takes COLUMN=RULE", "The column '{}' has two rules."),
            overrides=overrides,
            against=against,
            against_key=against_key,
            against_mapping=parse_mapping(against_map),
            against_reading=against_reading,
            against_notation=against_notation,
            across_only=across_only,
            pairing=pairing,
            format=format,
            reading=reading,
            notation=notation,
            writing=writing,
            progress=progress,
        )
    print(*_describe(result.summary), sep="\n")


def _describe(summary: dict[str, Any]) -> Iterator[str]:
    yield "Rows: {rows:,}. Matched: {matched:,}. Unmatched: {unmatched:,}. Clusters: {clusters:,}.".format(**summary)
    for name, count in summary["matches_per_rule"].items():
        yield f"  Matches by rule '{name}': {count:,}"
    for name, count in summary["unparsed_cells"].items():
        yield f"Cells of '{name}' that do not fit its type, and were compared as text: {count:,}"
    yield from guarded_note(summary)
    if decisions := summary.get("decisions"):
        yield "Decisions that hold: {holds:,}. Reopened by an edit: {reopened:,}. Row gone: {gone:,}.".format(
            **decisions
        )
    if audit := summary.get("audit"):
        yield "Audit of {sampled_rows:,} rows: found {found:,} of {passing:,} passing pairs ({share:.2%}).".format(
            **audit
        )
