"""How likely each match is to be the right row."""

import numpy as np

from matching.engine.fuzzy.search import NONE, Found
from tabular.kernels import Floats

SHARPNESS = 30.0


def confidences(found: Found) -> Floats:
    best = found.similarities[:, :1]
    odds = np.exp(SHARPNESS * (found.similarities - best)) * (found.rows != NONE)
    shares = odds / (odds.sum(axis=1, keepdims=True) + np.exp(SHARPNESS / 3 * (0.65 - best)))
    return np.asarray(np.where(best == 1, found.similarities == 1, shares))
