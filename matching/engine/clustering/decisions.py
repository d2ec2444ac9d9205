"""What people have decided about rows, which outranks the rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from matching.engine.clustering.components import components
from matching.engine.keys import inverse
from tabular.kernels import Ints

Pairs = Sequence[tuple[int, int]] | NDArray[np.int32]


@dataclass(frozen=True)
class Decisions:
    """Rows are positions in the table."""

    same: Pairs = ()
    different: Pairs = ()
    approved: Pairs = ()  # An approved cluster's pivot with each of its other rows. They stay together.
    pivots: Sequence[int] | Ints = ()  # Chosen by a person.

    def rows(self) -> Ints:
        """Every row that a decision is about, some more than once."""
        pairs = [*sides(self.same), *sides(self.different), *sides(self.approved)]
        return np.concatenate([np.asarray(self.pivots, np.int32), *pairs])

    def together(self) -> tuple[Ints, Ints]:
        """Pairs that must share a cluster."""
        left, right = np.concatenate([sides(self.same), sides(self.approved)], axis=1)
        return left, right

    def among(self, rows: Ints) -> Decisions:
        """The decisions among these rows, with each row replaced by its place in the list."""
        places = inverse(rows, int(max(rows.max(initial=0), self.rows().max(initial=0))) + 1)

        def moved(pairs: Pairs) -> Ints:
            placed: Ints = places[sides(pairs).T]
            return placed[(placed >= 0).all(axis=1)]

        pivots = places[np.asarray(self.pivots, np.int32)]
        return Decisions(moved(self.same), moved(self.different), moved(self.approved), pivots[pivots >= 0])

    def same_as(self, rows: int) -> Ints:
        """For each row, the first row that it was marked the same as, directly or through others; or itself."""
        left, right = sides(self.same)
        return components(rows, left, right)

    def approvals(self, rows: int) -> Ints:
        """For each row, a number that it shares with the rows it was approved with; or -1."""
        left, right = pairs = sides(self.approved)
        approval = np.full(rows, -1, np.int32)
        approval[pairs] = components(rows, left, right)[pairs]
        return approval


def sides(pairs: Pairs) -> Ints:
    """The pairs' left rows, and their right rows."""
    return np.ascontiguousarray(np.asarray(pairs, np.int32).reshape(-1, 2).T)
