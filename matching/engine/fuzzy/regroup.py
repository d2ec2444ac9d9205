"""Apply a reviewer's decisions to groups.

`same` corrects the left value to the right one, which becomes canonical and need not be in the table. If the left one
was canonical, its whole group follows. Between keys, `same` only joins. `different` takes one of the two out of the
group that they share.

Lines that were decided together, with the same `when` or none, may not contradict each other. Later ones start from
the groups that earlier ones left, so a review can be played again step by step.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from matching.engine.clustering.components import components
from matching.engine.fuzzy.decisions import contradiction, keys, plain, read_lines
from matching.engine.fuzzy.spellings import Spellings
from matching.engine.keys import as_in_table
from tabular.kernels import Ints, Longs

ABSENT = -1


class Line(NamedTuple):
    left: int  # A spelling.
    right: int  # A spelling, or ABSENT.
    left_value: str
    right_value: str
    is_typed: bool  # No row spells the right value just so.
    same: bool
    when: str


@dataclass(frozen=True)
class Reviewed:
    canonical: Ints  # For each spelling.
    typed: dict[int, str]  # The values that replace canonical spellings.
    unused: int


def apply_decisions(spellings: Spellings, canonical: Ints, decisions: pl.DataFrame, key: str | None) -> Reviewed:
    given = read_lines(decisions)
    lines = _resolve(given, spellings, key)
    groups = _Groups(spellings, canonical, lines)
    for _, step in groupby(lines, lambda line: line.when):
        together = list(step)
        groups.join([line for line in together if line.same], directed=key is None)
        groups.part(together)
    canonical = canonical.copy()
    canonical[list(groups.of)] = [group.head for group in groups.of.values()]
    typed = {group.head: group.typed for group in groups.of.values() if group.typed}
    return Reviewed(canonical, typed, len(given) - len(lines))


def _resolve(lines: pl.DataFrame, spellings: Spellings, key: str | None) -> list[Line]:
    """The lines that apply to this table."""
    if key is not None:
        names = keys(spellings.table, key, "input")
        rows = (_look_up(as_in_table(lines[side].str.strip_chars(), names), names) for side in ("left", "right"))
        left, right = (pl.Series(spellings.of_row).gather(each) for each in rows)
        is_typed, may_be_new = pl.repeat(False, len(lines), eager=True), pl.lit(False)
    else:
        left, right = (_look_up(lines[side], spellings.values, spellings.counts) for side in ("left", "right"))
        is_typed, may_be_new = right.is_null(), pl.col("same")
        left, right = (
            _or_in_any_case(each, lines[side], spellings) for each, side in ((left, "left"), (right, "right"))
        )
    # To differ from a typed value is to differ from the spelling that was corrected to it.
    corrected = pl.col("a").filter(pl.col("same")).drop_nulls().first().over("right")
    found = lines.select(a=left, b=right, left="left", right="right", is_typed=is_typed, same="same", when="when")
    found = found.with_columns(pl.col("b").fill_null(pl.when(~pl.col("same")).then(corrected)))
    found = found.filter(pl.col("a").is_not_null(), pl.col("b").is_not_null() | may_be_new)
    return [Line(*line) for line in found.with_columns(pl.col("b").fill_null(ABSENT)).rows()]


def _or_in_any_case(found: pl.Series, written: pl.Series, spellings: Spellings) -> pl.Series:
    if not found.has_nulls():
        return found
    wanted = plain(written, spellings.comparison).replace("", None)
    return found.fill_null(_look_up(wanted, spellings.names, spellings.counts))


def _look_up(wanted: pl.Series, names: pl.Series, counts: Longs | None = None) -> pl.Series:
    """Where each is among the names. Of several places, the one with the highest count."""
    places = names.is_in(wanted.implode()).arg_true().cast(pl.Int32)
    if counts is not None:
        places = places.gather(np.argsort(-counts[places.to_numpy()], kind="stable"))
    named = pl.DataFrame({"name": names.gather(places), "place": places}).unique("name", keep="first")
    return wanted.to_frame("name").join(named, on="name", how="left", maintain_order="left")["place"]


@dataclass(eq=False)
class _Group:
    head: int
    members: set[int]
    typed: str | None = None


class _Groups:
    """The groups that the lines are about, as they stand between one line and the next."""

    def __init__(self, spellings: Spellings, canonical: Ints, lines: list[Line]):
        self.counts, self.distinct_row = spellings.counts, spellings.distinct_rows
        self.of: dict[int, _Group] = {}
        self.equals: dict[int, list[int]] = defaultdict(list)  # By distinct row.
        self.by_typed: dict[str, _Group] = {}
        is_named = np.zeros(len(canonical), bool)
        is_named[canonical[[side for line in lines for side in line[:2] if side != ABSENT]]] = True
        members = np.flatnonzero(is_named[canonical])
        groups = {head: _Group(head, set()) for head in np.flatnonzero(is_named).tolist()}
        for spelling, head, row in np.stack([members, canonical[members], self.distinct_row[members]], 1).tolist():
            self.of[spelling] = groups[head]
            groups[head].members.add(spelling)
            self.equals[row].append(spelling)

    def join(self, lines: list[Line], directed: bool) -> None:
        counts, distinct_row = self.counts, self.distinct_row
        corrected: set[int] = set()
        for left, right, _, value, is_typed, *_ in lines:
            if not directed and (counts[self.of[left].head], -left) > (counts[self.of[right].head], -right):
                left, right = right, left
            source, target = self.of[left], self._typed(value, left) if right == ABSENT else self.of[right]
            leads = distinct_row[source.head] == distinct_row[left]
            if source is not target:
                equals = source.members.intersection(self.equals[distinct_row[left]])
                self._move(set(source.members) if leads else equals, source, target)
            if right == ABSENT:
                target.head = left if counts[left] > counts[target.head] else target.head
            elif directed and (right not in corrected or left == right or (leads and source is target)):
                # To join a group through its canonical spelling is to take any value that was typed for it.
                kept = target.typed if left != right == target.head else None
                target.head, target.typed = right, value if is_typed else kept
            if left != right:
                corrected.add(left)

    def part(self, lines: list[Line]) -> None:
        """Whoever leaves a group takes along its equals, and those that these lines mark the same."""
        apart = [line for line in lines if not line.same]
        if not apart:
            return
        first_with: dict[str, int] = {}
        ties = [
            (line.left, first_with.setdefault(line.right_value, line.left) if line.right == ABSENT else line.right)
            for line in lines
            if line.same
        ]
        tied, family = _bond(ties, int), _bond(ties, lambda spelling: int(self.distinct_row[spelling]))
        for left, right, left_value, right_value, *_ in apart:
            if tied(left) == tied(right):
                raise contradiction(left_value, right_value)
            if (group := self.of[left]) is self.of[right]:
                bond = tied if family(left) == family(right) else family
                leaver = right if bond(left) == bond(group.head) else left
                leaving = {each for each in group.members if bond(each) == bond(leaver)}
                self._move(leaving, group, _Group(max(sorted(leaving), key=lambda each: self.counts[each]), set()))

    def _typed(self, value: str, head: int) -> _Group:
        group = self.by_typed.get(value)
        if not (group and group.members and group.typed == value):
            group = self.by_typed[value] = _Group(head, set(), value)
        return group

    def _move(self, spellings: set[int], source: _Group, target: _Group) -> None:
        source.members -= spellings
        target.members |= spellings
        self.of.update(dict.fromkeys(spellings, target))


def _bond(ties: list[tuple[int, int]], number: Callable[[int], int]) -> Callable[[int], int]:
    """Gives equal results for two spellings that have the same number, or are tied however far."""
    numbers, places = np.unique([number(each) for tie in ties for each in tie], return_inverse=True)
    lefts, rights = places.astype(np.int32).reshape(-1, 2).T.copy()
    roots = dict(zip(numbers.tolist(), numbers[components(len(numbers), lefts, rights)].tolist(), strict=True))
    return lambda spelling: roots.get(number(spelling), number(spelling))
