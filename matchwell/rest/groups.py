"""A grouping run's groups, and decisions about them."""

from typing import Any, Literal

import polars as pl
from django.http import HttpRequest
from ninja import Body, Router, Status
from pydantic import Field

from matching.fuzzy.log import Desk, deciding
from matching.grouping import actions
from matching.grouping.state import State, current, settle
from matching.models import Decision
from matchwell.rest.decisions import DecisionReply
from matchwell.rest.runs import with_results
from matchwell.rest.shapes import Page, Paging, Reply, Request, Row, Text
from tabular.errors import InputError

router = Router(tags=["Grouping"])

LISTED_SPELLINGS = 100


class Spelling(Reply):
    id: int
    value: str
    rows: int
    score: float


class Group(Reply):
    clean: str
    rows: int
    size: int
    spellings: list[Spelling] = Field(description=f"The canonical, then the most frequent; {LISTED_SPELLINGS} at most.")


class GroupVerdict(Request):
    action: Literal["choose", "type", "drop", "merge"] = Field(
        description="`choose` the spelling as canonical; `type` a value for its group; `drop` it from its group; or "
        "`merge` its group into that of `other`."
    )
    spelling: Row = Field(description="A spelling's `id`.")
    other: Row | None = Field(None, description="A spelling's `id`.")
    clean: list[Text] = Field([], description="For `type`: a cell for each compared column.")


@router.get("/runs/{int:run_id}/groups", response=Page[Group])
def list_groups(request: HttpRequest, run_id: int, window: Paging, several: bool = True) -> Any:
    """Largest first. With `several`, only those of more than one spelling."""
    state = current(with_results(run_id, "group"))
    found = state.groups.filter(pl.col("spellings") > int(several)).sort("rows", descending=True, maintain_order=True)
    return window.of_frame(found, lambda part: [_group(state, each) for each in part.to_dicts()])


@router.post("/runs/{int:run_id}/groups/decisions", response={201: DecisionReply})
def decide_on_group(request: HttpRequest, run_id: int, verdict: Body[GroupVerdict]) -> Any:
    run = with_results(run_id, "group")
    count = len(settle(run).canonical)  # Any long reading is done before other writers have to wait.
    if (highest := max(verdict.spelling, verdict.other or 0)) >= count:
        raise InputError(f"There is no spelling {highest}.")
    with deciding(run, request.user.get_username(), settle) as desk:
        return Status(201, _decide(desk, verdict))


def _decide(desk: Desk, verdict: GroupVerdict) -> Decision:
    state = current(desk.run)
    head, columns = int(state.canonical[verdict.spelling]), len(state.spellings.comparison.columns)
    match verdict.action:
        case "choose":
            return actions.choose(desk, state, verdict.spelling)
        case "drop":
            return actions.drop(desk, state, verdict.spelling)
        case "type" if len(verdict.clean) == columns:
            return actions.type_value(desk, state, head, [cell.strip() for cell in verdict.clean])
        case "merge" if verdict.other is not None:
            return actions.merge(desk, state, head, int(state.canonical[verdict.other]))
    raise InputError(f"'merge' needs `other`, and 'type' needs as many cells in `clean` as are compared ({columns}).")


def _group(state: State, facts: dict[str, Any]) -> Group:
    values, counts, scores = state.spellings.values, state.spellings.counts, state.grouping.scores
    spellings = [
        Spelling(id=each, value=values[each], rows=int(counts[each]), score=float(scores[each]))
        for each in state.members(facts["head"])[:LISTED_SPELLINGS].tolist()
    ]
    return Group(clean=state.clean(facts["head"]), rows=facts["rows"], size=facts["spellings"], spellings=spellings)
