"""Move a model towards a steward's answers, and choose the pairs most worth asking about."""

import numpy as np

from matching.engine.suggest.fitting import Model, fit
from matching.engine.suggest.survey import Pairs, Survey
from tabular.kernels import Flags, Floats, Ints, Longs

FIRMNESS, FIRMNESS_OF_START = 0.5, 0.1
CLEAR = 4  # Log odds, either way, beyond which the model's own verdict counts for something.
CLEAR_PAIRS, CLEAR_WORTH = 300, 2  # On each side, and how many answers they are worth together.
UNSURE_SHARE, FEWEST_UNSURE = 0.15, 40  # Questions are drawn from this many pairs, for each match or in all.
FEW_SAME = 0.25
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


def most_informative(survey: Survey, odds: Floats, decided: Ints, same: Flags, count: int) -> list[tuple[int, int]]:
    """Pairs that the model is least sure of, with no row twice and none between rows that were decided on.

    While hardly any answer is `same`, the model may be looking in the wrong place, so other pairs take turns with them.
    """
    near, draw = survey.near, np.random.default_rng(len(decided))
    is_fresh = ~(np.isin(near.left, decided) & np.isin(near.right, decided))
    by_doubt = np.flatnonzero(is_fresh)[np.argsort(np.abs(odds[is_fresh]), kind="stable")]
    half = max(int(UNSURE_SHARE * (odds > 0).sum()), FEWEST_UNSURE, 4 * count) // 2
    unsure = np.concatenate([by_doubt[odds[by_doubt] > 0][:half], by_doubt[odds[by_doubt] <= 0][:half]])
    offered = unsure[np.argsort(np.abs(odds[unsure]) / SPREAD - draw.gumbel(size=len(unsure)))]
    if same.sum() < FEW_SAME * len(same):
        others = _outstanding(survey, is_fresh & (odds <= 0))
        others = draw.permutation(others[: max(len(others) // 5, count)])[: len(offered)]
        offered = np.insert(offered, np.arange(len(others)), others)
    asked: list[tuple[int, int]] = []
    seen: set[int] = set()
    for a, b in zip(near.left[offered].tolist(), near.right[offered].tolist(), strict=True):
        if len(asked) < count and not {a, b} & seen:
            asked.append((min(a, b), max(a, b)))
            seen |= {a, b}
    return asked


def _outstanding(survey: Survey, wanted: Flags) -> Longs:
    """Rows with their best neighbour in the most telling column, those with the clearest lead over the next first."""
    near = survey.near
    filled = (near.similarity[:, : survey.columns] >= 0).mean(axis=0)
    similarity = np.nan_to_num(near.similarity[:, np.argmax(survey.information * filled)])
    order = np.lexsort((-similarity, near.left))
    best = np.flatnonzero((np.diff(near.left[order], prepend=-1) != 0)[:-1] & wanted[order[:-1]])
    return order[best[np.argsort(similarity[order[best + 1]] - similarity[order[best]], kind="stable")]]
