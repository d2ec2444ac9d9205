"""What one element scores for two values, and the most that it could score judging by their marks."""

from typing import Any, NamedTuple

import numpy as np

from matching.engine.compare.edits import edit_distance, jaro_winkler
from matching.engine.compare.fragments import fragment_similarity
from matching.engine.compare.marks import TOO_LONG, lengths_and_shared, may_abbreviate
from matching.engine.compare.rarity import Shares
from matching.engine.compare.rules import (
    DATE_SLIP,
    EDITS,
    FLOOR,
    FRAGMENTS,
    JARO,
    MONTHS,
    NEUTRAL,
    PERCENT,
    SOUND,
    WORDS,
)
from matching.engine.compare.similarity import UNEQUAL, Scratch, ceiling, comes_first, similarity
from matching.engine.compare.texts import Texts, span
from tabular.kernels import Bits, Bytes, Floats, Ints, inlined, inner

ODD_WORD = 0.7
SLIP = 75
SOUNDS_ALIKE = 90
EPSILON = 1e-9  # Far above float error, and far below any real difference between two scores.


class Values(NamedTuple):
    """A table's standardised values."""

    ids: Ints  # [row, field]: the value's place in `texts` and `numbers`, or -1 where it is missing
    marks: Bits  # [row, field]
    texts: Texts
    numbers: Floats  # NaN for text
    rarity: Shares  # [row, slot]
    rarity_slot: Ints  # For each field that an element weighs by rarity.
    fragments: Bytes  # [table, bucket]: the weights of runs of letters
    fragment_table: Ints  # For each field that is compared by fragments.


@inlined
def element_score(values: Values, element: Any, a_row: int, b_row: int, needed: float, scratch: Scratch) -> float:
    """The similarity, from 0 to 100, of rows that both have a value. One below `needed` may come back as 0."""
    a, b = values.ids[a_row, element.field], values.ids[b_row, element.field]
    comparison = element.comparison
    if a == b:
        respelt = values.ids[a_row, element.spelling] != values.ids[b_row, element.spelling]
        return SOUNDS_ALIKE if respelt else 100
    if comparison <= SOUND:
        return 0
    if comparison < WORDS and not np.isnan(values.numbers[a] + values.numbers[b]):
        if comparison <= DATE_SLIP:
            return _slip(values.texts, a, b, comparison == DATE_SLIP, scratch.bits)
        return 100 if _within(values.numbers[a], values.numbers[b], comparison, element.tolerance) else 0
    if comparison <= WORDS:
        score = similarity(values.texts, a, b, max(needed, FLOOR) / 100, scratch)
        score = min(score, _by_word_count(values.texts, a, b, scratch)) if score else 0.0
    elif comparison == FRAGMENTS:
        weights = values.fragments[values.fragment_table[element.field]]
        score = min(fragment_similarity(values.texts, weights, a, b, scratch.bits), UNEQUAL)
    else:
        score = _by_letters(values.texts, a, b, comparison, scratch.bits)
    return 100 * score if 100 * score >= element.floor - EPSILON else 0


@inner
def scaled(values: Values, element: Any, a_row: int, b_row: int, similarity: float) -> float:
    """What a similarity scores under the element's levels and rarity."""
    similarities, levels, upper = element.similarities, element.levels, 1
    while similarities[upper] < min(similarity, 100):
        upper += 1
    share = (similarities[upper] - similarity) / (similarities[upper] - similarities[upper - 1])
    score = levels[upper] - share * (levels[upper] - levels[upper - 1])
    if element.rarity and score > NEUTRAL:
        score = NEUTRAL + (score - NEUTRAL) * rarity_of(values, element, a_row, b_row)
    return float(score)


@inlined
def rarity_of(values: Values, element: Any, a_row: int, b_row: int) -> float:
    """Of the commoner of the two rows' values; 1 for an element that takes no account of it."""
    if not element.rarity:
        return 1.0
    slot = values.rarity_slot[element.spelling]
    return float(min(values.rarity[a_row, slot], values.rarity[b_row, slot]))


@inlined
def best_possible(comparison: int, a: np.uint64, b: np.uint64) -> np.float32:
    """Never less than `element_score`. It has no branches on the marks, so that it runs on many pairs at once."""
    hundred, zero = np.float32(100), np.float32(0)
    if comparison <= SOUND:
        return hundred if a == b else zero
    short, long, shared = lengths_and_shared(a, b)
    if comparison <= DATE_SLIP:
        best = hundred if a == b else np.float32(SLIP) if long - shared <= np.float32(1) else zero
    elif comparison < WORDS or comparison == FRAGMENTS:
        best = hundred
    elif comparison == EDITS:
        best = hundred * shared / long
    elif comparison == JARO:
        best = np.float32(60) + np.float32(20) * (shared / short + shared / long)
    else:
        best = hundred * ceiling(shared, short + long, may_abbreviate(a, b, shared == short))  # type: ignore[arg-type]
    best = best if best > np.float32(FLOOR - 0.01) else zero
    return hundred if long == np.float32(TOO_LONG) else best


@inner
def _by_word_count(texts: Texts, a: int, b: int, scratch: Scratch) -> float:
    """The last pairing's score when each word counts alike, so that long shared words cannot hide a short odd one."""
    a_words, b_words = texts.first_word[a + 1] - texts.first_word[a], texts.first_word[b + 1] - texts.first_word[b]
    earned = 0.0
    for side, words in enumerate((min(a_words, b_words), max(a_words, b_words))):
        for word in range(words):
            earned += scratch.credit[side, word] ** 2
    return 1 - ODD_WORD * (1 - earned / (a_words + b_words)) if a_words + b_words > 2 else 1.0


@inner
def _by_letters(texts: Texts, a: int, b: int, comparison: int, bits: Bits) -> float:
    if comes_first(texts, b, a):
        a, b = b, a
    (a_at, a_end), (b_at, b_end) = span(texts, a), span(texts, b)
    if comparison == EDITS:
        score = 1 - edit_distance(texts.letters, a_at, a_end, b_at, b_end, bits) / max(a_end - a_at, b_end - b_at)
    else:
        score = jaro_winkler(texts.letters, a_at, a_end, b_at, b_end, bits)
    return min(score, UNEQUAL)


@inner
def _slip(texts: Texts, a: int, b: int, is_date: bool, bits: Bits) -> float:
    (a_at, a_end), (b_at, b_end) = span(texts, a), span(texts, b)
    digits = max(a_end - a_at, b_end - b_at)
    if edit_distance(texts.letters, a_at, a_end, b_at, b_end, bits) <= 1:
        return 0 if digits == 1 else SLIP if digits > 2 else FLOOR  # A slip in a short number leaves little of it.
    if not is_date or a_end - a_at != 8 or b_end - b_at != 8:
        return 0
    for place, swapped in enumerate((0, 1, 2, 3, 6, 7, 4, 5)):
        if texts.letters[a_at + place] != texts.letters[b_at + swapped]:
            return 0
    return SLIP


@inner
def _within(a: float, b: float, comparison: int, tolerance: float) -> bool:
    if comparison == MONTHS:
        (early_month, early_day), (late_month, late_day) = _month_and_day(min(a, b)), _month_and_day(max(a, b))
        return late_month - early_month + (late_day > early_day) <= tolerance
    larger = max(abs(a), abs(b))
    allowed = larger * tolerance / 100 if comparison == PERCENT else tolerance
    # 1.1 - 1.0 is a hair above 0.1 in floats. Where floats have lost whole digits, the doubt counts against a match.
    return abs(a - b) <= allowed + larger * (4e-16 if larger < 1e15 else -4e-16)


@inner
def _month_and_day(days: float) -> tuple[int, int]:
    """Months since March of year 0, and the day of the month, for a count of days since 1970."""
    era, day = divmod(int(days) + 719_468, 146_097)
    year = (day - day // 1460 + day // 36_524 - day // 146_096) // 365
    day -= 365 * year + year // 4 - year // 100
    month = (5 * day + 2) // 153
    return (era * 400 + year) * 12 + month, day - (153 * month + 2) // 5
