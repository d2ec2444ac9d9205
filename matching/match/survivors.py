"""What stands for a cluster. The choice belongs to the project, and needs no rerun."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import polars as pl

from matching.engine.options import MatchOptions
from matching.engine.results.survivors import (
    EVERY_COLUMN,
    GoldenRule,
    Survivorship,
    contenders,
    golden_origins,
    winners,
)
from matching.match.inputs import Inputs
from matching.models import Run
from matching.review.clusters import Review
from matching.review.ledger import ledger_at, typed_values
from matching.review.sheet import Sheet
from tabular.errors import InputError
from tabular.options import Notation
from tabular.values import as_text, parse_dates

MOST_OTHERS = 5


@dataclass(frozen=True)
class Value:
    column: str
    text: str
    origin: str  # The row that it came from, or blank if it was typed.
    typed: int | None  # The line that typed it.
    others: list[str]


@dataclass(frozen=True)
class Golden:
    survivor: str
    values: list[Value]


def survivorship(run: Run, review: Review) -> Survivorship:
    """The project's choice, less the rules and typed values for columns that this run's table lacks."""
    saved, columns = run.project.settings.get("survivors", {}), run.summary["columns"]
    golden = {
        column: GoldenRule(rule["rule"], rule["by"], tuple(rule["sources"]))
        for column, rule in saved.get("golden", {}).items()
        if column in (EVERY_COLUMN, *columns) and rule["by"] in (None, *columns)
    }
    typed = typed_values(ledger_at(run, review.revision).lines).filter(pl.col("column").is_in(columns))
    return Survivorship(saved.get("rule", "most-complete"), saved.get("approved_only", False), golden, typed)


def golden_record(run: Run, members: pl.DataFrame, choice: Survivorship) -> Golden:
    """One cluster's, as it will be once it is approved."""
    members, choice = members.sort("row"), replace(choice, approved_only=False)
    rows = members["row"].to_list()
    sheet = Sheet(run, rows)
    cells = pl.DataFrame([sheet.cells[row] for row in rows], dict.fromkeys(sheet.names, pl.String), orient="row")
    has_master = run.other_table_id and run.settings["against"]["pairing"] != "many-to-many"
    first_master = sum(row < run.table.row_count for row in rows) if has_master else None
    renumbered = members.with_columns(row=pl.int_range(pl.len()), pivot=rows.index(members["pivot"][0]))
    standing = contenders(cells, renumbered, choice, first_master)
    options = MatchOptions(run.key or None, run.settings.get("mapping", {}), notation=run.table.notation)
    try:
        origins = golden_origins(cells, standing, choice, run.document, options)
    except InputError:
        origins = golden_origins(
            cells, standing, choice, run.document, replace(options, notation=notation_for(run, choice))
        )
    assert choice.overrides is not None
    typed = {line["column"]: line for line in choice.overrides.filter(pl.col("row").is_in(rows)).to_dicts()}
    values = []
    for column, [place] in origins.items():
        line = typed.get(column)
        text = (line["value"] or "") if line else cells[column][int(place)]
        others = [
            other
            for other in cells[column].unique(maintain_order=True).head(MOST_OTHERS + 2)
            if other not in ("", text)
        ]
        origin = "" if line else sheet.label(rows[place])
        values.append(Value(column, text, origin, line["line"] if line else None, others[:MOST_OTHERS]))
    return Golden(sheet.label(rows[winners(standing)[0]]), values)


def notation_for(run: Run, choice: Survivorship) -> Notation:
    """The order of day and month in the whole date column, for clusters whose own few dates leave it open."""
    column = next((rule.by for rule in choice.golden.values() if rule.rule == "latest"), None)
    return _notation(run, run.folder, column) if column and not run.table.date_order else run.table.notation


@lru_cache(maxsize=16)
def _notation(run: Run, folder: Path, column: str) -> Notation:
    texts = as_text(Inputs(run).rows[column]).unique()
    parsed = parse_dates(texts, run.table.notation)
    day, month = parsed.dates.dt.day(), parsed.dates.dt.month()
    either_way = (day <= 12) & (day != month)
    if parsed.ambiguous:
        return run.table.notation
    fits = parse_dates(texts.filter(either_way), Notation("day-first")).dates.equals(parsed.dates.filter(either_way))
    return Notation("day-first" if fits else "month-first")
