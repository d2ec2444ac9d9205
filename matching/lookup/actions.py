"""What a reviewer can decide about an input value."""

import polars as pl

from matching.fuzzy.log import Desk, new_lines
from matching.fuzzy.reviewing import quoted
from matching.lookup.state import State
from matching.models import Decision
from tabular.errors import InputError


def accept(desk: Desk, state: State, row: int, other: int) -> Decision:
    """It takes the place of any match that was accepted before."""
    left, right = state.found.left, state.found.right
    withdrawn = _about(state, row).filter((pl.col("decision") == "same") | (pl.col("right_name") == right.names[other]))
    description = f"Matched {quoted(left.shown(row))} to {quoted(right.shown(other))}"
    return desk.record(description, _lines(state, row, [other], "same"), withdrawn)


def reject(desk: Desk, state: State, row: int, others: list[int]) -> Decision:
    left, right = state.found.left, state.found.right
    withdrawn = _about(state, row).filter(pl.col("right_name").is_in(right.names.gather(others).implode()))
    what = quoted(right.shown(others[0])) if len(others) == 1 else f"{len(others)} candidates"
    description = f"Rejected {what} for {quoted(left.shown(row))}"
    return desk.record(description, _lines(state, row, others, "different"), withdrawn)


def clear(desk: Desk, state: State, row: int) -> Decision:
    description = f"Cleared the decisions about {quoted(state.found.left.shown(row))}"
    return desk.record(description, new_lines(), _about(state, row))


def _about(state: State, row: int) -> pl.DataFrame:
    return state.lines.filter(left_name=state.found.left.names[row])


def _lines(state: State, row: int, others: list[int], decision: str) -> pl.DataFrame:
    left, right = state.found.left, state.found.right
    if not all([left.names[row], *right.names.gather(others)]):
        raise InputError("A decision cannot name a row whose value or key is blank.")
    return new_lines(*((left.written(row), right.written(other), decision) for other in others))
