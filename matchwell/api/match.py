"""`matchwell.match`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from matching.engine.audit import audit as audit_run
from matching.engine.clusters import ClusterMode
from matching.engine.match import MatchOptions, match_table
from matching.engine.outputs import output_names, output_tables, summarise
from matching.engine.work import Progress, Work
from matchwell.api.knowledge import Knowledge, load_knowledge
from tabular.options import Format, Notation, ReadOptions, WriteOptions
from tabular.output import check_results, write_results
from tabular.read import Source, read_table
from tabular.write import Target


@dataclass(frozen=True)
class MatchResult:
    matched: pl.DataFrame
    unmatched: pl.DataFrame
    survivors: pl.DataFrame | None  # Overlapping clusters have none.
    summary: dict[str, Any]


def match(
    source: Source,
    kb: Knowledge,
    out: Target | None = None,
    *,
    key: str | None = None,
    mapping: Mapping[str, str] | None = None,
    min_score: float | None = None,
    clusters: ClusterMode = "bounded",
    exhaustive: bool = False,
    audit: bool = False,
    format: Format = "csv",
    reading: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    writing: WriteOptions = WriteOptions(),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
) -> MatchResult:
    """Find the rows of a table that match under a knowledge base's rules. With `out`, also write the results there.

    The table is a path, a database URL, or a Polars, pandas or Arrow table. Bad input raises `InputError`.
    """
    options = MatchOptions(key, mapping or {}, min_score or 0, clusters, exhaustive, notation)
    document = load_knowledge(kb)
    if out is not None:
        check_results(out, output_names(options), format, writing, [(source, reading), kb])
    work = Work(progress, threads)
    work.part(0, 0.05, "Reading")
    table = read_table(source, reading)
    matching = match_table(table, document, options, work=work.part(0.05, 0.4 if audit else 0.9))
    summary = summarise(table.height, matching.members, document) | {"unparsed_cells": matching.unparsed()}
    if audit:
        checked = audit_run(matching.fields, matching.links, work.part(0.4, 0.9))
        summary["audit"] = asdict(checked) | {"share": checked.share}
    members = matching.members
    del matching  # Its values are the larger part of the memory in use.
    work.part(0.9, 1, "Writing")
    tables = output_tables(table, members, document, options)
    if out is not None:
        summary["guarded_cells"] = write_results(tables, out, format, writing, summary=summary)
    return MatchResult(tables["matched"], tables["unmatched"], tables.get("survivors"), summary)
