"""A rule's score for a pair of rows.

A rule passes when the weighted mean reaches its minimum, that is, when the sum of weight times (score - minimum) is not
negative. That sum is the pair's margin. It starts at its most hopeful and falls as elements are compared, so most
pairs are dropped after one or two.
"""

from typing import Any

import numpy as np

from matching.engine.compare.comparers import EPSILON, Values, best_possible, element_score, rarity_of, scaled
from matching.engine.compare.marks import ABSENT
from matching.engine.compare.rules import NEUTRAL, PREREQUISITE, Elements
from matching.engine.compare.similarity import Scratch
from tabular.kernels import Floats, Ints, inlined, inner, kernel, prefetch, wide

FAILS = -1.0
HOPELESS = np.float32(-1e6)
BATCH = 32
SKETCH_ERROR = 0.5  # Hopeful margins are summed in 32 bits.

Terms = tuple[np.float32, ...]  # An element's numbers, read once for many pairs.


@inlined
def terms_of(element: Any, rarity: float) -> Terms:
    minimum = np.float32(element.minimum)
    both_missing = minimum if np.isnan(element.both_missing) else np.float32(element.both_missing)
    return np.float32(element.weight), minimum, np.float32(element.one_missing), both_missing, np.float32(rarity)


@inlined
def hopeful_margin(terms: Terms, comparison: int, ceilings: Any, is_scaled: bool, a: np.uint64, b: np.uint64) -> Any:
    """The most that an element can add to the margin of a pair with these marks."""
    if comparison == PREREQUISITE:
        return np.float32(0) if (a == b) & (a != ABSENT) else HOPELESS
    weight, minimum, one_missing, both_missing, rarity = terms
    best, missing = best_possible(comparison, a, b), both_missing if a == b else one_missing
    if is_scaled:
        best = ceilings[min(np.uint32(np.int32(best)), np.uint32(100))]
        best = min(best, np.float32(NEUTRAL) + (best - np.float32(NEUTRAL)) * rarity)
    return weight * ((missing if (a == ABSENT) | (b == ABSENT) else best) - minimum)


@inlined
def _hope(values: Values, element: Any, a: int, b: int) -> Any:
    terms = terms_of(element, rarity_of(values, element, a, b))
    a_mark, b_mark = values.marks[a, element.field], values.marks[b, element.field]
    return hopeful_margin(terms, element.comparison, element.ceilings, element.is_scaled, a_mark, b_mark)


@inner
def rule_score(values: Values, rule: Elements, a: int, b: int, scratch: Scratch) -> float:
    """The score of a pair that passes the rule, or FAILS."""
    hope: Any = SKETCH_ERROR
    for element in rule:
        hope += _hope(values, element, a, b)
    earned = counted = unknown = 0.0
    has_evidence = False
    for element in rule:
        if hope < 0:
            return FAILS
        a_mark, b_mark = values.marks[a, element.field], values.marks[b, element.field]
        if min(a_mark, b_mark) == ABSENT:
            unknown += element.weight if np.isnan(element.both_missing) else 0
            score = element.both_missing if a_mark == b_mark else element.one_missing
        elif element.comparison == PREREQUISITE:
            if values.ids[a, element.field] != values.ids[b, element.field]:
                return FAILS
            continue
        else:
            hope -= _hope(values, element, a, b)
            score = 0.0
            if best_possible(element.comparison, a_mark, b_mark) > 0:
                needed = 0.0 if element.is_scaled else element.minimum - hope / element.weight
                score = element_score(values, element, a, b, needed, scratch)
            has_evidence |= score > 0
            score = scaled(values, element, a, b, score) if element.is_scaled else score
            hope += element.weight * (score - element.minimum)
        if not np.isnan(score):
            earned, counted = earned + element.weight * score, counted + element.weight
    passes = has_evidence and unknown < 50 - EPSILON and earned >= (rule[0].minimum - EPSILON) * counted
    return earned / counted if passes else FAILS


@kernel
def rule_scores(values: Values, rule: Elements, left: Ints, right: Ints, scratch: Scratch) -> Floats:
    scores = np.empty(len(left))
    for pair in range(len(left)):
        if pair % BATCH == 0:
            _fetch(values, rule, left[pair : pair + BATCH], right[pair : pair + BATCH])
        scores[pair] = rule_score(values, rule, wide(left[pair]), wide(right[pair]), scratch)
    return scores


@inner
def _fetch(values: Values, rule: Elements, left: Ints, right: Ints) -> None:
    """A row's letters are four loads from memory away. Taking each step for many pairs together overlaps the waits."""
    ids, texts, width = values.ids, values.texts, values.ids.shape[1]
    for pair in range(len(left)):
        for row in (wide(left[pair]), wide(right[pair])):
            for place in (row * width, (row + 1) * width - 1):
                prefetch(ids, place)
                prefetch(values.marks, place)
            prefetch(values.rarity, row * values.rarity.shape[1])
    for step in range(3):
        for pair in range(len(left)):
            for position in range(len(rule)):
                a, b = ids[left[pair], rule[position].field], ids[right[pair], rule[position].field]
                if a == b or min(a, b) < 0:
                    continue
                for value in (a, b):
                    if step == 0:
                        prefetch(texts.first_word, value)
                    elif step == 1:
                        prefetch(texts.word_at, texts.first_word[value])
                    else:
                        prefetch(texts.letters, texts.word_at[texts.first_word[value]])


@kernel
def element_scores(values: Values, rule: Elements, a: int, b: int, scratch: Scratch) -> Floats:
    """Each element's score for one pair, passing or not, in the rule's own order. NaN where it is left out."""
    scores = np.empty(len(rule))
    for element in rule:
        missing = int(values.ids[a, element.field] < 0) + int(values.ids[b, element.field] < 0)
        if missing and element.comparison == PREREQUISITE:
            scores[element.position] = 0
        elif missing:
            scores[element.position] = element.one_missing if missing == 1 else element.both_missing
        else:
            score = element_score(values, element, a, b, 0.0, scratch)
            scores[element.position] = scaled(values, element, a, b, score) if element.is_scaled else score
    return scores


@kernel
def similarities(values: Values, rule: Elements, left: Ints, right: Ints, scratch: Scratch) -> Floats:
    """[pair, element in the rule's own order], before levels and rarity. NaN where a value is missing."""
    found = np.full((len(left), len(rule)), np.nan)
    for pair in range(len(left)):
        a, b = wide(left[pair]), wide(right[pair])
        for element in rule:
            a_mark, b_mark = values.marks[a, element.field], values.marks[b, element.field]
            if min(a_mark, b_mark) != ABSENT:
                possible = best_possible(element.comparison, a_mark, b_mark) > 0
                found[pair, element.position] = element_score(values, element, a, b, 0.0, scratch) if possible else 0
    return found
