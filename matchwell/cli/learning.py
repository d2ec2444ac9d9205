"""`matchwell improve` and `matchwell evaluate`."""

from typing import Annotated, Literal

import typer

from matchwell.cli.common import (
    Input,
    Kb,
    Key,
    Maps,
    MinScore,
    ResultFormat,
    parse_mapping,
)
from matchwell.cli.progress import shown_progress
from matchwell.cli.table_options import with_table_options
from tabular.options import Notation, ReadOptions, WriteOptions

SHOWN_ERRORS = 5


@with_table_options
def improve(
    source: Input,
    kb: Kb,
    key: Annotated[str, typer.Option(metavar="COLUMN", help="The column that identifies a row.")],
    out: Annotated[str | None, typer.Option(metavar="KB.yaml", help="The new knowledge base file.")] = None,
    decisions: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A table of left, right and decision.")
    ] = None,
    questions: Annotated[str | None, typer.Option(metavar="FILE", help="Takes the pairs most worth deciding.")] = None,
    ask: Annotated[int, typer.Option(metavar="N", help="How many such pairs.")] = 10,
    mapping: Maps = None,
    *,
    reading: ReadOptions,
    notation: Notation,
    writing: WriteOptions,
) -> None:
    """Fit a new rule to decided pairs, and ask about those that would teach most."""
    with shown_progress() as progress:
        from matchwell.api.improve import improve

        found = improve(
            source,
            kb,
            out,
            key=key,
            decisions=decisions,
            questions=questions,
            ask=ask,
            mapping=parse_mapping(mapping),
            reading=reading,
            notation=notation,
            writing=writing,
            progress=progress,
        )
    print(*found.reasons, sep="\n")
    print(f"Decided pairs: {len(found.decided):,}.")
    if len(found.decided):
        print(
            "The old rules get {before:,} right. The new get {after:,}, each when fitted without it.".format(
                **found.right
            )
        )
        for pair in found.decided.filter(found.decided["after"] != found.decided["same"]).head(SHOWN_ERRORS).rows():
            print(f"  Wrong: {pair[0]} and {pair[1]}, which are {'the same' if pair[2] else 'different'}")
    if questions:
        print(f"Pairs to decide: {len(found.questions):,}. Type same or different, and pass the file as --decisions.")


@with_table_options
def evaluate(
    source: Input,
    kb: Kb,
    truth: Annotated[str, typer.Option(metavar="COLUMN", help="The column that names each row's entity.")],
    out: Annotated[str | None, typer.Option(metavar="DIR", help="Takes the curve and the worst errors.")] = None,
    key: Key = None,
    mapping: Maps = None,
    min_score: MinScore = None,
    clusters: Annotated[Literal["bounded", "chained"] | None, typer.Option(help="As for match.")] = None,
    format: ResultFormat = "csv",
    *,
    reading: ReadOptions,
    notation: Notation,
    writing: WriteOptions,
) -> None:
    """Measure a knowledge base's precision, recall and F1 against a column of known entities."""
    with shown_progress() as progress:
        from matchwell.api.evaluate import evaluate

        found = evaluate(
            source,
            kb,
            out,
            truth=truth,
            key=key,
            mapping=parse_mapping(mapping),
            min_score=min_score,
            clusters=clusters,
            format=format,
            reading=reading,
            notation=notation,
            writing=writing,
            progress=progress,
        )
    print("Precision: {precision:.4f}. Recall: {recall:.4f}. F1: {f1:.4f}.".format(**found.summary))
    print("Pairs found: {found:,}. Real: {real:,}. Both: {right:,}.".format(**found.summary))
    if unknown := found.summary["rows_without_entity"]:
        print(f"Rows with no entity, which are not counted: {unknown:,}")
    print("\nMinimum  Precision  Recall      F1")
    for point in found.curve.iter_rows(named=True):
        own = "  (the rules' own)" * (point["minimum"] == found.summary["minimum"])
        print("{minimum:7g}  {precision:9.4f}  {recall:6.4f}  {f1:6.4f}".format(**point) + own)
    for title, errors in {"wrong": found.wrong_matches, "missed": found.missed_matches}.items():
        if len(errors):
            print(f"\nThe worst {title} matches, by {key or 'row number'}:")
        for left, right, score, *_ in errors.head(SHOWN_ERRORS).rows():
            print(f"  {left} and {right} score {score:.2f}")
