"""Apply a reviewer's decisions to groups.

`same` corrects the left value to the right one, which becomes canonical and need not be in the table. If the left one
was canonical, its whole group follows. Between keys, `same` only joins. `different` takes one of the two out of the
group that they share.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from matching.engine.components import components
from matching.engine.fuzzy.decisions import contradiction, keys, plain, read_lines
from matching.engine.fuzzy.spellings import Spellings
from tabular.kernels import Ints

ABSENT = -1


class Line(NamedTuple):
    left: int  # A spelling.
    right: int  # A spelling, or ABSENT.
    left_value: str
    right_value: str
    is_typed: bool  # No row spells the right value just so.
    same: bool


@dataclass(frozen=True)
class Reviewed:
    canonical: Ints  # For each spelling.
    typed: dict[int, str]  # The values that replace canonical spellings.
    unused: int


def apply_decisions(spellings: Spellings, canonical: Ints, decisions: pl.DataFrame, key: str | None) -> Reviewed:
    given = read_lines(decisions)
    lines = _resolve(given, spellings, key)
    groups, typed = _join([line for line in lines if line.same], spellings, canonical, directed=key is None)
    _part(lines, spellings, groups)
    return Reviewed(groups, typed, len(given) - len(lines))


def _resolve(lines: pl.DataFrame, spellings: Spellings, key: str | None) -> list[Line]:
    """The lines that apply to this table."""
    if key is not None:
        names = keys(spellings.table, key, "input")
        left, right = (_look_up(lines[side].str.strip_chars(), names, spellings.of_row) for side in ("left", "right"))
        is_typed, may_be_new = pl.repeat(False, len(lines), eager=True), pl.lit(False)
    else:
        by_count = np.argsort(-spellings.counts, kind="stable").astype(np.int32)
        names, comparison = spellings.labels().gather(by_count), spellings.comparison
        left, right = (_look_up(lines[side], names, by_count) for side in ("left", "right"))
        is_typed, may_be_new = right.is_null(), pl.col("same")
        if left.has_nulls() or right.has_nulls():
            names = plain(names, comparison).replace("", None)
            left = left.fill_null(_look_up(plain(lines["left"], comparison), names, by_count))
            right = right.fill_null(_look_up(plain(lines["right"], comparison), names, by_count))
    # To differ from a typed value is to differ from the spelling that was corrected to it.
    corrected = pl.col("a").filter(pl.col("same")).drop_nulls().first().over("right")
    found = lines.select(a=left, b=right, left="left", right="right", is_typed=is_typed, same="same")
    found = found.with_columns(pl.col("b").fill_null(pl.when(~pl.col("same")).then(corrected)))
    found = found.filter(pl.col("a").is_not_null(), pl.col("b").is_not_null() | may_be_new)
    return [Line(*line) for line in found.with_columns(pl.col("b").fill_null(ABSENT)).rows()]


def _look_up(wanted: pl.Series, names: pl.Series, spelling: Ints) -> pl.Series:
    named = pl.DataFrame({"name": names, "spelling": spelling}).filter(pl.col("name").is_in(wanted.implode()))
    named = named.unique("name", keep="first")
    return wanted.to_frame("name").join(named, on="name", how="left", maintain_order="left")["spelling"]


def _join(lines: list[Line], spellings: Spellings, canonical: Ints, directed: bool) -> tuple[Ints, dict[int, str]]:
    """A group keeps the number of its first canonical spelling; a typed value's group gets a number after them all."""
    distinct_row, counts, size = spellings.distinct_rows, spellings.counts, len(canonical)
    moved: dict[int, int] = {}  # A distinct row's new group.
    merged = np.arange(size + len(lines), dtype=np.int32)
    heads = merged.copy()
    typed: dict[int, str] = {}
    new_groups: dict[str, int] = {}
    corrected: set[int] = set()

    def group_of(spelling: int) -> int:
        return root(moved.get(distinct_row[spelling], canonical[spelling]))

    def root(group: int) -> int:
        while merged[group] != group:
            merged[group] = merged[merged[group]]
            group = merged[group]
        return int(group)

    for left, right, _, value, is_typed, _ in lines:
        if not directed and (counts[heads[group_of(left)]], -left) > (counts[heads[group_of(right)]], -right):
            left, right = right, left
        source = group_of(left)
        target = group_of(right) if right != ABSENT else root(new_groups.setdefault(value, size + len(new_groups)))
        leads = distinct_row[heads[source]] == distinct_row[left]
        if leads:
            merged[source] = target
        else:
            moved[distinct_row[left]] = target
        if right == ABSENT:
            if heads[target] >= size or counts[left] > counts[heads[target]]:
                heads[target] = left
            typed[target] = value
        elif directed and (right not in corrected or left == right or (leads and source == target)):
            heads[target] = right
            typed.pop(target, None)
            if is_typed:
                typed[target] = value
        if left != right:
            corrected.add(left)

    groups = np.full(len(spellings.nearest.rows), ABSENT, np.int32)
    groups[list(moved)] = list(moved.values())
    groups = np.where(groups[distinct_row] == ABSENT, canonical, groups[distinct_row])
    while not np.array_equal(merged[merged], merged):
        merged = merged[merged]
    return heads[merged[groups]], {int(heads[group]): value for group, value in typed.items() if merged[group] == group}


def _part(lines: list[Line], spellings: Spellings, canonical: Ints) -> None:
    """Whoever leaves a group takes along its equals, and those that were marked the same."""
    apart = [line for line in lines if not line.same]
    if not apart:
        return
    size, distinct_row = len(canonical), spellings.distinct_rows
    first_with: dict[str, int] = {}
    ties = [
        (line.left, first_with.setdefault(line.right_value, line.left) if line.right == ABSENT else line.right)
        for line in lines
        if line.same
    ]
    lefts, rights = np.array(ties, np.int32).reshape(-1, 2).T.copy()
    tied = components(size, lefts, rights)
    family = components(len(spellings.nearest.rows), distinct_row[lefts], distinct_row[rights])[distinct_row]
    members = defaultdict(list)
    for spelling in np.flatnonzero(np.isin(family, family[[side for line in apart for side in line[:2]]])):
        members[family[spelling]].append(spelling)

    for left, right, left_value, right_value, _, _ in apart:
        if tied[left] == tied[right]:
            raise contradiction(left_value, right_value)
        if (head := canonical[left]) != canonical[right]:
            continue
        bond = tied if family[left] == family[right] else family
        leaver = right if bond[left] == bond[head] else left
        leaving = [each for each in members[family[leaver]] if bond[each] == bond[leaver] and canonical[each] == head]
        canonical[leaving] = max(leaving, key=lambda each: spellings.counts[each])
