"""How likely each match is to be the right row.

A match has evidence for it: the logarithm of how much more often right matches look like it than wrong ones. How far
that goes depends on how many of the input's rows have a match at all, which is estimated from the rows themselves.
"""

import numpy as np

from matching.engine.fuzzy.compare import OTHER_NUMBER, OTHER_TELLING, SHARED
from matching.engine.fuzzy.search import NONE, RIVALS, Found
from tabular.kernels import Floats

PRIOR_ROWS = 10  # A few rows say little, so the estimate starts from this many, half of them with a match.
FEW_ROWS = 100
RIVALRY = 8  # A row that is twice as far from equal is 2 ** RIVALRY times less likely.
MOST = 0.999  # Only an equal row, or a person, gives certainty.
_LEVELS = np.arange(-12, 16, 0.125)


def evidence_for(found: Found, details: Floats, reference_rows: int) -> Floats:
    """For each row's best match, with the details of that comparison. The docs say what the terms were fitted on."""
    best, second, last = found.similarities[:, [0, 1, RIVALS - 1]].clip(0).T
    # Where there are few rows to choose from, the lack of a rival says little. Usual ones stand in.
    few = (found.rows[:, RIVALS - 1] == NONE) | (reference_rows < FEW_ROWS)
    second, last = np.maximum([second, last], np.minimum(best, [[0.35], [0.25]]) * few)
    terms = [
        -0.84 * np.log(_distance(best)),
        0.46 * np.log(_distance(second) / _distance(best)),
        2.8 * np.sqrt(best - second),
        2.18 * np.sqrt(best - last),
        1.65 * np.log(details[:, SHARED] + 0.3),
        -1.02 * details[:, OTHER_NUMBER],
        -0.38 * details[:, OTHER_TELLING],
    ]
    return np.asarray(sum(terms) - 0.058 * np.log(max(reference_rows, FEW_ROWS)) - 4.6)


def estimate_share(evidence: Floats) -> float:
    """The share of these rows whose best match is right: the one at which it equals their mean confidence."""
    counts, share = _counts(evidence), 0.5
    for _ in range(200):
        right = float(counts @ _chance(with_share(_LEVELS, share)))
        before, share = share, (right + PRIOR_ROWS / 2) / (len(evidence) + PRIOR_ROWS)
        if abs(share - before) < 1e-4:
            break
    return round(share, 4)


def with_share(evidence: Floats, share: float) -> Floats:
    """The logarithm of the odds."""
    share = min(max(share, 1 - MOST), MOST)
    return np.asarray(evidence + np.log(share / (1 - share)))


def against_decoys(evidence: Floats, decoys: Floats) -> tuple[float, float]:
    """The slope and intercept that turn evidence into log odds, as this reference's own rows suggest.

    A decoy is a row of the reference looked up among the others, so it shows what a row without a match finds here: a
    housemate, or last year's edition. Where the input's rows are no commoner than decoys, they are wrong too. The model
    is input rows per decoy = unmatched share * (1 + odds), fitted by scoring steps, with priors for small tables.
    """
    inputs, both = _counts(evidence), _counts(np.concatenate([evidence, decoys]))
    fit, firmness = np.zeros(3), np.array([0.25, 11.0, 0.45])  # Log odds of no match, log slope, intercept.
    for _ in range(60):
        unmatched, sloped = _chance(fit[:1])[0], np.exp(fit[1]) * _LEVELS
        right = _chance(sloped + fit[2])
        is_input = _chance(np.log(len(evidence) / len(decoys) * unmatched) + np.logaddexp(0, sloped + fit[2]))
        slopes = np.stack([np.full(len(_LEVELS), 1 - unmatched), right * sloped, right])
        curvature = slopes * both * is_input * (1 - is_input) @ slopes.T + np.diag(firmness)
        step = np.linalg.solve(curvature, slopes @ (inputs - both * is_input) - firmness * fit)
        fit += step * 0.5 / max(np.abs(step).max(), 1)
    return float(np.exp(fit[1])), float(fit[2])


def confidences(found: Found, log_odds: Floats) -> Floats:
    """For every match of each row, given the odds of its best. A row's confidences total 1 at most."""
    best = found.similarities[:, :1]
    likelihoods = (_distance(best) / _distance(found.similarities)) ** RIVALRY * (found.rows != NONE)
    first = np.minimum(_chance(log_odds), 1 / likelihoods.sum(axis=1).clip(1)).clip(0, MOST)
    return np.asarray(np.where(best == 1, found.similarities == 1, first[:, None] * likelihoods))


def _distance(similarities: Floats) -> Floats:
    return 1.02 - similarities


def _chance(log_odds: Floats) -> Floats:
    return np.asarray(0.5 + np.tanh(log_odds / 2) / 2)


def _counts(evidence: Floats) -> Floats:
    """How many rows are at each level. Sums over levels are quick, and the same in any order of the rows."""
    levels = np.searchsorted((_LEVELS[1:] + _LEVELS[:-1]) / 2, evidence)
    return np.bincount(levels, minlength=len(_LEVELS)).astype(float)
