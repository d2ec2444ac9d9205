"""Number the distinct values of a column, so that each is worked on once."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tabular.kernels import Bits, Bytes, Flags, Ints, Longs, kernel, prefetch


def distinct(values: pl.Series) -> tuple[Ints, pl.Series]:
    """Each cell's code, and the value that each code stands for, in order of first appearance."""
    # Several times faster than a categorical cast. Two of ten million values share a hash once in 400,000 tables.
    codes, firsts = number(values.hash().to_numpy(writable=True))
    return codes, values.gather(firsts)


def distinct_rows(columns: Sequence[Ints | Flags]) -> tuple[Ints, Ints]:
    """Each row's code, equal for rows that are equal in all these columns, and the first row of each code."""
    frame = pl.DataFrame({str(position): column for position, column in enumerate(columns)})
    return number(frame.hash_rows().to_numpy(writable=True))


@kernel
def number(hashes: Bits) -> tuple[Ints, Ints]:
    size = 16
    while size < 2 * len(hashes):
        size *= 2
    slots = np.full(size, -1, np.int32)
    codes = np.empty(len(hashes), np.int32)
    firsts = np.empty(len(hashes), np.int32)
    count = 0
    for row, value in enumerate(hashes):
        prefetch(slots, np.int64(hashes[min(row + 16, len(hashes) - 1)] >> np.uint64(20)) & (size - 1))
        slot = np.int64(value >> np.uint64(20)) & (size - 1)
        while slots[slot] >= 0 and hashes[firsts[slots[slot]]] != value:
            slot = (slot + 1) & (size - 1)
        if slots[slot] < 0:
            slots[slot], firsts[count] = count, row
            count += 1
        codes[row] = slots[slot]
    return codes, firsts[:count].copy()


def utf8(texts: pl.Series) -> tuple[Bytes, Longs]:
    """Texts without nulls, end to end, and where each one starts and the last one ends."""
    starts = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(texts.str.len_bytes().to_numpy(), out=starts[1:])
    return np.frombuffer(texts.str.join("").cast(pl.Binary).item(), np.uint8), starts
