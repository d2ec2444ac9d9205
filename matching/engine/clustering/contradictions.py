"""Decisions that cannot hold together, or together with must_agree."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from matching.engine.clustering.components import components
from matching.engine.clustering.decisions import Decisions, sides
from tabular.errors import InputError
from tabular.kernels import Ints


class ContradictionError(InputError):
    def __init__(self, rows: tuple[int, int], cause: str):
        self.rows, self.cause = rows, cause
        super().__init__(self.describe(lambda row: f"row {row + 1:,}"))

    def describe(self, name: Callable[[int], str]) -> str:
        return f"The decisions make {name(self.rows[0])} and {name(self.rows[1])} the same, but {self.cause}."


def consistent(decisions: Decisions, positions: Ints, agreeing: Mapping[str, Ints]) -> Decisions:
    """Refuse a `same` that cannot hold. An approval that cannot is dropped, so that its cluster is proposed anew.

    Rows are places in `positions`. `agreeing` gives each column that must agree, under the words for a breach of it.
    """
    if not len(decisions.same) and not len(decisions.approved):
        return decisions
    for cause, (left, right) in _clashes(decisions.same_as(len(positions)), decisions, agreeing).items():
        if len(left):
            raise ContradictionError((int(positions[left[0]]), int(positions[right[0]])), cause)
    group = components(len(positions), *decisions.together())
    broken = group[np.concatenate([left for left, _ in _clashes(group, decisions, agreeing).values()])]
    approved = sides(decisions.approved).T
    return replace(decisions, approved=approved[~np.isin(group[approved[:, 0]], broken)])


def _clashes(group: Ints, decisions: Decisions, agreeing: Mapping[str, Ints]) -> dict[str, Ints]:
    """For each cause, pairs of rows that are in one group and may not be."""
    different = sides(decisions.different)
    clashes = {"also mark them as different": different[:, group[different[0]] == group[different[1]]]}
    decided = np.unique(np.concatenate(decisions.together()))
    for cause, values in agreeing.items():
        rows = decided[values[decided] >= 0]
        rows = rows[np.argsort(group[rows], kind="stable")]
        pairs = np.stack([rows[:-1], rows[1:]])
        clashes[cause] = pairs[:, (group[pairs[0]] == group[pairs[1]]) & (values[pairs[0]] != values[pairs[1]])]
    return clashes
