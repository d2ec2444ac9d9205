"""The similarity of two rows: the text comparer pairs their words, and each word counts by its weight."""

from typing import NamedTuple

import numpy as np

from matching.engine.compare.similarity import (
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
from matching.engine.compare.texts import MAX_LETTERS, Texts, span
from matching.engine.fuzzy.weights import DIGITS, FLAGS, KNOWN, NUMBER, PAIRED, TELLING, UNPAIRED, Words
from tabular.kernels import Bits, Flags, Floats, Ints, Longs, inlined, inner, wide

FAILS = -1.0
BLANK, UNKNOWN = -1, -2
ONE_BLANK = 0.5  # As in a matching rule, a blank is neither for nor against.

# Words can be alike by chance. These multiply what a pair of unequal words loses.
DOUBT_DIGITS = 2.5  # 2012 and 2013
DOUBT_INITIAL = 1.4
DOUBT_KNOWN = 1.5  # Both are words of the reference, so neither need be a slip.
DOUBT_ALONE = 1.35  # The values also differ by whole words; instead of this,
DOUBT_CUT = 1.9  # where one word is much the shorter,
DOUBT_RUN = 2.4  # where a word stands for several,
DOUBT_SHORT = 3.5  # and where one or two letters would have to stand for a word.
DOUBT_STEM = 0.82  # The first four letters agree.
ANOTHER_NUMBER = 0.92  # What is left of a score when a number is swapped for another, however long the rest is.
ANOTHER_THING = 0.8  # The same within one table, where a swapped word or a lone number counts too.
FEW_LETTERS = 4  # Values that lose no more are also read as one word,
AS_ONE_WORD = 0.45  # which makes up this much of the difference.
BY_RUNS = 0.06  # This much of a lookup's score is for runs of letters, which see the stems and phrases that pairs miss.
_RUN_BITS = 12

# What a comparison shows besides its similarity: the weight that the rows share, whether a number was swapped for
# another, and whether a telling word was.
SHARED, OTHER_NUMBER, OTHER_TELLING, EVIDENCE = range(4)


class Side(NamedTuple):
    """The distinct rows of a table, by the columns that are compared."""

    texts: Texts
    words: Words
    values: Ints  # [row, fuzzy column]: places in `texts`, or BLANK
    in_reference: Ints  # The same values' places in the reference's texts, or BLANK, or UNKNOWN
    groups: Longs  # Equal for rows whose exact columns agree.
    sketches: Bits


class Scales(NamedTuple):
    """A weight and a minimum for each fuzzy column."""

    weights: Floats
    minimums: Floats
    one_table: bool


class Bench(NamedTuple):
    """One thread's working space. After a comparison, `columns` and `evidence` hold its details."""

    pair: Texts  # The comparer takes both values from one place, so they are copied here.
    scratch: Scratch
    runs: Flags  # By their hashes; all False between comparisons.
    columns: Floats
    evidence: Floats


def new_bench(scales: Scales) -> Bench:
    pair = Texts(np.empty(2 * MAX_LETTERS, np.uint16), np.zeros(2 * MAX_LETTERS + 1, np.int64), np.zeros(3, np.int32))
    return Bench(pair, new_scratch(), np.zeros(1 << _RUN_BITS, bool), np.empty(len(scales.weights)), np.empty(EVIDENCE))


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
        else:
            if inputs.in_reference[row, column] == b:
                score = 1.0
                for word in range(inputs.texts.first_word[a], inputs.texts.first_word[a + 1]):
                    bench.evidence[SHARED] += inputs.words[word, PAIRED]
            else:
                score = _value_similarity(inputs, a, reference, b, weight, scales.one_table, bench)
            earned, total, compared = earned + weight * score, total + weight, True
        bench.columns[column] = score = _rounded(score)
        equal, reaches = equal and score == 1, reaches and score >= scales.minimums[column]
    if not (compared and reaches):
        return FAILS
    return 1.0 if equal else min(_rounded(earned / total), 0.9999)


@inlined
def _rounded(score: float) -> float:
    """Thresholds apply to the figure that the user sees."""
    return int(score * 10_000 + 0.5) / 10_000


@inlined
def _value_similarity(
    inputs: Side, a: int, reference: Side, b: int, share: float, one_table: bool, bench: Bench
) -> float:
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
            evidence[SHARED] += b_total
            return max(min(score, UNEQUAL), JOINED)
        if lost <= FEW_LETTERS and not other_number:
            score += AS_ONE_WORD * max(JOINED * (1 - lost / b_end) - score, 0)

    if pair.first_word[2] > 2:
        if not one_table:
            score += BY_RUNS * (_runs_found(pair, bench.runs) - score)
        is_another = other_number or (surplus > 0 and omitted > 0) or (a_flags | b_flags) & NUMBER != 0
        score *= ANOTHER_THING if one_table and is_another else ANOTHER_NUMBER if other_number else 1
    evidence[OTHER_NUMBER] += share * other_number
    evidence[OTHER_TELLING] += share * (b_flags & TELLING != 0 and surplus > 0)
    evidence[SHARED] += b_earned
    return min(score, UNEQUAL)


@inner
def _runs_found(pair: Texts, runs: Flags) -> float:
    """The share of the first value's runs of three letters, spaces included, that the second has too."""
    found = total = 0
    for step, value in enumerate((1, 0, 1)):  # Mark, count, and clear the marks again.
        run = 0
        for word in range(pair.first_word[value], pair.first_word[value + 1]):
            end = pair.word_at[word + 1]
            for at in range(pair.word_at[word], end + 1):
                run = (run << 16 | (pair.letters[np.uint64(at)] if at < end else 0)) & (1 << 48) - 1
                slot = np.uint64(run * 0x2545F4914F6CDD1D) >> np.uint64(64 - _RUN_BITS)
                if step == 1:
                    found, total = found + runs[slot], total + 1
                else:
                    runs[slot] = step == 0
    return found / total


@inlined
def _account(
    pair: Texts, value: int, side: int, words: Words, others: Words, alone: bool, scratch: Scratch
) -> tuple[float, float, float, int]:
    """The weight that one value's words earn, have in all and have without a partner; and its unequal words' flags."""
    earned = total = unpaired = 0.0
    unequal = 0
    for word in range(pair.first_word[value + 1] - pair.first_word[value]):
        partner, credit, flags = scratch.partner[side, word], scratch.credit[side, word], int(words[word, FLAGS])
        if partner == FREE:
            unpaired, unequal = unpaired + words[word, UNPAIRED], unequal | flags
            continue
        if credit != 1 and credit != JOINED:
            other_flags = int(others[partner, FLAGS])
            credit = max(
                1 - _doubt(pair, value, side, wide(partner), flags, other_flags, alone, scratch) * (1 - credit), 0
            )
            unequal |= flags
        earned, total = earned + words[word, PAIRED] * credit, total + words[word, PAIRED]
    return earned, total + unpaired, unpaired, unequal


@inlined
def _doubt(
    pair: Texts, value: int, side: int, partner: int, flags: int, other_flags: int, alone: bool, scratch: Scratch
) -> float:
    """For a pair of unequal words. Words that are paired as a run are judged by the first of each side."""
    word = wide(scratch.partner[1 - side, partner])
    a, b = pair.first_word[value] + word, pair.first_word[1 - value] + partner
    size, other_size = pair.word_at[a + 1] - pair.word_at[a], pair.word_at[b + 1] - pair.word_at[b]
    shorter, stem = min(size, other_size), 0
    while stem < min(shorter, 4) and pair.letters[pair.word_at[a] + stem] == pair.letters[pair.word_at[b] + stem]:
        stem += 1
    doubt = DOUBT_INITIAL if stem == 0 else DOUBT_STEM if stem == 4 else 1.0
    has_digits = (flags | other_flags) & DIGITS != 0
    if _is_run(pair, value, side, word, scratch) or _is_run(pair, 1 - value, 1 - side, partner, scratch):
        return doubt * (DOUBT_RUN if alone or has_digits else 1)
    is_cut = abs(size - other_size) > 2
    doubt *= DOUBT_DIGITS if has_digits else DOUBT_KNOWN if flags & other_flags & KNOWN and not is_cut else 1
    if alone:
        doubt *= DOUBT_SHORT if shorter < 3 else DOUBT_CUT if is_cut and not has_digits else DOUBT_ALONE
    elif pair.first_word[2] == 2 and (is_cut or 2 * shorter <= max(size, other_size)):
        doubt *= DOUBT_ALONE  # No other word vouches for the abbreviation.
    return doubt


@inlined
def _is_run(pair: Texts, value: int, side: int, word: int, scratch: Scratch) -> bool:
    has_next = word + 1 < pair.first_word[value + 1] - pair.first_word[value]
    return bool(has_next and scratch.partner[side, word + 1] == scratch.partner[side, word])


@inlined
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
