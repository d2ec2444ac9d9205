"""`matchwell match`."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

import typer

from matchwell.cli.progress import shown_progress
from matchwell.cli.table_options import with_table_options
from tabular.errors import InputError
from tabular.options import Format, Notation, ReadOptions, WriteOptions


@with_table_options
def match(
    source: Annotated[str, typer.Argument(metavar="INPUT", help="A table: a file or a database URL.")],
    kb: Annotated[str, typer.Option("--kb", metavar="KB", help="A YAML file, or a published knowledge base's name.")],
    out: Annotated[str, typer.Option(metavar="DIR", help="The folder, or database URL, for the results.")],
    key: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that identifies a row.")] = None,
    mapping: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="DOMAIN=COLUMN", help="Where a column's name is not its domain's."),
    ] = None,
    min_score: Annotated[float | None, typer.Option(metavar="N", help="Raise every rule's minimum to this.")] = None,
    clusters: Annotated[
        Literal["bounded", "chained", "overlapping"], typer.Option(help="How matching pairs become clusters.")
    ] = "bounded",
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Compare every pair of rows.")] = False,
    audit: Annotated[bool, typer.Option("--audit", help="Measure the share of passing pairs that were found.")] = False,
    format: Annotated[Format, typer.Option(help="The format of the result tables.")] = "csv",
    *,
    reading: ReadOptions,
    notation: Notation,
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
            mapping=parse_mapping(mapping or []),
            min_score=min_score,
            clusters=clusters,
            exhaustive=exhaustive,
            audit=audit,
            format=format,
            reading=reading,
            notation=notation,
            writing=writing,
            progress=progress,
        )
    print(*_describe(result.summary), sep="\n")


def parse_mapping(pairs: list[str]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for pair in pairs:
        domain, equals, column = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"--map takes DOMAIN=COLUMN, not '{pair}'.")
        if mapping.setdefault(domain, column) != column:
            raise InputError(f"The domain '{domain}' is mapped twice.")
    return mapping


def _describe(summary: dict[str, Any]) -> Iterator[str]:
    yield "Rows: {rows:,}. Matched: {matched:,}. Unmatched: {unmatched:,}. Clusters: {clusters:,}.".format(**summary)
    for name, count in summary["matches_per_rule"].items():
        yield f"  Matches by rule '{name}': {count:,}"
    for name, count in summary["unparsed_cells"].items():
        yield f"Cells of '{name}' that do not fit its type, and were compared as text: {count:,}"
    if summary["guarded_cells"]:
        yield f"Cells given a leading apostrophe, lest a spreadsheet run them (see --raw): {summary['guarded_cells']:,}"
    if audit := summary.get("audit"):
        yield "Audit of {sampled_rows:,} rows: found {found:,} of {passing:,} passing pairs ({share:.2%}).".format(
            **audit
        )
