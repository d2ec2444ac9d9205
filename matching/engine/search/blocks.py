"""Candidates from equal values.

Rows are sorted by each field in turn. Rows with the same value all meet, and each row also meets the next few, whose
values are spelt almost alike. A value that is too common for that is a block, to be sorted again by each other field.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from matching.engine.compare.comparers import SLIP
from matching.engine.compare.rules import AMOUNT, DATE_SLIP, MONTHS, PREREQUISITE, SOUND, Elements
from matching.engine.compare.texts import Texts, span
from matching.engine.fields import Fields
from matching.engine.search.sweeps import Sweep, onwards
from matching.engine.work import Work
from tabular.distinct import distinct_rows
from tabular.kernels import Bits, Flags, Ints, kernel

ROW_BITS = 24
MAX_ROWS = 1 << ROW_BITS  # A row, its value's rank and its block are sorted as one 64-bit number.
LARGEST_RUN = 128  # Comparing this many rows with each other costs about as much as sorting them again.
NEIGHBOURS = 8
NEIGHBOURS_IN_TOLERANCE = 64
MOST_FIELDS = 10
FEW_UNPARSED = 0.001
MOST_TELLING = 2
MOST_PASSES = 40  # Over as many rows as the table has.


class Blocks(NamedTuple):
    rows: Ints
    block: Ints  # Which block each row is in.


class Order(NamedTuple):
    """One way to sort rows."""

    field: int
    ranks: Ints  # Each row's, or -1 to leave it out.
    neighbours: int


def must_be_equal(fields: Fields, rule: Elements) -> Flags:
    """The prerequisites, and each element that would cost more than the rule can afford with any difference at all."""
    comparison = rule["comparison"]
    # Cells that do not parse are compared as text, and can then score more than a slip.
    parses = np.array([fields.columns[field].unparsed() <= FEW_UNPARSED * fields.rows for field in rule["field"]])
    unequal = np.select([comparison <= SOUND, (comparison <= DATE_SLIP) & parses], [0, SLIP], 100)
    at_best = np.maximum(rule["ceilings"][np.arange(len(rule)), unequal], rule["one_missing"])
    is_dear = rule["weight"] * (100 - at_best) > 100 * (100 - rule["minimum"]) + 1e-3
    return np.asarray((comparison == PREREQUISITE) | is_dear)


def partition(fields: Fields, rule: Elements, rows: Ints) -> tuple[Iterator[Sweep], Blocks]:
    """Split rows by the fields that must be equal: the pairs of the small parts, and the large parts."""
    everything = Blocks(rows, np.zeros(len(rows), np.int32))
    required = [fields.columns[field].codes for field in rule["field"][must_be_equal(fields, rule)]]
    return _sort(everything, Order(-1, distinct_rows(required)[0], 0)) if required else (iter(()), everything)


def sweeps(
    fields: Fields,
    rule: Elements,
    blocks: Blocks,
    work: Work,
    thorough: bool,
    *,
    backwards: bool = False,
    divide: bool = True,
) -> Iterator[Sweep]:
    """When `thorough`, `backwards` sorts by the values' ends, which brings together those with a typo near the start.

    Rows that share a rare value meet when all rows are sorted by it. So within a block, unless `thorough`, only the
    most telling fields are searched for near values, and the others only for the common values that rows share.
    Without `divide`, a block's rows meet only their next few.
    """
    weighted = rule[~must_be_equal(fields, rule)]
    variety = np.array([len(fields.columns[field].texts) for field in weighted["field"]])
    best = weighted[np.argsort(-weighted["weight"] * np.log1p(variety), kind="stable")[:MOST_FIELDS]]
    orders = list(work.part(0, 0).map(lambda element: _order(fields, element, thorough, backwards), list(best)))

    queue: deque[tuple[Blocks, list[int]]] = deque([(blocks, [])])
    is_common = np.zeros((len(orders), fields.rows), np.bool_)
    swept, planned, shown = 0, len(blocks.rows) * len(orders), 0.0
    while queue and swept < MOST_PASSES * len(blocks.rows):
        current, used = queue.popleft()
        for rank, position in enumerate(position for position in range(len(orders)) if position not in used):
            in_full = thorough or not used or rank < MOST_TELLING
            if not in_full and position < used[-1]:
                continue
            pairs, common = _sort(current if in_full else _among(current, is_common[position]), orders[position])
            if not used:
                is_common[position, common.rows] = True
            for sweep in pairs:
                work.report(shown)
                yield sweep
            # Rows that are equal in the same fields make the same block, in whichever order those were taken.
            if divide and len(common.rows) and position > max(used, default=-1):
                queue.append((common, [*used, position]))
                planned += len(common.rows) * (len(orders) - len(used) - 1)
            swept += len(current.rows)
            shown = max(shown, min(swept / min(planned, MOST_PASSES * len(blocks.rows)), 1))


def _order(fields: Fields, element: np.void, thorough: bool, backwards: bool) -> Order:
    field, comparison = int(element["field"]), element["comparison"]
    column = fields.columns[field]
    if comparison <= SOUND:
        return Order(field, column.codes, 0)
    if column.numbers is not None and AMOUNT <= comparison <= MONTHS:
        by_rank, neighbours = np.argsort(column.numbers, kind="stable"), NEIGHBOURS_IN_TOLERANCE
    elif thorough:
        # By every letter, since many values start or end alike, as email addresses do.
        letters = column.texts.str.replace_all(" ", "", literal=True)
        by_rank = (letters.str.reverse() if backwards else letters).arg_sort().to_numpy().astype(np.int64)
        neighbours = NEIGHBOURS
    else:
        keys = _spelling_keys(fields.values.texts, fields.first_value[field], len(column.texts))
        by_rank, neighbours = (np.sort(keys) & np.uint64(MAX_ROWS - 1)).view(np.int64), NEIGHBOURS
    ranks = np.full(len(by_rank) + 1, -1, np.int32)
    ranks[by_rank] = np.arange(len(by_rank), dtype=np.int32)
    return Order(field, ranks[column.codes], neighbours)


def _among(blocks: Blocks, wanted: Flags) -> Blocks:
    kept = np.flatnonzero(wanted.take(blocks.rows))
    return Blocks(blocks.rows.take(kept), blocks.block.take(kept))


def _sort(blocks: Blocks, order: Order) -> tuple[Iterator[Sweep], Blocks]:
    keys = _row_keys(blocks.rows, blocks.block, order.ranks)
    keys.sort()
    rows, ends, common_rows, common_block = _runs(keys, order.neighbours)
    return onwards(rows, ends), Blocks(common_rows, common_block)


@kernel
def _spelling_keys(texts: Texts, first_value: int, count: int) -> Bits:
    """Each value's first eight letters at five bits each, and then its code."""
    keys = np.empty(count, np.int64)
    for code in range(count):
        start, end = span(texts, first_value + code)
        key = 0
        for place in range(8):
            letter = texts.letters[start + place] if place < end - start else 0
            key = key << 5 | letter & 31
        keys[code] = key << ROW_BITS | code
    return keys.view(np.uint64)


@kernel
def _row_keys(rows: Ints, block: Ints, ranks: Ints) -> Bits:
    keys = np.empty(len(rows), np.int64)
    count = 0
    for place, row in enumerate(rows):
        keys[count] = (np.int64(block[place]) << ROW_BITS | ranks[row]) << ROW_BITS | row
        count += ranks[row] >= 0
    return keys[:count].view(np.uint64)


@kernel
def _runs(sorted_keys: Bits, neighbours: int) -> tuple[Ints, Ints, Ints, Ints]:
    """The rows in order, how far each one's comparisons reach, and the runs that are too long, as blocks."""
    keys, size = sorted_keys.view(np.int64), len(sorted_keys)
    rows, ends = np.empty(size, np.int32), np.empty(size, np.int32)
    common_rows, common_block = np.empty(size, np.int32), np.empty(size, np.int32)
    kept = common = blocks = run_end = block_end = 0
    too_long = False
    for place in range(size):
        while block_end < size and keys[block_end] >> 2 * ROW_BITS == keys[place] >> 2 * ROW_BITS:
            block_end += 1
        if place == run_end:
            while run_end < size and keys[run_end] >> ROW_BITS == keys[place] >> ROW_BITS:
                run_end += 1
            if run_end == place + 1 and not neighbours:
                continue  # It would meet nobody.
            too_long = run_end - place > LARGEST_RUN
            blocks += too_long
        rows[kept] = keys[place] & (MAX_ROWS - 1)
        if too_long:
            common_rows[common], common_block[common] = rows[kept], blocks - 1
            common += 1
            end = min(place + 1 + NEIGHBOURS, block_end if neighbours else run_end)
        else:
            end = max(run_end, min(place + 1 + neighbours, block_end))
        ends[kept], kept = end - place + kept, kept + 1
    return rows[:kept], ends[:kept], common_rows[:common].copy(), common_block[:common].copy()
