"""The similarity of two rows: the text comparer pairs their words, and each word counts by its weight."""

from typing import NamedTuple

import numpy as np

from matching.engine.fuzzy.weights import DIGITS, FLAGS, KNOWN, PAIRED, TELLING, UNPAIRED, Words
from matching.engine.similarity import (
    FREE,
    JOINED,
    UNEQUAL,
    Scratch,
    comes_first,
    in_order,
    lost_letters,
    new_scratch,
    pair_words,
)
from matching.engine.texts import MAX_LETTERS, Texts, span
from tabular.kernels import Bits, Floats, Ints, Longs, inner, wide

FAILS = -1.0
BLANK, UNKNOWN = -1, -2
ONE_BLANK = 0.5  # As in a matching rule, a blank is neither for nor against.

# Words can be alike by chance. These multiply what a pair of unequal words loses.
DOUBT_DIGITS = 2.5  # 2012 and 2013
DOUBT_INITIAL = 1.4
DOUBT_KNOWN = 1.5  # Both are words of the reference, so neither need be a slip.
DOUBT_JOIN = 2.2  # A word that is nearly, but not quite, several of the other's
DOUBT_ALONE = 1.35  # The values also differ by whole words,
DOUBT_CUT = 1.9
DOUBT_SHORT = 3.5  # and one or two letters would have to stand for a word.
DOUBT_STEM = 0.82  # The first four letters agree.
FEW_LETTERS = 4  # Values that lose no more are also read as one word,
AS_ONE_WORD = 0.45  # which makes up this much of the difference.

# What a comparison shows besides its similarity, for judging confidence.
SURPLUS, OMITTED, CLASH, OTHER_NUMBER, OTHER_TELLING, SHARED, SLIPS, BLANKS, EVIDENCE = range(9)


class Side(NamedTuple):
    """The distinct rows of a table, by the columns that are compared."""

    texts: Texts
    words: Words
    values: Ints  # [row, fuzzy column]: places in `texts`, or BLANK
    in_reference: Ints  # The same values' places in the reference's texts, or BLANK, or UNKNOWN
    groups: Longs  # Equal for rows whose exact columns agree.
    sketches: Bits


class Scales(NamedTuple):
    """For each fuzzy column."""

    weights: Floats
    minimums: Floats


class Bench(NamedTuple):
    """One thread's working space. After a comparison, `columns` and `evidence` hold its details."""

    pair: Texts  # The comparer takes both values from one place, so they are copied here.
    scratch: Scratch
    columns: Floats
    evidence: Floats


def new_bench(scales: Scales) -> Bench:
    pair = Texts(np.empty(2 * MAX_LETTERS, np.uint16), np.zeros(2 * MAX_LETTERS + 1, np.int64), np.zeros(3, np.int32))
    return Bench(pair, new_scratch(), np.empty(len(scales.weights)), np.empty(EVIDENCE))


@inner
def row_similarity(inputs: Side, row: int, reference: Side, other: int, scales: Scales, bench: Bench) -> float:
    """The columns' weighted mean, to four decimals; or FAILS, with nothing to compare or a column below its minimum."""
    for kind in range(EVIDENCE):
        bench.evidence[kind] = 0
    earned = total = 0.0
    compared, equal, reaches = False, True, True
    for column, weight in enumerate(scales.weights):
        a, b = inputs.values[row, column], reference.values[other, column]
        if a == BLANK and b == BLANK:
            score = 1.0
        elif a == BLANK or b == BLANK:
            score, earned, total = 0.0, earned + weight * ONE_BLANK, total + weight
            bench.evidence[BLANKS] += weight
        else:
            if inputs.in_reference[row, column] == b:
                score = 1.0
                for word in range(inputs.texts.first_word[a], inputs.texts.first_word[a + 1]):
                    bench.evidence[SHARED] += inputs.words[word, PAIRED]
            else:
                score = _value_similarity(inputs, a, reference, b, weight, bench)
            earned, total, compared = earned + weight * score, total + weight, True
        bench.columns[column] = score = _rounded(score)
        equal, reaches = equal and score == 1, reaches and score >= scales.minimums[column]
    if not (compared and reaches):
        return FAILS
    return 1.0 if equal else min(_rounded(earned / total), 0.9999)


@inner
def _rounded(score: float) -> float:
    """Thresholds apply to the figure that the user sees."""
    return int(score * 10_000 + 0.5) / 10_000


@inner
def _value_similarity(inputs: Side, a: int, reference: Side, b: int, share: float, bench: Bench) -> float:
    pair, scratch, evidence = bench.pair, bench.scratch, bench.evidence
    _copy(inputs.texts, a, pair, wide(0))
    _copy(reference.texts, b, pair, wide(1))
    first = wide(comes_first(pair, wide(1), wide(0)))
    pair_words(pair, first, 1 - first, scratch)
    own, other = inputs.words[inputs.texts.first_word[a] :], reference.words[reference.texts.first_word[b] :]
    alone = False
    for side in range(2):
        for word in range(pair.first_word[side + 1] - pair.first_word[side]):
            alone |= scratch.partner[side ^ first, word] == FREE

    earned, total, surplus, a_flags = _account(pair, wide(0), first, own, other, alone, scratch)
    b_earned, b_total, omitted, b_flags = _account(pair, wide(1), 1 - first, other, own, alone, scratch)
    score = (
        (earned + b_earned) / (total + b_total) * in_order(scratch, pair.first_word[first + 1] - pair.first_word[first])
    )
    other_number = a_flags & b_flags & DIGITS != 0
    (a_at, a_end), (b_at, b_end) = span(pair, wide(0)), span(pair, wide(1))
    if abs(a_end - a_at - (b_end - b_at)) <= FEW_LETTERS:
        lost = lost_letters(pair.letters, a_at, a_end, b_at, b_end, scratch.bits)
        if lost == 0:
            score = max(score, JOINED)
        elif lost <= FEW_LETTERS and not other_number:
            score += AS_ONE_WORD * max(JOINED * (1 - lost / b_end) - score, 0)
        evidence[SLIPS] += share * (lost <= FEW_LETTERS)

    evidence[SURPLUS] += share * surplus / total
    evidence[OMITTED] += share * omitted / b_total
    evidence[CLASH] += share * (surplus > 0 and omitted > 0)
    evidence[OTHER_NUMBER] += share * other_number
    evidence[OTHER_TELLING] += share * (b_flags & TELLING != 0 and surplus > 0)
    evidence[SHARED] += b_earned
    return min(score, UNEQUAL)


@inner
def _account(
    pair: Texts, value: int, side: int, words: Words, others: Words, alone: bool, scratch: Scratch
) -> tuple[float, float, float, int]:
    """The weight that one value's words earn, have in all and have without a partner; and its unequal words' flags."""
    earned = total = unpaired = 0.0
    unequal = 0
    at, other_at = pair.word_at[pair.first_word[value] :], pair.word_at[pair.first_word[1 - value] :]
    for word in range(pair.first_word[value + 1] - pair.first_word[value]):
        partner, credit, flags = scratch.partner[side, word], scratch.credit[side, word], int(words[word, FLAGS])
        if partner == FREE:
            unpaired, unequal = unpaired + words[word, UNPAIRED], unequal | flags
            continue
        if credit < JOINED or (credit < 1 and flags & DIGITS and credit != JOINED):
            # Words that are paired as a run are judged by the first of each side.
            lead = scratch.partner[1 - side, partner]
            size, other_size = at[lead + 1] - at[lead], other_at[partner + 1] - other_at[partner]
            stem = 0
            while (
                stem < min(size, other_size, 4)
                and pair.letters[at[lead] + stem] == pair.letters[other_at[partner] + stem]
            ):
                stem += 1
            other_flags = int(others[partner, FLAGS])
            doubt = DOUBT_INITIAL if stem == 0 else DOUBT_STEM if stem == 4 else 1.0
            if (flags | other_flags) & DIGITS:
                doubt, unequal = doubt * DOUBT_DIGITS, unequal | flags
            elif flags & other_flags & KNOWN and abs(size - other_size) <= 2:
                doubt *= DOUBT_KNOWN
            if alone:
                shorter = min(size, other_size)
                doubt *= DOUBT_SHORT if shorter < 3 else DOUBT_CUT if abs(size - other_size) > 2 else DOUBT_ALONE
                if _is_run(pair, value, side, lead, scratch) or _is_run(pair, 1 - value, 1 - side, partner, scratch):
                    doubt *= DOUBT_JOIN if credit > 0.85 else 1
            credit = max(1 - doubt * (1 - credit), 0)
        earned, total = earned + words[word, PAIRED] * credit, total + words[word, PAIRED]
    return earned, total + unpaired, unpaired, unequal


@inner
def _is_run(pair: Texts, value: int, side: int, word: int, scratch: Scratch) -> bool:
    has_next = word + 1 < pair.first_word[value + 1] - pair.first_word[value]
    return bool(has_next and scratch.partner[side, word + 1] == scratch.partner[side, word])


@inner
def _copy(texts: Texts, value: int, pair: Texts, place: int) -> None:
    start, end = span(texts, value)
    word = pair.first_word[place]
    shift = pair.word_at[word] - start
    for at in range(start, end):
        pair.letters[np.uint64(at + shift)] = texts.letters[np.uint64(at)]
    for source in range(texts.first_word[value], texts.first_word[value + 1]):
        word += 1
        pair.word_at[word] = texts.word_at[source + 1] + shift
    pair.first_word[place + 1] = word
