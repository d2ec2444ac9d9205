"""A rule in the form that the compiled loops read."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kb.document import MOST_LEVELS, Document, Element, Rule
from kb.tolerance import parse_tolerance

PREREQUISITE, EXACT, SOUND, NUMBER_SLIP, DATE_SLIP, AMOUNT, PERCENT, DAYS, MONTHS, WORDS, EDITS, JARO = range(12)
FRAGMENTS = 12
NEUTRAL = 50
FLOOR = 60  # A similarity below this counts as 0.

_ELEMENT = np.dtype(
    [
        ("field", np.int32),  # What is compared: for sounds-alike, the sounds.
        ("spelling", np.int32),  # The field that holds the values themselves.
        ("comparison", np.int32),
        ("position", np.int32),  # In the rule as the user wrote it.
        ("weight", np.float64),
        ("minimum", np.float64),  # The rule's.
        ("one_missing", np.float64),
        ("both_missing", np.float64),  # NaN leaves the element out.
        ("tolerance", np.float64),
        ("floor", np.float64),
        ("is_scaled", np.bool_),  # By levels or rarity.
        ("rarity", np.bool_),
        ("similarities", np.float64, MOST_LEVELS),
        ("levels", np.float64, MOST_LEVELS),
        ("ceilings", np.float32, 101),  # The most that a similarity scores, by its whole part.
    ],
    align=True,
)
Elements = NDArray[Any]

_IF_MISSING = {"neutral": (NEUTRAL, np.nan), "mismatch": (0, 0), "match": (0, 100), "unknown": (NEUTRAL, NEUTRAL)}
_COMPARERS = {
    "words": WORDS,
    "edit-distance": EDITS,
    "jaro-winkler": JARO,
    "sounds-alike": SOUND,
    "rare-fragments": FRAGMENTS,
}
_TOLERANCES = {"amount": AMOUNT, "percent": PERCENT, "days": DAYS, "months": MONTHS}


def compile_rule(rule: Rule, document: Document, field_of: Callable[[str, bool], int], floor: float) -> Elements:
    """The elements, the quickest to fail first. `field_of` takes a domain's name and whether its sounds are wanted."""
    compiled = []
    for position, element in enumerate(rule.elements):
        comparison, tolerance = _comparison(element, document)
        fields = field_of(element.domain, comparison == SOUND), field_of(element.domain, False)
        scores = element.weight or 0, max(rule.min_score, floor), *_IF_MISSING[element.if_missing]
        compiled.append((*fields, comparison, position, *scores, tolerance, *_scale(element, comparison)))
    elements = np.array(compiled, _ELEMENT)
    cost = np.where(elements["comparison"] == EDITS, WORDS - 0.5, elements["comparison"])
    return elements[np.lexsort((-elements["weight"], cost))]


def with_minimum(rule: Elements, minimum: float) -> Elements:
    changed = rule.copy()
    changed["minimum"] = minimum
    return changed


def _scale(element: Element, comparison: int) -> tuple[Any, ...]:
    # Long texts that share half of their fragments have much in common, so levels may count what the floor would not.
    floor = 0 if comparison == FRAGMENTS and element.levels else FLOOR
    similarities, levels = np.array(element.scale()).T
    ceilings = np.interp([0, *range(2, 102)], similarities, levels)  # A bound below 1 is one of 0.
    padded = (np.pad(each, (0, MOST_LEVELS - len(each)), "edge") for each in (similarities, levels))
    is_scaled = bool(element.levels or element.rarity)
    return floor, is_scaled, element.rarity, *padded, ceilings


def _comparison(element: Element, document: Document) -> tuple[int, float]:
    domain = document.domain(element.domain)
    if element.match != "similar":
        return (EXACT if element.match == "exact" else PREREQUISITE), 0
    if not domain or domain.type == "text" or element.comparer != "words":
        return _COMPARERS[element.comparer], 0
    if element.tolerance is None:
        return (DATE_SLIP if domain.type == "date" else NUMBER_SLIP), 0
    tolerance = parse_tolerance(element.tolerance, for_dates=domain.type == "date")
    return _TOLERANCES[tolerance.unit], tolerance.size
