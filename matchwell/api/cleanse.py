"""`matchwell.cleanse`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from matching.engine.cleansing import cleanse as engine
from matching.engine.work import Progress, Work
from matchwell.api.knowledge import Knowledge, load_knowledge
from tabular.options import Notation, ReadOptions, WriteOptions
from tabular.output import check_output, write_output
from tabular.read import Source, read_table
from tabular.write import Target


@dataclass(frozen=True)
class CleanseResult:
    rows: pl.DataFrame
    summary: dict[str, Any]


def cleanse(
    source: Source,
    kb: Knowledge,
    out: Target | None = None,
    *,
    mapping: Mapping[str, str] | None = None,
    reading: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    writing: WriteOptions = WriteOptions(),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
) -> CleanseResult:
    """Correct and check a table's values against a knowledge base's domains. With `out`, also write the rows there.

    The table is a path, a database URL, or a Polars, pandas or Arrow table. Bad input raises `InputError`.
    """
    document = load_knowledge(kb)
    if out is not None:
        check_output(out, writing, [(source, reading), kb])
    work = Work(progress, threads)
    work.part(0, 0.1, "Reading")
    table = read_table(source, reading)
    resolved = engine.cleansing_mapping(document, table.columns, mapping or {})
    cleansing = engine.cleanse(table, document, resolved, notation, work.part(0.1, 0.7))
    work.part(0.7, 1, "Writing")
    rows, summary = cleansing.rows()
    if out is not None:
        summary["guarded_cells"] = write_output(rows, out, writing)
    return CleanseResult(rows, summary)
