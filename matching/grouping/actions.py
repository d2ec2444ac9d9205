"""What a reviewer can decide about a group. The engine plays the decisions in order, so none withdraws another."""

import polars as pl

from matching.engine.fuzzy.decisions import BETWEEN_COLUMNS
from matching.fuzzy.log import Desk, new_lines
from matching.fuzzy.reviewing import quoted
from matching.grouping.state import State
from matching.models import Decision
from tabular.errors import InputError


def choose(desk: Desk, state: State, spelling: int) -> Decision:
    value = state.spellings.values[spelling]
    lines = pl.concat([new_lines((value, value, "same")), _corrected(state, int(state.canonical[spelling]), value)])
    return desk.record(f"Made {quoted(value)} the canonical value", lines)


def type_value(desk: Desk, state: State, head: int, cells: list[str]) -> Decision:
    """`cells` has one for each compared column. A value that another group has joins the two."""
    typed = BETWEEN_COLUMNS.join(cells)
    if not any(cells[: len(state.spellings.comparison.fuzzy)]):
        raise InputError("Type the canonical value first.")
    if len(cells) > 1 and any(BETWEEN_COLUMNS in cell for cell in cells):
        raise InputError(f"With several columns, a typed value cannot hold '{BETWEEN_COLUMNS}'.")
    if typed == state.clean(head):
        raise InputError(f"{quoted(typed)} is the canonical value already.")
    lines = _corrected(state, head, typed)
    if typed == state.spellings.values[head]:
        lines = pl.concat([new_lines((typed, typed, "same")), lines])
    return desk.record(f"Changed {quoted(state.clean(head))} to {quoted(typed)}", lines)


def drop(desk: Desk, state: State, spelling: int) -> Decision:
    head, values = int(state.canonical[spelling]), state.spellings.values
    if spelling == head:
        raise InputError("The canonical spelling cannot be dropped. Make another one canonical first.")
    lines = new_lines((values[spelling], values[head], "different"))
    return desk.record(f"Dropped {quoted(values[spelling])} from {quoted(state.clean(head))}", lines)


def merge(desk: Desk, state: State, head: int, other: int) -> Decision:
    """The other group's canonical value wins."""
    if head == other:
        raise InputError("These are one group already.")
    lines = _corrected(state, head, state.spellings.values[other])
    return desk.record(f"Merged {quoted(state.clean(head))} into {quoted(state.clean(other))}", lines)


def _corrected(state: State, head: int, value: str) -> pl.DataFrame:
    """A line for each member, so that the decision holds however a later run or threshold would group them."""
    members = state.spellings.values.gather(state.members(head))
    return new_lines(*((member, value, "same") for member in members if member != value))
