"""Pairs of rows, as a table for people to read."""

import polars as pl

from matching.engine.keys import read_keys
from matching.engine.results.beside import beside
from matching.engine.results.decision_lines import ENDS


def side_by_side(pairs: pl.DataFrame, table: pl.DataFrame, key: str | None) -> pl.DataFrame:
    """Positions become keys, or else numbers from 1. Each column of the table follows twice, once for each row."""
    names = read_keys(table, key) if key else pl.int_range(1, table.height + 1, eager=True)
    columns = [column for column in table if not key or column.name != names.name]
    cells = pl.DataFrame([cells.gather(pairs[end]).alias(f"{cells.name} ({end})") for cells in columns for end in ENDS])
    return beside(pairs.with_columns(names.gather(pairs[end]).alias(end) for end in ENDS), cells)
