"""`matchwell.group`."""

from dataclasses import dataclass
from typing import Any, Literal, Unpack

import polars as pl

from matching.engine.fuzzy import grouping as engine
from matching.engine.fuzzy.options import require_share
from matching.engine.fuzzy.spellings import find_spellings
from matching.engine.work import Progress, Work
from matchwell.api.comparison import Settings, comparison_for
from tabular.errors import InputError
from tabular.options import Notation, ReadOptions, WriteOptions
from tabular.output import check_output, write_output
from tabular.read import Source, read_table
from tabular.write import Target

_TABLES = {
    None: engine.Grouping.rows,
    "canonical": engine.Grouping.canonical_rows,
    "corrections": engine.Grouping.corrections,
}


@dataclass(frozen=True)
class GroupResult:
    rows: pl.DataFrame
    summary: dict[str, Any]
    grouping: engine.Grouping  # For the groups, their members and the corrections, or another threshold.


def group(
    source: Source,
    out: Target | None = None,
    *,
    threshold: float = 0.8,
    exhaustive: bool = False,
    only: Literal["canonical", "corrections"] | None = None,
    decisions: Source | None = None,
    key: str | None = None,
    reading: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    writing: WriteOptions = WriteOptions(),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
    **settings: Unpack[Settings],
) -> GroupResult:
    """Give each row of a table the canonical spelling of the columns it is compared `on`. With `out`, also write them.

    The table is a path, a database URL, or a Polars, pandas or Arrow table. Bad input raises `InputError`.
    """
    require_share("threshold", threshold)
    if only not in _TABLES:
        raise InputError(f"`only` is 'canonical' or 'corrections', not '{only}'.")
    if out is not None:
        check_output(out, writing, [(source, reading), decisions, settings.get("kb")])
    work = Work(progress, threads)
    work.part(0, 0.03, "Reading")
    table, lines = read_table(source, reading), None if decisions is None else read_table(decisions)
    comparison = comparison_for(table.columns, **settings)
    for each in comparison.columns:
        if each.reference_name != each.column:
            raise InputError(f"Grouping has no reference, so '{each.column}={each.reference_name}' is not a column.")
    spellings = find_spellings(table, comparison, exhaustive=exhaustive, notation=notation, work=work.part(0.03, 0.85))
    grouping = engine.group(spellings, threshold, lines, key=key, work=work.part(0.85, 0.95))
    work.part(0.95, 1, "Writing")
    rows, summary = _TABLES[only](grouping), grouping.summary()
    if out is not None:
        summary["guarded_cells"] = write_output(rows, out, writing)
    return GroupResult(rows, summary, grouping)
