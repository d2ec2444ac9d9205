"""Write a fitted model as an ordinary rule.

A score of 50 stands for no evidence either way. Each element's weight is the most that it can say, for or against, so
the rule's weighted mean rises and falls in step with the model's log odds.
"""

from itertools import pairwise

import numpy as np

from kb.document import Element, Rule
from matching.engine.compare.rules import NEUTRAL
from matching.engine.suggest.fitting import Model

LOWEST_MINIMUM = 50.5
TENTHS = 1000


def write_rule(name: str, elements: list[Element], model: Model) -> Rule:
    """It passes the pairs that are more likely than not to match."""
    worth = model.worth()
    spans = np.abs(worth).max(axis=1)
    used = np.flatnonzero(spans >= spans.sum() / TENTHS)
    tenths = np.maximum(np.rint(TENTHS * spans[used] / spans[used].sum()), 1)
    tenths[tenths.argmax()] += TENTHS - tenths.sum()
    written = [
        Element(
            domain=elements[place].domain,
            weight=weight / 10,
            comparer=elements[place].comparer,
            if_missing="unknown",
            levels=_levels(model.bends[place], NEUTRAL + NEUTRAL * worth[place] / spans[place]),
            rarity=bool(model.rarity[place]),
        )
        for place, weight in zip(used, tenths, strict=True)
    ]
    minimum = NEUTRAL - NEUTRAL * model.start / spans[used].sum()
    return Rule(name=name, min_score=round(float(np.clip(minimum, LOWEST_MINIMUM, 100)), 1), elements=written)


def _levels(bends: np.ndarray, scores: np.ndarray) -> dict[float, float]:
    """Without those that lie on a straight line between their neighbours."""
    points = list(zip(bends.tolist(), np.rint(scores).clip(0, 100).tolist(), strict=True))
    points = [(0, points[0][1])] * (points[0][0] > 0) + points
    kept = [points[0]]
    for (bend, score), after in pairwise(points[1:]):
        if abs(np.interp(bend, (kept[-1][0], after[0]), (kept[-1][1], after[1])) - score) > 0.5:
            kept.append((bend, score))
    return dict([*kept, (100, max(points[-1][1], NEUTRAL))])
