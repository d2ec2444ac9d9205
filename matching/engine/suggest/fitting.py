"""Fit what each similarity is worth to labelled pairs, by logistic regression.

All elements are fitted together, so columns that move together share one weight rather than each having it in full.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from matching.engine.suggest.survey import Pairs, Survey
from matching.engine.work import slices
from tabular.kernels import Flags, Floats

STEPS = 5
BY_FRAGMENTS = (0, 20, 40, 60, 80, 100)
BY_LETTERS = (0, 60, 75, 87, 99, 100)
SWAPPED = (80, 87, 92, 96, 99, 100)  # Two columns as one text count only where they are nearly the same.
ROUNDS = 15
HIGHEST_START = -1.0  # Rows with nothing to compare do not match.


@dataclass(frozen=True)
class Model:
    """Log odds of a match: `start`, plus for each element what its similarity is worth."""

    bends: Floats  # [element, step + 1]: similarities
    rarity: Flags
    terms: Floats  # [element, step + 1]: the cost of no likeness at all, and then what each step adds
    start: float

    def worth(self) -> Floats:
        """At each bend."""
        return np.cumsum(self.terms * np.array([-1, *[1] * STEPS]), axis=1, dtype=np.float64)

    def needing(self, log_odds: float) -> Self:
        """The model that matches what this one gives more than these odds."""
        return replace(self, start=self.start - log_odds)

    def log_odds(self, pairs: Pairs) -> Floats:
        parts = [pairs.take(np.arange(part.start, part.stop)) for part in slices(len(pairs.left), 1 << 14)]
        terms = self.terms.ravel().astype(np.float32)
        found = [_scaled(self, part, _climbed(self.bends, part)) @ terms for part in parts]
        return np.concatenate([np.empty(0), *found]) + self.start


def bends_of(survey: Survey) -> Floats:
    bends = np.array([BY_FRAGMENTS if each.comparer == "rare-fragments" else BY_LETTERS for each in survey.elements])
    bends[list(survey.swaps)] = SWAPPED
    return bends.astype(float)


def fit(prior: Model, firmness: Floats, pairs: Pairs, labels: Floats, weights: Floats, start: float = 0.01) -> Model:
    """`firmness` says, for each element, how strongly its terms are held to the prior's, and `start` its start.

    No term falls below 0, so a higher similarity is never worth less.
    """
    climbed, model = _climbed(prior.bends, pairs), prior
    wanted, hold = _packed(prior), np.append(np.repeat(firmness, STEPS + 1), start)

    def loss(model: Model) -> float:
        odds = model.start + _scaled(model, pairs, climbed) @ model.terms.ravel().astype(np.float32)
        return float(weights @ (np.logaddexp(0, odds) - labels * odds) + hold @ (_packed(model) - wanted) ** 2 / 2)

    lowest = loss(model)
    for _ in range(ROUNDS):
        inputs, now = np.c_[_scaled(model, pairs, climbed), np.full(len(labels), -1, np.float32)], _packed(model)
        chances = chance(inputs @ now.astype(np.float32) + HIGHEST_START)
        slope = inputs.T @ (weights * (labels - chances)).astype(np.float32) - hold * (now - wanted)
        curve = (inputs.T * (weights * chances * (1 - chances)).astype(np.float32)) @ inputs + np.diag(hold)
        step = _bounded_step(curve, slope, now)
        for size in 0.4 ** np.arange(8):
            moved = now + size * step
            tried = Model(prior.bends, prior.rarity, moved[:-1].reshape(prior.terms.shape), HIGHEST_START - moved[-1])
            if (reached := loss(tried)) < lowest:
                break
        else:
            break
        model, gain, lowest = tried, lowest - reached, reached
        if gain < 1e-3 * lowest:
            break
    return _never_against_equal(model, pairs, labels * weights)


def _never_against_equal(model: Model, pairs: Pairs, matches: Floats) -> Model:
    """Equal values may say nothing, but not less than blanks do."""
    short = np.maximum(-model.worth()[:, -1], 0)
    terms = model.terms.copy()
    terms[:, 0] -= short
    present = (matches @ ~np.isnan(pairs.similarity) + 1) / (matches.sum() + 1)
    return Model(model.bends, model.rarity, terms, model.start - float(present @ short))


def chance(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))


def _bounded_step(curve: Floats, slope: Floats, now: Floats) -> Floats:
    """Newton's step, stopping at 0 each term that it would take below."""
    free = (now > 0) | (slope > 0)
    while True:
        step = np.where(free, 0, -now)
        step[free] = np.linalg.solve(curve[np.ix_(free, free)], (slope - curve @ step)[free])
        below = free & (now + step < 0)
        if not below.any():
            return step
        free &= ~below


def _packed(model: Model) -> Floats:
    return np.append(model.terms, HIGHEST_START - model.start)


def _climbed(bends: Floats, pairs: Pairs) -> np.ndarray:
    """[pair, element, term]: -1, and then how much of each step the similarity climbs. All 0 for a missing value."""
    similarity = pairs.similarity.astype(np.float32)[:, :, None]
    steps = np.clip((similarity - bends[:, :-1].astype(np.float32)) / np.diff(bends).astype(np.float32), 0, 1)
    return np.asarray(np.nan_to_num(np.concatenate([similarity * 0 - 1, steps], axis=2)))


def _scaled(model: Model, pairs: Pairs, climbed: np.ndarray) -> np.ndarray:
    is_for = np.einsum("pet,et->pe", climbed, model.terms.astype(np.float32)) > 0
    scale = np.where(is_for & model.rarity, pairs.rarity, 1).astype(np.float32)
    return np.reshape(climbed * scale[:, :, None], (len(climbed), model.terms.size))
