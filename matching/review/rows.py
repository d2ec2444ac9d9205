"""A run's own copy of its rows, from which a page reads any few at once. Parquet would decode a group for each."""

import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from tabular.values import as_text

MOST_WORDS = 8


def save_rows(table: pl.DataFrame, folder: Path) -> None:
    texts = pl.DataFrame([as_text(column).alias(str(place)) for place, column in enumerate(table)]).lazy()
    texts.sink_ndjson(folder / "rows.ndjson")
    content = np.fromfile(folder / "rows.ndjson", np.uint8)
    np.save(folder / "row-starts.npy", np.append(0, np.flatnonzero(content == ord("\n")) + 1))
    searched = _folded(pl.concat_str(pl.all(), separator="\t", ignore_nulls=True))
    texts.select(text=searched).sink_parquet(folder / "search.parquet", compression="lz4", statistics=False)


def read_rows(folder: Path, rows: Iterable[int]) -> dict[int, list[str]]:
    """Each row's cells as text; a blank is empty."""
    starts = np.load(folder / "row-starts.npy", mmap_mode="r")
    cells = {}
    with (folder / "rows.ndjson").open("rb") as file:
        for row in rows:
            file.seek(starts[row])
            cells[row] = [cell or "" for cell in json.loads(file.readline()).values()]
    return cells


@lru_cache(maxsize=16)
def search_rows(folder: Path, query: str) -> pl.Series:
    """The rows that hold every word of the query, in any column, whatever the case and accents."""
    words = pl.select(_folded(pl.lit(query))).item().split()[:MOST_WORDS]
    holds = [pl.col("text").str.contains(word, literal=True) for word in words]
    found = pl.scan_parquet(folder / "search.parquet", glob=False).select(
        pl.all_horizontal(pl.col("text").is_not_null(), *holds)
    )
    return found.collect().to_series().arg_true().cast(pl.Int32)


def _folded(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKD").str.to_lowercase().str.replace_all("[\u0300-\u036f]", "")
