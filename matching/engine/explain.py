"""Why two rows scored what they did, field by field."""

from dataclasses import dataclass

import numpy as np

from kb.document import Element, Rule
from matching.engine.compare.rules import NEUTRAL, Elements
from matching.engine.compare.scoring import FAILS, element_scores, rule_scores, similarities
from matching.engine.compare.similarity import new_scratch
from matching.engine.fields import Fields
from matching.engine.search.links import hundredths


@dataclass(frozen=True)
class ElementScore:
    element: Element
    left: str | None  # As compared; None where it is missing.
    right: str | None
    score: float | None  # None where the element is left out.
    weight: float  # Scaled up where others are left out.
    similarity: float | None  # Before levels and rarity; None where a value is missing.
    rarity: float | None  # Where it has lowered the score.

    @property
    def points(self) -> float:
        """What it adds to the rule's score."""
        return self.weight * (self.score or 0) / 100


@dataclass(frozen=True)
class RuleScore:
    rule: Rule
    position: int
    minimum: float
    score: float
    elements: list[ElementScore]
    failure: str | None  # Why the pair does not pass, in words.

    @property
    def passes(self) -> bool:
        return self.failure is None


def explain(fields: Fields, a: int, b: int) -> list[RuleScore]:
    return [_explain_rule(fields, position, rule, a, b) for position, rule in enumerate(fields.rules)]


def _explain_rule(fields: Fields, position: int, compiled: Elements, a: int, b: int) -> RuleScore:
    rule, scratch = fields.document.rules[position], new_scratch()
    scores = element_scores(fields.values, compiled, a, b, scratch)
    pair = np.array([a], np.int32), np.array([b], np.int32)
    found = similarities(fields.values, compiled, *pair, scratch)[0]
    counted = sum(
        element.weight or 0 for element, score in zip(rule.elements, scores, strict=True) if not np.isnan(score)
    )
    elements = []
    for element, score, alike, field in zip(
        rule.elements, scores, found, compiled["spelling"][np.argsort(compiled["position"])], strict=True
    ):
        column = fields.columns[field]
        left, right = (column.texts[int(code)] if code >= 0 else None for code in column.codes[[a, b]])
        weight = 0 if np.isnan(score) or not element.weight else 100 * element.weight / counted
        rarity = 1.0
        if element.rarity and score > NEUTRAL and not np.isnan(alike):
            rarity = float(fields.values.rarity[[a, b], fields.values.rarity_slot[field]].min())
        shown, similarity = (None if np.isnan(each) else float(each) for each in (score, alike))
        elements.append(ElementScore(element, left, right, shown, weight, similarity, rarity if rarity < 1 else None))
    minimum = float(compiled["minimum"][0])
    total = rule_scores(fields.values, compiled, *pair, scratch)
    if total[0] != FAILS:
        return RuleScore(rule, position, minimum, int(hundredths(total)[0]) / 100, elements, None)
    # Rounded down, so that a score just short of the minimum never shows as the minimum.
    score = int(sum(element.points for element in elements) * 100 + 1e-7) / 100
    return RuleScore(rule, position, minimum, score, elements, _failure(elements, score, minimum))


def _failure(elements: list[ElementScore], score: float, minimum: float) -> str:
    for part in elements:
        if part.element.match == "prerequisite" and part.score != 100:
            return f"{part.element.domain} must be present and equal."
    if score < minimum:
        return f"The score is below the minimum of {minimum:g}."
    return "Too much is missing: blanks alone never make a match."
