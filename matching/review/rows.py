"""A run's own copy of its rows, from which a page reads any few at once. Parquet would decode a group for each."""

import io
import json
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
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
    words = "".join(map(_plain, query)).split()[:MOST_WORDS]
    holds = [pl.col("text").str.contains(word, literal=True) for word in words]
    found = pl.scan_parquet(folder / "search.parquet", glob=False).select(
        pl.all_horizontal(pl.col("text").is_not_null(), *holds)
    )
    return found.collect().to_series().arg_true().cast(pl.Int32)


def _folded(texts: pl.Series) -> pl.Series:
    """Replacing letter by letter is five times as fast as normalising whole texts, and ASCII needs neither."""
    places = (texts.str.len_bytes() != texts.str.len_chars()).arg_true()
    lowered = texts.clone().scatter(places, None).str.to_lowercase()
    return lowered.scatter(places, texts[places].str.replace_many(_plain_forms())) if len(places) else lowered


@cache
def _plain_forms() -> dict[str, str]:
    return {letter: plain for letter in map(chr, range(0x10000)) if (plain := _plain(letter)) != letter}


def _plain(letter: str) -> str:
    if letter >= "\U00010000" or "가" <= letter <= "힣":  # Korean syllables would fall into their parts.
        return letter
    return "".join(
        part for part in unicodedata.normalize("NFKD", letter).casefold() if not "\u0300" <= part <= "\u036f"
    )
