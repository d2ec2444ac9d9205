"""Move a model towards a steward's answers, and choose the pairs most worth asking about."""

import numpy as np

from matching.engine.suggest.fitting import Model, fit
from matching.engine.suggest.survey import Pairs, Survey
from tabular.kernels import Flags, Floats, Ints

FIRMNESS, FIRMNESS_OF_START = 0.5, 0.1
CLEAR = 4  # Log odds, either way, beyond which the model's own verdict counts for something.
CLEAR_PAIRS, CLEAR_WORTH = 300, 2  # On each side, and how many answers they are worth together.
UNSURE_SHARE, FEWEST_UNSURE = 0.15, 40  # Questions are drawn from this many pairs, for each match or in all.
SPREAD = 3  # In log odds. The model may be further out than it believes.


class Pupil:
    """What was learnt with no labels, ready to be corrected."""

    def __init__(self, survey: Survey, model: Model):
        self.survey, self.model = survey, model
        odds = model.log_odds(survey.near)
        sides = [np.flatnonzero(odds > CLEAR), np.flatnonzero(odds < -CLEAR)]
        sides = [side[:: 1 + len(side) // CLEAR_PAIRS] for side in sides]
        self._clear = survey.near.take(np.concatenate(sides))
        self._labels = np.repeat([1.0, 0.0], [len(side) for side in sides])
        self._weights = np.concatenate([np.full(len(side), CLEAR_WORTH / max(len(side), 1)) for side in sides])

    def taught(self, pairs: Pairs, same: Flags) -> Model:
        if not len(same):
            return self.model
        labels, weights = np.append(self._labels, same), np.append(self._weights, np.ones(len(same)))
        firmness = np.full(len(self.survey.elements), FIRMNESS)
        return fit(self.model, firmness, self._clear.followed_by(pairs), labels, weights, FIRMNESS_OF_START)


def caution(survey: Survey, odds: Floats) -> float:
    """The log odds that a link needs. In a large cluster a wrong link brings many wrong pairs, and a lost one none."""
    matches = np.bincount(survey.near.left[odds > 0], minlength=1)
    return float(np.log(max(matches.sum() / max((matches > 0).sum(), 1), 1))) / 2


def most_informative(survey: Survey, odds: Floats, decided: Ints, count: int) -> list[tuple[int, int]]:
    """Pairs drawn from those that the model is least sure of, with no row twice and none that was decided on."""
    near = survey.near
    fresh = np.flatnonzero(~(np.isin(near.left, decided) & np.isin(near.right, decided)))
    by_doubt = fresh[np.argsort(np.abs(odds[fresh]), kind="stable")]
    half = max(int(UNSURE_SHARE * (odds > 0).sum()), FEWEST_UNSURE, 4 * count) // 2
    unsure = np.concatenate([by_doubt[odds[by_doubt] > 0][:half], by_doubt[odds[by_doubt] <= 0][:half]])
    draw = np.random.default_rng(len(decided))
    unsure = unsure[np.argsort(np.abs(odds[unsure]) / SPREAD - draw.gumbel(size=len(unsure)))]
    asked: list[tuple[int, int]] = []
    seen: set[int] = set()
    for a, b in zip(near.left[unsure].tolist(), near.right[unsure].tolist(), strict=True):
        if len(asked) < count and not {a, b} & seen:
            asked.append((min(a, b), max(a, b)))
            seen |= {a, b}
    return asked
