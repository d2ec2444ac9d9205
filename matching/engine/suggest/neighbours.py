"""The pairs that rules are learnt from: sampled rows, each with the rows most like it in the whole table."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from kb.standardise import Column
from matching.engine.compare.texts import pack
from matching.engine.search.grams import Entries, GramIndex, Probe, build_index, nearest, new_probe
from matching.engine.work import Work, slices
from tabular.kernels import Ints, kernel, wide

NEIGHBOURS = 48
VISITS = 8000


def neighbours(columns: Iterable[Column], rows: Ints, work: Work) -> tuple[Ints, Ints]:
    """Each of these rows beside each of its neighbours, judged by rare runs of letters in whichever column."""
    cells = [column.values().alias(str(place)) for place, column in enumerate(columns)]
    texts = pl.select(pl.concat_str(cells, separator=" ", ignore_nulls=True)).to_series()
    entries = Entries(pack(texts), np.arange(len(texts), dtype=np.int32)[:, None], np.zeros(len(texts), np.int64))
    index = build_index(entries)
    found = work.map(lambda part: _search(index, entries, rows[part], new_probe(index)), slices(len(rows), 1024))
    left, right = np.repeat(rows, NEIGHBOURS), np.concatenate([np.empty(0, np.int32), *map(np.ravel, found)])
    kept = (right >= 0) & (left != right)
    return left[kept], right[kept]


@kernel
def _search(index: GramIndex, entries: Entries, rows: Ints, probe: Probe) -> Ints:
    found = np.full((len(rows), NEIGHBOURS), -1, np.int32)
    for place, row in enumerate(rows):
        nearest(index, entries, wide(row), wide(VISITS), probe, found[place])
    return found
