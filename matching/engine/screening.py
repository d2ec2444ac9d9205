"""Sift millions of candidate pairs by their marks alone, leaving the few that are worth scoring."""

from typing import Any

import numpy as np

from matching.engine.rules import DATE_SLIP, EDITS, EXACT, NUMBER_SLIP, SOUND, WORDS, Elements
from matching.engine.scoring import SKETCH_ERROR, hopeful_margin
from tabular.kernels import Bits, Ints, Longs, inner, kernel


@kernel
def screen(marks: Bits, rule: Elements, rows: Ints, begins: Ints, ends: Ints, seen: Longs) -> tuple[Ints, Ints]:
    """Of the pairs of rows[i] with rows[begins[i]:ends[i]], those that may pass the rule and were not seen before.

    `seen` remembers recent pairs and is shared by all threads. A pair that it forgets is merely scored twice.
    """
    tile = np.empty((len(rule), len(rows)), np.uint64)
    for place, row in enumerate(rows):
        for position, element in enumerate(rule):
            tile[position, place] = marks[row, element.field]
    room = (ends - begins).sum()
    left, right = np.empty(room, np.int32), np.empty(room, np.int32)
    hopes = np.empty(len(rows), np.float32)
    count = _sift(tile, rule, rows, begins, ends, hopes, left, right)
    kept = 0
    for pair in range(count):
        a, b = min(left[pair], right[pair]), max(left[pair], right[pair])
        key, slot = np.int64(a) << 32 | b, (np.int64(a) * 40_503 + b) & (len(seen) - 1)
        left[kept], right[kept] = a, b
        kept += a != b and seen[slot] != key
        seen[slot] = key
    return left[:kept], right[:kept]


@inner
def _sift(tile: Bits, rule: Elements, rows: Ints, begins: Ints, ends: Ints, hopes: Any, left: Ints, right: Ints) -> int:
    count = 0
    for place in range(len(ends)):
        begin, size = begins[place], ends[place] - begins[place]
        if size <= 0:
            continue
        for other in range(size):
            hopes[other] = SKETCH_ERROR
        for position, element in enumerate(rule):
            mark, others, comparison = tile[position, place], tile[position, begin : begin + size], element.comparison
            # A constant comparison in each call lets the compiler build a vector loop for each.
            if comparison == WORDS or comparison == EDITS:  # noqa: SIM109
                _add_margins(element, WORDS, mark, others, hopes)
            elif comparison == DATE_SLIP or comparison == NUMBER_SLIP:  # noqa: SIM109
                _add_margins(element, DATE_SLIP, mark, others, hopes)
            elif comparison == EXACT or comparison == SOUND:  # noqa: SIM109
                _add_margins(element, EXACT, mark, others, hopes)
            else:
                _add_margins(element, comparison, mark, others, hopes)
        for other in range(size):
            if hopes[other] >= 0:
                left[count], right[count] = rows[place], rows[begin + other]
                count += 1
    return count


@inner
def _add_margins(element: Any, comparison: int, mark: np.uint64, others: Bits, hopes: Any) -> None:
    for other in range(len(others)):
        hopes[other] += hopeful_margin(element, comparison, mark, others[other])
