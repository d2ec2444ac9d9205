"""A run's own copy of its rows, from which a page reads any few at once. Parquet would decode a group for each."""

import io
import json
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from tabular.values import as_text

MOST_WORDS = 8
ROWS_AT_ONCE = 1 << 14


def save_rows(table: pl.DataFrame, folder: Path) -> None:
    texts = pl.DataFrame([as_text(column).alias(str(place)) for place, column in enumerate(table)])
    starts = [np.zeros(1, np.int64)]
    with (folder / "rows.ndjson").open("wb") as file:
        for part in texts.iter_slices(ROWS_AT_ONCE):
            part.write_ndjson(lines := io.BytesIO())
            starts.append(file.tell() + 1 + np.flatnonzero(np.frombuffer(lines.getbuffer(), np.uint8) == ord("\n")))
            file.write(lines.getbuffer())
    np.save(folder / "row-starts.npy", np.concatenate(starts))
    joined = texts.lazy().select(text=pl.concat_str(pl.all(), separator="\t", ignore_nulls=True))
    searched = joined.select(pl.col("text").map_batches(_folded, pl.String, is_elementwise=True))
    searched.sink_parquet(folder / "search.parquet", compression="lz4", statistics=False)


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
    words = _folded(pl.Series([query])).item().split()[:MOST_WORDS]
    holds = [pl.col("text").str.contains(word, literal=True) for word in words]
    found = pl.scan_parquet(folder / "search.parquet", glob=False).select(
        pl.all_horizontal(pl.col("text").is_not_null(), *holds)
    )
    return found.collect().to_series().arg_true().cast(pl.Int32)


def _folded(texts: pl.Series) -> pl.Series:
    """Only a text that is not plain ASCII can have accents, which are slow to take off."""
    places = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    folded = texts[places].str.normalize("NFKD").str.to_lowercase().str.replace_all("[\u0300-\u036f]", "")
    return texts.str.to_lowercase().scatter(places, folded)
