"""A group with its spellings, ready to be shown."""

from dataclasses import dataclass

import numpy as np
from django.utils.safestring import SafeString

from matching.engine.fuzzy.decisions import BETWEEN_COLUMNS
from matching.grouping.state import State
from matching.review.differences import highlighted
from tabular.kernels import Longs
from tabular.values import as_text


@dataclass(frozen=True)
class Member:
    spelling: int
    value: str
    cells: list[SafeString]
    rows: int
    score: float


@dataclass(frozen=True)
class Block:
    head: int
    clean: str
    inputs: list[tuple[str, str, bool]]  # For each compared column: its name, its clean cell, and if it can be typed.
    is_typed: bool
    rows: int
    size: int
    members: list[Member]

    @property
    def hidden(self) -> int:
        return self.size - len(self.members)

    @property
    def is_blank(self) -> bool:
        return not self.clean.replace(BETWEEN_COLUMNS, "").strip()


def block_of(state: State, head: int, shown: slice) -> Block:
    spellings, everyone = state.spellings, state.members(head)
    names, members = [each.column for each in spellings.comparison.columns], everyone[shown]
    clean, *cells = _cells(state, np.append(head, members))
    if typed := state.grouping.reviewed.typed.get(head):
        parts = typed.split(BETWEEN_COLUMNS, len(names) - 1)
        clean = [*parts, *clean[len(parts) :]]
    lines = [
        Member(
            spelling,
            state.spellings.values[spelling],
            [highlighted(cell, other) for cell, other in zip(own, clean, strict=True)],
            spellings.counts[spelling],
            state.grouping.scores[spelling],
        )
        for spelling, own in zip(members.tolist(), cells, strict=True)
    ]
    inputs = [(name, clean[at], at < len(spellings.comparison.fuzzy)) for at, name in enumerate(names)]
    return Block(
        head, state.clean(head), inputs, bool(typed), int(spellings.counts[everyone].sum()), len(everyone), lines
    )


def nearest_groups(state: State, head: int) -> list[int]:
    """The other groups that hold a near neighbour of one of this group's spellings, nearest first."""
    spellings = state.spellings
    distinct_rows = spellings.distinct_rows
    own = distinct_rows[state.members(head)]
    # Its own distinct rows come first: a spelling that differs only in case may have been dropped.
    order = np.argsort(-spellings.nearest.similarities[own], axis=None, kind="stable")
    near = np.append(own, spellings.nearest.rows[own].ravel()[order])
    rank = {row: place for place, row in reversed(list(enumerate(near.tolist())))}
    found = sorted(np.flatnonzero(np.isin(distinct_rows, near)), key=lambda each: rank[int(distinct_rows[each])])
    return [each for each in dict.fromkeys(state.canonical[found].tolist()) if each != head]


def _cells(state: State, members: Longs) -> list[list[str]]:
    spellings = state.spellings
    rows = spellings.first_rows[members]
    cells = (as_text(spellings.table[each.column][rows]).fill_null("") for each in spellings.comparison.columns)
    return [list(row) for row in zip(*cells, strict=True)]
