"""Sift millions of candidate pairs by their marks alone, leaving the few that are worth scoring.

A pair's hope starts at the most that its elements could add, and each element takes away what it cannot. The few
elements that end most hopes run on all pairs in a vector loop. The rest run only on the pairs that are left.
"""

from typing import Any, NamedTuple

import numpy as np

from matching.engine.compare.comparers import Values, rarity_of
from matching.engine.compare.rarity import Shares
from matching.engine.compare.rules import DATE_SLIP, EDITS, EXACT, NUMBER_SLIP, SOUND, WORDS, Elements
from matching.engine.compare.scoring import SKETCH_ERROR, hopeful_margin, terms_of
from tabular.kernels import Bits, Ints, Longs, inlined, inner, kernel, prefetch, wide

LANES = 8  # Pairs that the processor takes at once. Rounding a stretch up to whole steps is faster than finishing it.
AHEAD = 24  # Rows whose marks are on their way from memory.
BATCH = 4096  # Pairs whose hopes stay in the nearest cache.
SAMPLED = 96  # Pairs that show which elements end most hopes.
FEW_LEFT = 0.12  # Below this share, taking pairs one by one costs less than another vector loop.


class Tile(NamedTuple):
    """What the elements need of a sweep's rows, side by side. Each array is [element, place]."""

    marks: Bits
    rarities: Shares  # A pair is no rarer than its first row, so that row's rarity bounds its whole stretch.


@kernel
def screen(values: Values, rule: Elements, rows: Ints, begins: Ints, ends: Ints, seen: Longs) -> tuple[Ints, Ints]:
    """Of the pairs of rows[i] with rows[begins[i]:ends[i]], those that may pass the rule and were not seen before.

    `seen` remembers recent pairs and is shared by all threads. A pair that it forgets is merely scored twice.
    """
    tile = Tile(
        np.empty((len(rule), len(rows) + LANES), np.uint64),
        np.empty((len(rule), len(ends) if values.rarity.shape[1] else 0), np.float32),
    )
    _fill(tile, values, rule, rows)
    order, in_bulk, hope = _plan(tile, rule, begins, ends)
    hopes = np.empty(BATCH + len(rows) + LANES, np.float32)
    pairs = np.empty(len(hopes), np.int64)
    count = first = 0
    while first < len(ends):
        last, size = first, 0
        while last < len(ends) and size < BATCH:
            last, size = last + 1, size + _whole_steps(ends[last] - begins[last])
        if count + size > len(pairs):
            pairs = np.concatenate((pairs, pairs))
        hopes[:size] = hope
        stretches = wide(first), begins[first:last], ends[first:last]
        _lower_hopes(tile, rule, order[:in_bulk], stretches, hopes)
        count += _keep_hopeful(tile, rule, order[in_bulk:], stretches, hopes, pairs[count:])
        first = last

    for at in range(count):
        a, b = wide(rows[pairs[at] >> 32]), wide(rows[pairs[at] & 0xFFFFFFFF])
        pairs[at] = min(a, b) << 32 | max(a, b)
    kept = 0
    for at in range(count):
        prefetch(seen, _slot(pairs[min(at + AHEAD, count - 1)], seen))
        pair = pairs[kept] = pairs[at]
        kept += pair >> 32 != pair & 0xFFFFFFFF and seen[_slot(pair, seen)] != pair
        seen[_slot(pair, seen)] = pair
    return (pairs[:kept] >> 32).astype(np.int32), pairs[:kept].astype(np.int32)


@inner
def _fill(tile: Tile, values: Values, rule: Elements, rows: Ints) -> None:
    marks = values.marks
    for place in range(len(rows)):
        row, later = np.uint64(rows[place]), wide(rows[min(place + AHEAD, len(rows) - 1)])
        prefetch(marks, later * marks.shape[1])
        prefetch(marks, (later + 1) * marks.shape[1] - 1)
        for position in range(len(rule)):
            tile.marks[position, place] = marks[row, np.uint32(rule[position].field)]
    for place in range(tile.rarities.shape[1]):
        for position in range(len(rule)):
            tile.rarities[position, place] = rarity_of(values, rule[position], wide(rows[place]), wide(rows[place]))


@kernel
def _plan(tile: Tile, rule: Elements, begins: Ints, ends: Ints) -> tuple[Longs, int, float]:
    """The elements, those that take most away first; how many of them run in bulk; and the hope to start from."""
    losses, totals, sampled = np.empty((SAMPLED, len(rule))), np.zeros(len(rule)), 0
    for step in range(SAMPLED if len(ends) else 0):
        place = step * len(ends) // SAMPLED
        size = ends[place] - begins[place]
        if size > 0:
            for position in range(len(rule)):
                losses[sampled, position] = _loss(tile, rule, position, place, begins[place] + step * 37 % size)
                totals[position] += losses[sampled, position]
            sampled += 1
    hope, order = SKETCH_ERROR, np.empty(len(rule), np.int64)
    for position in range(len(rule)):
        hope += float(_most(rule[position]))
        order[position] = np.argmax(totals)
        totals[order[position]] = -1
    hopes, in_bulk, left = np.full(sampled, hope), 0, sampled + 1
    while in_bulk < len(rule) and left > FEW_LEFT * sampled:
        left = 0
        for pair in range(sampled):
            hopes[pair] -= losses[pair, order[in_bulk]]
            left += hopes[pair] >= 0
        in_bulk += 1
    return order, in_bulk, hope


@inlined
def _most(element: Any) -> np.float32:
    return np.float32(element.weight * (100 - element.minimum))


@inlined
def _loss(tile: Tile, rule: Elements, position: int, place: int, other: int) -> Any:
    element = rule[position]
    terms = terms_of(element, np.float64(tile.rarities[position, place]) if element.rarity else 1.0)
    a, b = tile.marks[position, place], tile.marks[position, other]
    return _most(element) - hopeful_margin(terms, element.comparison, element.ceilings, element.is_scaled, a, b)


@inner
def _lower_hopes(tile: Tile, rule: Elements, positions: Longs, stretches: Any, hopes: Any) -> None:
    for position in positions:
        element, own = rule[position], (tile.marks[position], tile.rarities[position])
        comparison, is_scaled = element.comparison, element.is_scaled
        # Constants in each call let the compiler build a vector loop for each.
        if comparison == WORDS and is_scaled:
            _take_losses(element, WORDS, True, own, stretches, hopes)
        elif comparison == WORDS:
            _take_losses(element, WORDS, False, own, stretches, hopes)
        elif comparison == EDITS:
            _take_losses(element, EDITS, True, own, stretches, hopes)
        elif comparison in (DATE_SLIP, NUMBER_SLIP) and not is_scaled:
            _take_losses(element, DATE_SLIP, False, own, stretches, hopes)
        elif comparison in (EXACT, SOUND) and not is_scaled:
            _take_losses(element, EXACT, False, own, stretches, hopes)
        else:
            _take_losses(element, comparison, is_scaled, own, stretches, hopes)


@inlined
def _take_losses(element: Any, comparison: int, is_scaled: bool, own: Any, stretches: Any, hopes: Any) -> None:
    (marks, rarity), (first, begins, ends) = own, stretches
    at, terms, ceilings, most = np.uint64(0), terms_of(element, 1.0), element.ceilings, _most(element)
    for place in range(len(ends)):
        if is_scaled and element.rarity:
            terms = terms_of(element, np.float64(rarity[first + place]))
        mark, begin = marks[first + place], np.uint64(begins[place])
        size = np.uint64(_whole_steps(ends[place] - begins[place]))
        for other in range(size):
            hopes[at + other] -= most - hopeful_margin(
                terms, comparison, ceilings, is_scaled, mark, marks[begin + other]
            )
        at += size


@inner
def _keep_hopeful(tile: Tile, rule: Elements, positions: Longs, stretches: Any, hopes: Any, pairs: Longs) -> int:
    """Write the places of the pairs that have hope left after these further elements, and say how many there are."""
    (first, begins, ends), at, count = stretches, 0, 0
    for place in range(len(ends)):
        for other in range(ends[place] - begins[place]):
            hope = hopes[np.uint64(at + other)]
            pairs[np.uint64(count)], hopes[np.uint64(count)] = (first + place) << 32 | begins[place] + other, hope
            count += hope >= 0
        at += _whole_steps(ends[place] - begins[place])
    for position in positions:
        left, count = count, 0
        for at in range(left):
            hopes[count] = hopes[at] - _loss(tile, rule, position, pairs[at] >> 32, pairs[at] & 0xFFFFFFFF)
            pairs[count] = pairs[at]
            count += hopes[count] >= 0
    return count


@inlined
def _slot(pair: int, seen: Longs) -> int:
    return (pair * 0x2545F4914F6CDD1D >> 32) & (len(seen) - 1)


@inlined
def _whole_steps(size: int) -> int:
    return (max(size, 0) + LANES - 1) // LANES * LANES
