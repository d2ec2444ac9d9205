"""Where to cut a model's log odds."""

import numpy as np

from matching.engine.suggest.survey import Survey
from tabular.kernels import Floats

CUTS = np.arange(-30, 31) / 10
BLUR, DOUBT = 0.7, 4  # In log odds: how finely pairs are counted, and how far out the model may be.
FEW_PAIRS = 4
CAUTION = 0.6  # The odds needed grow with this power of a row's matches.
MOST_GAINED, MOST_LOST = 0.25, 0.08  # As shares of the matches.


def valley(odds: Floats) -> float:
    """Duplicates and other pairs form two heaps. Guessed labels rank pairs well, but the gap shows where to cut."""
    close = odds[np.abs(odds) < CUTS[-1] + 4 * BLUR]
    counts, edges = np.histogram(close, 120, (CUTS[0] - 4 * BLUR, CUTS[-1] + 4 * BLUR))
    pairs = np.exp(-(((CUTS[:, None] - (edges[1:] + edges[:-1]) / 2) / BLUR) ** 2) / 2) @ counts
    # The cut never moves past many of the pairs. Guesses err towards caution, so it gives up fewer than it gains.
    above = len(odds) - np.searchsorted(np.sort(odds), CUTS, side="right")
    moved = above / max(int((odds > 0).sum()), 1) - ((odds > 0).any())
    cost = np.log(pairs + FEW_PAIRS) + (CUTS / DOUBT) ** 2 / 2
    return float(CUTS[np.argmin(np.where((moved <= MOST_GAINED) & (moved >= -MOST_LOST), cost, np.inf))])


def caution(survey: Survey, odds: Floats) -> float:
    """The log odds that a link needs. In a large cluster a wrong link brings many wrong pairs, and a lost one none."""
    matches = np.bincount(survey.near.left[odds > 0], minlength=1)
    return float(np.log(max(int(matches.sum()) / max(int((matches > 0).sum()), 1), 1))) * CAUTION
