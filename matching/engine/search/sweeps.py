"""Candidate pairs in bulk: a list of rows, each to be compared with a stretch of that list."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from matching.engine.work import slices
from tabular.kernels import Flags, Ints, Longs

PAIRS_PER_CHUNK = 1 << 19
ROWS_PER_CHUNK = 1 << 14  # Their marks stay in the processor's cache.
SIDE = 512


class Sweep(NamedTuple):
    """rows[i] meets rows[begins[i]:ends[i]], for each i that has a begin."""

    rows: Ints
    begins: Ints
    ends: Ints


def onwards(rows: Ints, ends: Ints) -> Iterator[Sweep]:
    """Each row with those after it, up to its end, in chunks."""
    begins = np.arange(1, len(rows) + 1, dtype=np.int32)
    pairs = np.cumsum(ends - begins, dtype=np.int64)
    start = 0
    while start < len(rows):
        stop = min(int(np.searchsorted(pairs, pairs[start] + PAIRS_PER_CHUNK)) + 1, start + ROWS_PER_CHUNK, len(rows))
        yield Sweep(rows[start : ends[start:stop].max()], begins[start:stop] - start, ends[start:stop] - start)
        start = stop


def across(some: Ints, others: Ints) -> Iterator[Sweep]:
    """Each of some rows with each of the others, in chunks."""
    for part in slices(len(some), SIDE):
        left = some[part]
        for other_part in slices(len(others), min(PAIRS_PER_CHUNK // len(left), ROWS_PER_CHUNK)):
            rows = np.concatenate([left, others[other_part]])
            yield Sweep(rows, np.full(len(left), len(left), np.int32), np.full(len(left), len(rows), np.int32))


def all_pairs(rows: Ints) -> Iterator[Sweep]:
    for part in slices(len(rows), SIDE):
        yield from onwards(rows[part], np.full(len(rows[part]), len(rows[part]), np.int32))
        yield from across(rows[part], rows[part.stop :])


def largest_affordable(sizes: Longs, pairs: int) -> int:
    """The largest size such that all pairs within all groups up to that size are no more than these."""
    size, count = np.unique(sizes, return_counts=True)
    return int(size[np.cumsum(count * size * (size - 1) // 2) <= pairs].max(initial=1))


def touching(sweep: Sweep, focus: Flags) -> Sweep:
    """Without the stretches that hold no pair with a row in the focus."""
    inside = focus[sweep.rows]
    before = np.concatenate([[0], np.cumsum(inside)])
    wanted = inside[: len(sweep.ends)] | (before[sweep.ends] > before[sweep.begins])
    return sweep._replace(ends=np.where(wanted, sweep.ends, sweep.begins))
