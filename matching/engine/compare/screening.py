"""Sift millions of candidate pairs by their marks alone, leaving the few that are worth scoring."""

from typing import Any

import numpy as np

from matching.engine.compare.comparers import Values, rarity_of
from matching.engine.compare.rarity import Shares
from matching.engine.compare.rules import DATE_SLIP, EDITS, EXACT, NUMBER_SLIP, SOUND, WORDS, Elements
from matching.engine.compare.scoring import SKETCH_ERROR, hopeful_margin, terms_of
from tabular.kernels import Bits, Ints, Longs, inlined, inner, kernel, prefetch, wide

LANES = 8  # Pairs that the processor takes at once. Rounding a stretch up to whole steps is faster than finishing it.
AHEAD = 24  # Rows whose marks are on their way from memory.
BATCH = 4096  # Pairs whose hopes stay in the nearest cache.


@kernel
def screen(values: Values, rule: Elements, rows: Ints, begins: Ints, ends: Ints, seen: Longs) -> tuple[Ints, Ints]:
    """Of the pairs of rows[i] with rows[begins[i]:ends[i]], those that may pass the rule and were not seen before.

    `seen` remembers recent pairs and is shared by all threads. A pair that it forgets is merely scored twice.
    """
    marks = values.marks
    tile = np.empty((len(rule), len(rows) + LANES), np.uint64)
    fields = rule["field"].astype(np.uint64)
    for place in range(len(rows)):
        row, later = np.uint64(rows[place]), wide(rows[min(place + AHEAD, len(rows) - 1)])
        prefetch(marks, later * marks.shape[1])
        prefetch(marks, (later + 1) * marks.shape[1] - 1)
        for position in range(len(fields)):
            tile[position, place] = marks[row, fields[position]]
    # A pair is no rarer than its first row, so that row's rarity bounds its whole stretch.
    rarities = np.ones((len(rule), len(ends) if values.rarity.shape[1] else 0), np.float32)
    for place in range(rarities.shape[1]):
        for position in range(len(rule)):
            rarities[position, place] = rarity_of(values, rule[position], wide(rows[place]), wide(rows[place]))
    hopes = np.empty(BATCH + len(rows) + LANES, np.float32)
    pairs = np.empty(len(hopes), np.int64)
    count = first = 0
    while first < len(ends):
        last, size = first, 0
        while last < len(ends) and size < BATCH:
            last, size = last + 1, size + _whole_steps(ends[last] - begins[last])
        if count + size > len(pairs):
            pairs = np.concatenate((pairs, pairs))
        hopes[:size] = SKETCH_ERROR
        _add_hopes(tile, rarities, rule, first, begins[first:last], ends[first:last], hopes)
        count = _keep_hopeful(rows, first, begins[first:last], ends[first:last], hopes, pairs, count)
        first = last

    kept = 0
    for pair in pairs[:count]:
        slot = (pair * 0x2545F4914F6CDD1D >> 32) & (len(seen) - 1)
        pairs[kept] = pair
        kept += pair >> 32 != pair & 0xFFFFFFFF and seen[slot] != pair
        seen[slot] = pair
    return (pairs[:kept] >> 32).astype(np.int32), pairs[:kept].astype(np.int32)


@inner
def _add_hopes(tile: Bits, rarities: Shares, rule: Elements, first: int, begins: Ints, ends: Ints, hopes: Any) -> None:
    for position in range(len(rule)):
        element = rule[position]
        stretches = tile[position], rarities[position], first, begins, ends
        comparison, is_scaled = element.comparison, element.is_scaled
        # Constants in each call let the compiler build a vector loop for each.
        if comparison == WORDS and is_scaled:
            _add_margins(element, WORDS, True, stretches, hopes)
        elif comparison == WORDS:
            _add_margins(element, WORDS, False, stretches, hopes)
        elif comparison == EDITS:
            _add_margins(element, EDITS, True, stretches, hopes)
        elif comparison in (DATE_SLIP, NUMBER_SLIP) and not is_scaled:
            _add_margins(element, DATE_SLIP, False, stretches, hopes)
        elif comparison in (EXACT, SOUND) and not is_scaled:
            _add_margins(element, EXACT, False, stretches, hopes)
        else:
            _add_margins(element, comparison, is_scaled, stretches, hopes)


@inlined
def _add_margins(element: Any, comparison: int, is_scaled: bool, stretches: Any, hopes: Any) -> None:
    marks, rarity, first, begins, ends = stretches
    at, terms, ceilings = np.uint64(0), terms_of(element, 1.0), element.ceilings
    for place in range(len(ends)):
        if is_scaled and element.rarity:
            terms = terms_of(element, np.float64(rarity[first + place]))
        mark, begin = marks[first + place], np.uint64(begins[place])
        size = np.uint64(_whole_steps(ends[place] - begins[place]))
        for other in range(size):
            hopes[at + other] += hopeful_margin(terms, comparison, ceilings, is_scaled, mark, marks[begin + other])
        at += size


@inner
def _keep_hopeful(rows: Ints, first: int, begins: Ints, ends: Ints, hopes: Any, pairs: Longs, count: int) -> int:
    at = 0
    for place in range(len(ends)):
        size, hopeful = ends[place] - begins[place], 0
        for other in range(_whole_steps(size)):
            hopeful += hopes[np.uint64(at + other)] >= 0
        for other in range(size if hopeful else 0):
            a, b = wide(rows[first + place]), wide(rows[begins[place] + other])
            pairs[count] = min(a, b) << 32 | max(a, b)
            count += hopes[at + other] >= 0
        at += _whole_steps(size)
    return count


@inlined
def _whole_steps(size: int) -> int:
    return (max(size, 0) + LANES - 1) // LANES * LANES
