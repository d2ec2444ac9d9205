"""Which near pairs are duplicates, judged with no labels.

A sort of pair is one of duplicates when its rows share most of their information. The columns that say where count
as one, and cannot make up for the others: housemates share a place, and people who move keep everything else.
"""

from typing import NamedTuple

import numpy as np

from matching.engine.suggest.mixture import memberships
from matching.engine.suggest.roles import derived, places
from matching.engine.suggest.survey import Pairs, Survey
from matching.engine.work import Work
from tabular.kernels import Flags, Floats, Longs

KEPT_WHOLE = 6000  # The closest pairs. Of the rest, ever fewer are kept.
TRIES = 8  # Sorting depends on where it starts, so several tries vote.
MOSTLY_SHARED = 0.6
SURELY_SAME, SURELY_DIFFERENT = 0.7, 0.56
LEAST_RELIABLE = 0.1
MOVING = 0.05  # An allowance for a place that has changed.
FIGURES_COUNT, WITHOUT_FIGURES = 0.15, 0.2  # Leaving figures aside, this much more must be shared.


class Labelled(NamedTuple):
    pairs: Pairs
    weights: Floats  # How many of the near pairs each stands for.
    same: Floats  # How likely each is to be a duplicate,
    different: Floats  # and not to be. What is left of 1 is doubt, which the fitted rule settles.


def guess_labels(survey: Survey, work: Work) -> Labelled:
    pairs, weights = _thinned(survey)
    columns, is_place = np.flatnonzero(~derived(survey)), places(survey)
    seen = pairs._replace(similarity=_unswapped(survey, pairs))
    # Long texts stray into each other's columns, which only the whole row shows.
    has_long_text = any(element.comparer == "rare-fragments" for element in survey.elements[: survey.columns])
    whole_row = [survey.whole_row] if has_long_text and survey.whole_row else []

    def vote(seed: int) -> Floats:
        shares = memberships(survey, seen, weights, np.array([*columns, *whole_row[: seed % 2]]), seed)
        shared = _shared(survey, seen, shares * weights, columns, is_place[columns], whole_row)
        verdicts = [shared >= SURELY_SAME, (shared > SURELY_DIFFERENT) & (shared < SURELY_SAME)]
        return np.asarray(np.array(verdicts, float) @ shares)

    same, doubt = np.mean(list(work.map(vote, range(TRIES))), axis=0)
    return Labelled(pairs, weights, same, np.maximum(1 - same - doubt, 0))


def _shared(
    survey: Survey, pairs: Pairs, counts: Floats, columns: Longs, is_place: Flags, whole_row: list[int]
) -> Floats:
    """For each sort, the share of its rows' information that they have in common. All 0 if none has enough."""
    similarity, rarity = pairs.similarity[:, columns], pairs.rarity[:, columns]
    present, random = ~np.isnan(similarity), survey.random.similarity[:, columns]
    # In a very small table, the random pairs are largely the duplicates.
    usual = np.nansum(random, axis=0) / ((random >= 0).sum(axis=0) + 1) * (1 - 2 / max(survey.fields.rows, 2))
    agreed = counts @ np.nan_to_num((similarity - usual) / (100.01 - usual))
    compared = counts @ present + 1e-9

    def share(agreed: Floats, worth: Floats) -> Floats:
        once = np.where(is_place, worth * worth[is_place].max(initial=0) / (worth[is_place].sum() + 1e-9), worth)
        own = worth if is_place.all() else worth * ~is_place
        with_place, without = (agreed @ each / (compared @ each + 1e-9) for each in (once, own))
        return np.asarray(np.minimum(with_place + MOVING, without))

    worth = survey.information[columns] + 0.1
    plain = share(agreed, worth)
    if whole_row and not is_place.any():
        as_one_text = counts @ np.nan_to_num(pairs.similarity[:, whole_row[0]]) / (100 * counts.sum(axis=1) + 1e-9)
        plain = (plain + as_one_text) / 2
    # Amounts and dates of entry change from copy to copy, which must not hide that everything else agrees.
    elements = [survey.elements[column] for column in columns]
    figures = np.array([e.comparer == "edit-distance" and not survey.document.named(e.domain).kind for e in elements])
    if (~figures).sum() > 1:
        plain = np.maximum(plain, share(agreed, worth * np.where(figures, FIGURES_COUNT, 1)) - WITHOUT_FIGURES)
    likely = (plain >= MOSTLY_SHARED) & (counts.sum(axis=1) > 0.5)
    if not likely.any():
        return np.zeros(len(plain))
    # A column that even duplicates seldom share counts less, and so do values commoner than theirs.
    reliable = ((agreed[likely].sum(axis=0) + 1) / (compared[likely].sum(axis=0) + 1)).clip(LEAST_RELIABLE, 1)
    rare = counts @ (rarity * present)
    typical = rare[likely].sum(axis=0) / compared[likely].sum(axis=0)
    return share(agreed * np.minimum((rare / compared + 0.1) / (typical + 0.1), 1), worth * reliable)


def _unswapped(survey: Survey, pairs: Pairs) -> Floats:
    """The similarities, where values that have traded places count as being where they belong."""
    similarity = pairs.similarity.copy()
    for element, members in survey.swaps.items():
        crossed = np.flatnonzero((similarity[:, element] >= 75) & ~(similarity[:, members] >= 60).any(axis=1))
        similarity[crossed[:, None], members] = similarity[crossed, element, None]
    return similarity


def _thinned(survey: Survey) -> tuple[Pairs, Floats]:
    near = survey.near
    order = np.argsort(-np.nansum(near.similarity * near.rarity, axis=1), kind="stable")
    strides = np.maximum(np.arange(len(order)) / KEPT_WHOLE, 1)
    kept = np.flatnonzero(np.diff(np.floor(np.cumsum(1 / strides)), prepend=0))
    return near.take(order[kept]), strides[kept]
