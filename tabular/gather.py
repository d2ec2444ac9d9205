"""Taking rows by position."""

import numpy as np
import polars as pl

from tabular.kernels import Ints


def rows_at(table: pl.DataFrame, positions: pl.Series | Ints) -> pl.DataFrame:
    """As `table[positions]`. A file is read in pieces, and Polars gathers from one piece ten times faster."""
    positions = np.asarray(positions)
    if table.n_chunks() == 1 or len(positions) < table.height // 16:
        return table[positions]
    is_wanted = np.zeros(table.height, np.bool_)
    is_wanted[positions] = True
    places = (np.cumsum(is_wanted, dtype=np.int32) - 1)[positions]
    return table.filter(is_wanted).rechunk()[places]
