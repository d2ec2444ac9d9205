"""The options that `lookup`, `index` and `group` share."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from matchwell.cli.common import guarded_note
from tabular.errors import InputError

if TYPE_CHECKING:
    from matchwell.api.comparison import Settings


def _option(flag: str, metavar: str | None, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Comparing", show_default=False)


Out = Annotated[str, typer.Option(metavar="FILE", help="The .csv, .xlsx or .parquet file, or database URL, to write.")]
Threshold = Annotated[float, typer.Option(metavar="N", help="The least similarity, from 0 to 1.")]
Decisions = Annotated[str | None, typer.Option(metavar="FILE", help="Reviewed corrections: left, right, decision.")]
Key = Annotated[str | None, typer.Option(metavar="COLUMN", help="Decisions name the input's rows by this column.")]

Many = list[str] | None
Weights = Annotated[Many, _option("--weight", "COLUMN=N", "By default, a column that tells rows apart weighs more.")]
Minimums = Annotated[Many, _option("--min-similarity", "COLUMN=N", "The least similarity of one column.")]
Numbers = Annotated[Many, _option("--numbers", "COLUMN=END", "Its leading, trailing or both numbers must agree.")]
Kb = Annotated[str | None, _option("--kb", "KB", "Apply the terms, synonyms and missing values of its domains.")]
Domains = Annotated[Many, _option("--domain", "COLUMN=DOMAIN", "Where a column's name is not its domain's.")]
Delimiters = Annotated[str | None, _option("--delimiters", "CHARS", "What separates words besides white space.")]
CaseCounts = Annotated[bool, _option("--case-counts", None, "Upper and lower case differ.")]
AccentsCount = Annotated[bool, _option("--accents-count", None, "Letters with and without accents differ.")]


def settings(given: dict[str, Any]) -> Settings:
    """From a command's parameters, which are named as the settings are."""
    return {
        "on": given["on"],
        "exact": given["exact"] or [],
        "weights": _by_column(given["weights"], "--weight", "N", float),
        "min_similarity": _by_column(given["min_similarity"], "--min-similarity", "N", float),
        "numbers": _by_column(given["numbers"], "--numbers", "END", _lower),
        "kb": given["kb"],
        "domains": _by_column(given["domains"], "--domain", "DOMAIN", str),
        "delimiters": given["delimiters"],
        "case_counts": given["case_counts"],
        "accents_count": given["accents_count"],
    }


def notes(summary: dict[str, Any]) -> Iterator[str]:
    if summary["unused_decisions"]:
        yield f"Decisions that name no row here, and were passed over: {summary['unused_decisions']:,}"
    yield from guarded_note(summary)


def _lower(text: str) -> Any:
    return text.lower()


def _by_column[Value](pairs: Many, flag: str, metavar: str, parse: Callable[[str], Value]) -> dict[str, Value]:
    found = {}
    for pair in pairs or []:
        column, _, value = (part.strip() for part in pair.rpartition("="))
        try:
            found[column] = parse(value)
        except ValueError:
            column = ""
        if not column:
            raise InputError(f"{flag} takes COLUMN={metavar}, not '{pair}'.")
    return found
