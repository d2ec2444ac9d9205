"""Sort near pairs into sorts by which columns agree, with no labels.

Duplicates make one or more sorts. So do housemates, namesakes and the tracks of an album, each of which shares some
columns and not others. Pairs that agree no more than chance explains belong to no sort.
"""

import numpy as np
from numpy.typing import NDArray

from matching.engine.suggest.survey import Pairs, Survey
from tabular.kernels import Floats, Longs

SORTS = 14
ROUNDS = 30
EDGES = np.array([12, 25, 40, 55, 70, 85, 99.5])  # Between grades of similarity.
EQUAL = len(EDGES)
BLANK = EQUAL + 1
SMOOTHING = 0.05

Shares = NDArray[np.float32]


def memberships(survey: Survey, pairs: Pairs, weights: Floats, elements: Longs, seed: int) -> Shares:
    """[sort, pair]: how likely each pair is to be of each sort, judged by these elements. The rest of 1 is chance."""
    grades = _grades(pairs.similarity[:, elements])
    by_chance = _by_chance(survey, pairs, elements, grades)
    # Where chance would bring more such pairs than there are pairs of any sort, it is the only explanation.
    unusual = np.flatnonzero(by_chance < np.log(weights.sum() + 1))
    by_chance, stands_for = by_chance[unusual], weights[unusual].astype(np.float32)
    seen = np.zeros((len(unusual), len(elements) * (BLANK + 1)), np.float32)
    np.put_along_axis(seen, grades[unusual] + np.arange(len(elements)) * (BLANK + 1), 1, axis=1)
    shares = _first_guess(pairs.similarity[np.ix_(unusual, elements)], seed)
    for _ in range(ROUNDS):
        shares *= stands_for
        counts = (shares @ seen).reshape(len(shares), len(elements), BLANK + 1) + SMOOTHING
        logs = np.log(counts / counts[:, :, :BLANK].sum(axis=2, keepdims=True))
        logs[:, :, BLANK] = 0
        expected = logs.reshape(len(logs), -1) @ seen.T + np.log(shares.sum(axis=1, keepdims=True) + 1e-6)
        highest = np.maximum(expected.max(axis=0), by_chance)
        shares = np.exp(np.maximum(expected - highest, -40))
        shares /= shares.sum(axis=0) + np.exp(by_chance - highest)
    found = np.zeros((len(shares), len(weights)), np.float32)
    found[:, unusual] = shares
    return found


def _grades(similarity: Floats) -> Longs:
    return np.where(np.isnan(similarity), BLANK, np.searchsorted(EDGES, np.nan_to_num(similarity)))


def _by_chance(survey: Survey, pairs: Pairs, elements: Longs, grades: Longs) -> Shares:
    """The logarithm of how many such pairs the sampled rows would have if columns were dealt out independently."""
    rows = survey.fields.rows
    logs = np.full(len(grades), np.log(len(survey.sampled) * rows))
    for element, own, random in zip(elements, grades.T, _grades(survey.random.similarity[:, elements]).T, strict=True):
        counts = np.bincount(random, minlength=BLANK + 1) + 0.5
        usual = np.log(counts / counts[:BLANK].sum())
        usual[BLANK] = 0
        # The pair's own two cells do not show that a value is common. The other rows do, or else the column's habit.
        column = survey.fields.columns[element]
        filled = max(int((column.codes >= 0).sum()), 1)
        others = rows ** (1.0 - pairs.rarity[:, element]) - 1 + min(2 * (1 - len(column.texts) / filled), 1)
        logs += np.where(own == EQUAL, np.log(np.maximum(others, 1e-6) / filled), usual[own])
    return logs.astype(np.float32)


def _first_guess(similarity: Floats, seed: int) -> Shares:
    """Sorts start from pairs that are far from each other, as in k-means++. The first agrees in everything."""
    points, draw = np.nan_to_num(similarity.T / 100, nan=0.5).astype(np.float32), np.random.default_rng(seed)
    distances = [((points - 1) ** 2).sum(axis=0)]
    nearest = distances[0].astype(float)
    while len(distances) < SORTS and nearest.sum() > 0:
        centre = points[:, draw.choice(len(nearest), p=nearest / nearest.sum()), None]
        distances.append(((points - centre) ** 2).sum(axis=0))
        nearest = np.minimum(nearest, distances[-1])
    closeness = np.exp(-4 * (np.array(distances) - nearest).clip(max=10))
    shares: Shares = (closeness / closeness.sum(axis=0)).astype(np.float32)
    return shares
