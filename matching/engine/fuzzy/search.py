"""Find each row's most similar rows of a reference."""

from typing import NamedTuple

import numpy as np

from matching.engine.compare.texts import Texts
from matching.engine.fuzzy.compare import BLANK, EVIDENCE, FAILS, Bench, Scales, Side, new_bench, row_similarity
from matching.engine.fuzzy.sketches import PARTS, overlap
from matching.engine.search.grams import Entries, GramIndex, Probe, nearest, new_probe
from matching.engine.work import Work, slices
from tabular.kernels import Flags, Floats, Ints, Longs, inlined, inner, kernel, prefetch, wide

NONE = -1
COMPARE_ALL_UP_TO = 64
RIVALS = 5  # The fewest rows that are kept for each row, so that confidence can weigh the runners-up.
LONG = 20  # Words in a value.
SMALL = 20_000  # A table of this many rows can afford a far deeper search.

# A round: index entries to visit, candidates to order by their sketches, how many of those to compare, and the
# similarity in hundredths that spares a row the next round.
QUICK = [(2000, 128, 5, 75)]
LARGE_TABLE = [*QUICK, (8000, 256, 6, 0)]
# The second round reads only the rarest grams: a short, rare word is otherwise outvoted by long, common ones.
SMALL_TABLE = [(2000, 128, 5, 92), (100, 48, 48, 92), (20_000, 384, 64, 0)]
# One slip spoils most of a lone word's grams, and some wrong word is always fairly like it. But it is quick to compare.
ONE_WORD = [(20_000, 384, 48, 0)]


class Aim(NamedTuple):
    wanted: int = 1  # Good matches for each row.
    exhaustive: bool = False
    skip_equal: bool = False  # Rows are looked up in their own table.
    persist: bool = True  # Look further for a row that has no good match yet.


class Found(NamedTuple):
    rows: Ints  # [row, rank]: the reference's rows, best first, or NONE
    similarities: Floats  # [row, rank], or FAILS


def entries_of(texts: Texts, values: Ints, groups: Longs) -> Entries:
    return Entries(texts, values, groups * values.shape[1])


def search(inputs: Side, reference: Side, grams: GramIndex, scales: Scales, aim: Aim, work: Work = Work()) -> Found:
    """The reference's rows are in order of group and then of values, so ties go to the lower standardised value."""
    size, keep = len(inputs.values), max(aim.wanted + 1, RIVALS)
    found = Found(np.full((size, keep), NONE, np.int32), np.full((size, keep), FAILS))
    rounds = np.array(QUICK if not aim.persist else SMALL_TABLE if grams.size <= SMALL else LARGE_TABLE)
    plans = [(np.arange(size), rounds)]
    if aim.persist and grams.size > SMALL:
        alone = _is_one_word(inputs)
        plans = [(np.flatnonzero(~alone), rounds), (np.flatnonzero(alone), np.array(ONE_WORD))]
    starts, ends = (np.searchsorted(reference.groups, inputs.groups, side) for side in ("left", "right"))
    entries = entries_of(inputs.texts, inputs.values, inputs.groups)

    def search_part(part: tuple[Longs, Longs]) -> None:
        rows, rounds = part
        bench, probe = new_bench(scales), new_probe(grams)
        _search(inputs, entries, rows, starts, ends, reference, grams, scales, aim, found, bench, probe, rounds)

    chunk = max(1, 200_000 // max(grams.size, COMPARE_ALL_UP_TO)) if aim.exhaustive else 2048 // len(scales.weights)
    work.run(search_part, [(rows[part], rounds) for rows, rounds in plans for part in slices(len(rows), chunk)])
    return found


def _is_one_word(side: Side) -> Flags:
    """For each row, whether a single word is all that its fuzzy columns hold."""
    first_word = side.texts.first_word
    words = (first_word[side.values + 1] - first_word[side.values]) * (side.values != BLANK)
    return np.asarray(words.sum(axis=1) == 1)


def compare(
    inputs: Side, rows: Ints, reference: Side, others: Ints, scales: Scales, work: Work = Work()
) -> tuple[Floats, Floats, Floats]:
    """For given pairs, whatever the columns' minimums: the similarity, that of each column, and the evidence."""
    similarities, columns = np.empty(len(rows)), np.empty((len(rows), len(scales.weights)))
    evidence, scales = np.empty((len(rows), EVIDENCE)), scales._replace(minimums=np.zeros_like(scales.minimums))

    def compare_part(part: slice) -> None:
        results = similarities[part], columns[part], evidence[part]
        _compare(inputs, rows[part], reference, others[part], scales, *results, new_bench(scales))

    work.run(compare_part, slices(len(rows), 16_384))
    return similarities, columns, evidence


@kernel
def _compare(
    inputs: Side,
    rows: Ints,
    reference: Side,
    others: Ints,
    scales: Scales,
    similarities: Floats,
    columns: Floats,
    evidence: Floats,
    bench: Bench,
) -> None:
    for at in range(len(rows)):
        similarities[at] = max(row_similarity(inputs, wide(rows[at]), reference, wide(others[at]), scales, bench), 0)
        for column, score in enumerate(bench.columns):
            columns[at, column] = score
        for kind, amount in enumerate(bench.evidence):
            evidence[at, kind] = amount


@kernel
def _search(
    inputs: Side,
    entries: Entries,
    rows: Longs,
    starts: Longs,
    ends: Longs,
    reference: Side,
    grams: GramIndex,
    scales: Scales,
    aim: Aim,
    found: Found,
    bench: Bench,
    probe: Probe,
    rounds: Longs,
) -> None:
    keep = found.rows.shape[1]
    candidates, promise = np.empty(rounds[-1, 1] + keep, np.int32), np.empty(2 * (rounds[-1, 1] + keep))
    tried = np.empty(len(rounds) * len(candidates) + 1, np.int32)
    for row in rows:
        best, scores, start, end = found.rows[row], found.similarities[row], starts[row], ends[row]
        tried[0] = equal = _equal_row(inputs.in_reference[row], reference.values, start, end)
        if equal != NONE and not aim.skip_equal:
            _keep(best, scores, equal, 1.0)
            if aim.wanted == 1:
                continue
        if aim.exhaustive or end - start <= max(COMPARE_ALL_UP_TO, keep):
            for other in range(start, end):
                if other != equal:
                    _keep(best, scores, other, row_similarity(inputs, row, reference, other, scales, bench))
            continue
        count, effort = 1, _effort(inputs, row)
        for level in range(len(rounds)):
            visits, listed, compared = rounds[level, 0], rounds[level, 1], rounds[level, 2]
            others = candidates[: nearest(grams, entries, row, visits, probe, candidates[: max(listed, keep)])]
            for other in others:
                prefetch(reference.sketches, wide(other) * PARTS)
            for rank, other in enumerate(others):
                likeness = overlap(inputs.sketches, row, reference.sketches, wide(other))
                promise[rank] = likeness + 0.6 / (3 + rank) if start <= other < end else FAILS
            added = _most_promising(others, promise, max(int(compared * effort), keep), tried, count)
            _fetch(reference, tried[count : count + added])
            for other in tried[count : count + added]:
                _keep(best, scores, wide(other), row_similarity(inputs, row, reference, wide(other), scales, bench))
            count += added
            if 100 * scores[aim.wanted - 1] >= rounds[level, 3]:
                break


@inlined
def _effort(side: Side, row: int) -> float:
    """A comparison costs the square of the words, and long values need fewer: their grams already single one out."""
    words = LONG
    for value in side.values[row]:
        if value != BLANK:
            words = max(words, side.texts.first_word[value + 1] - side.texts.first_word[value])
    return (LONG / words) ** 2


@inner
def _most_promising(candidates: Ints, promise: Floats, most: int, tried: Ints, count: int) -> int:
    """Add the best of the candidates that are not among the `count` tried so far, and say how many."""
    new, promises = tried[count : count + most], promise[len(candidates) : len(candidates) + most]
    for place in range(most):
        new[place], promises[place] = NONE, FAILS
    added = 0
    for rank, other in enumerate(candidates):
        if promise[rank] > promises[-1] and not _holds(tried[:count], wide(other)):
            _keep(new, promises, wide(other), promise[rank])
            added += 1
    return min(added, most)


@inlined
def _fetch(side: Side, rows: Ints) -> None:
    """A row's letters are four loads from memory away. Taking each step for all rows at once overlaps the waits."""
    for step in range(4):
        for row in rows:
            for column in range(side.values.shape[1]):
                if step == 0:
                    prefetch(side.values, wide(row) * side.values.shape[1] + column)
                elif step == 1:
                    prefetch(side.texts.first_word, wide(side.values[row, column]))
                elif step == 2:
                    word = wide(side.texts.first_word[side.values[row, column]])
                    prefetch(side.texts.word_at, word)
                    prefetch(side.words, word * side.words.shape[1])
                else:
                    prefetch(side.texts.letters, side.texts.word_at[side.texts.first_word[side.values[row, column]]])


@inner
def _equal_row(values: Ints, reference: Ints, start: int, end: int) -> int:
    """A binary search. Blanks alone are equal to nothing."""
    while start < end:
        middle, order, blank = (start + end) // 2, 0, True
        for column, value in enumerate(values):
            order, blank = order or value - reference[middle, column], blank and value == BLANK
        if order == 0:
            return NONE if blank else middle
        start, end = (middle + 1, end) if order > 0 else (start, middle)
    return NONE


@inlined
def _holds(rows: Ints, row: int) -> bool:
    held = False
    for other in rows:
        held |= other == row
    return held


@inlined
def _keep(best: Ints, scores: Floats, row: int, score: float) -> None:
    place = len(best)
    while place and (score > scores[place - 1] or (score == scores[place - 1] and row < best[place - 1])):
        place -= 1
        if place + 1 < len(best):
            best[place + 1], scores[place + 1] = best[place], scores[place]
    if place < len(best):
        best[place], scores[place] = row, score
