"""`matchwell.lookup` and `matchwell.lookup_index`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from matching.engine.fuzzy import lookup as engine
from matching.engine.fuzzy.index import Index, build_index
from matching.engine.fuzzy.options import Comparison, Cut, IndexMode
from matching.engine.fuzzy.review import review
from matching.engine.fuzzy.stored import Outcome, stored_index
from matching.engine.work import Progress, Work
from matchwell.api.comparison import Settings, comparison_for
from tabular.errors import InputError
from tabular.options import Notation, ReadOptions, WriteOptions
from tabular.output import check_output, write_output
from tabular.read import Source, read_second_table, read_table
from tabular.write import Target


@dataclass(frozen=True)
class LookupResult:
    rows: pl.DataFrame
    summary: dict[str, Any]
    lookup: engine.Lookup  # For another threshold, a histogram, or examples near the cut.


@dataclass(frozen=True)
class LookupIndex:
    index: Index
    outcome: Outcome | None  # What became of the file, where there is one.

    def find(self, value: str | Mapping[str, object], top: int = 1, threshold: float = 0.75) -> pl.DataFrame:
        """The rows that `lookup` would give for one value, or for a mapping from columns to values."""
        return engine.find(self.index, value, Cut(threshold, top))


def lookup(
    source: Source,
    reference: Source,
    out: Target | None = None,
    *,
    top: int = 1,
    threshold: float = 0.75,
    exhaustive: bool = False,
    keep: Sequence[str] | None = None,
    only: Sequence[engine.Kind] | engine.Kind = (),
    similar_from: float = 0.85,
    confident_above: float = 0.5,
    match_share: float | None = None,
    index: str | os.PathLike[str] | None = None,
    index_mode: IndexMode | None = None,
    decisions: Source | None = None,
    key: str | None = None,
    reference_key: str | None = None,
    reading: ReadOptions = ReadOptions(),
    reference_reading: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    writing: WriteOptions = WriteOptions(),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
    **settings: Unpack[Settings],
) -> LookupResult:
    """Give each row of a table its best rows of a reference, compared `on` some columns. With `out`, also write them.

    A table is a path, a database URL, or a Polars, pandas or Arrow table. Bad input raises `InputError`.
    """
    cut = Cut(threshold, top, similar_from, confident_above, None if keep is None else _several(keep))
    kinds = engine.require_kinds(_several(only))
    if out is not None:
        check_output(out, writing, [(source, reading), (reference, reference_reading), decisions, settings.get("kb")])
        if index is not None and Path(index).resolve() == Path(out).resolve():
            raise InputError(f"'{out}' is given as both the output and the index.")
    work = Work(progress, threads)
    work.part(0, 0.05, "Reading")
    table, known = read_table(source, reading), read_second_table(reference, reference_reading, "reference")
    lines = None if decisions is None else read_table(decisions)
    comparison = comparison_for(table.columns, **settings).in_input(table.columns)
    engine.kept_columns(cut, known)
    opened = _open(known, comparison, index, index_mode, notation, work.part(0.05, 0.25))
    search = work.part(0.25, 0.95)
    result = engine.lookup(
        table, opened.index, cut, exhaustive=exhaustive, match_share=match_share, notation=notation, work=search
    )
    if lines is not None:
        result = review(
            result, opened.index, lines, key=key, reference_key=reference_key, exhaustive=exhaustive, notation=notation
        )
    work.part(0.95, 1, "Writing")
    rows, summary = result.rows(*kinds), result.summary() | {"index": opened.outcome}
    if out is not None:
        summary["guarded_cells"] = write_output(rows, out, writing)
    return LookupResult(rows, summary, result)


def lookup_index(
    reference: Source,
    index: str | os.PathLike[str] | None = None,
    *,
    index_mode: IndexMode | None = None,
    reading: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
    **settings: Unpack[Settings],
) -> LookupIndex:
    """A reference made ready to `find` single values in. With `index`, it is opened from that file or stored there."""
    table = read_table(reference, reading)
    return _open(table, comparison_for(table.columns, **settings), index, index_mode, notation, Work(progress, threads))


def _open(
    table: pl.DataFrame,
    comparison: Comparison,
    path: str | os.PathLike[str] | None,
    mode: IndexMode | None,
    notation: Notation,
    work: Work,
) -> LookupIndex:
    if path is not None:
        return LookupIndex(*stored_index(path, table, comparison, mode or "keep-current", notation, work))
    if mode is not None:
        raise InputError(f"The index mode '{mode}' needs a file for the index (--index).")
    return LookupIndex(build_index(table, comparison, notation, work), None)


def _several(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
