"""A lookup run's matches, and decisions about them."""

from typing import Any, Literal

import polars as pl
from django.http import HttpRequest
from ninja import Body, Router, Status
from pydantic import Field

from matching.engine.fuzzy.lookup import MATCH, Kind
from matching.fuzzy.log import Desk, deciding
from matching.lookup import actions
from matching.lookup.state import current, settle
from matching.models import Decision
from matchwell.rest.decisions import DecisionReply
from matchwell.rest.runs import with_results
from matchwell.rest.shapes import Cells, Page, Paging, Reply, Request, Row, cells_of, require_rows
from tabular.errors import InputError

router = Router(tags=["Lookup"])


class Match(Reply):
    row: int
    reference_row: int | None
    cells: Cells = Field(description="The row of the output table.")


class MatchVerdict(Request):
    action: Literal["accept", "reject", "clear"] = Field(description="It holds for every row with the same value.")
    row: Row
    reference_rows: list[Row] = Field([], max_length=100, description="One to accept, or several to reject.")


@router.get("/runs/{int:run_id}/matches", response=Page[Match])
def list_matches(request: HttpRequest, run_id: int, window: Paging, match: Kind | None = None) -> Any:
    result = current(with_results(run_id, "lookup")).result

    def shape(part: pl.DataFrame) -> list[Match]:
        rows = zip(part["row"], part["reference_row"], cells_of(result.with_cells(part)), strict=True)
        return [Match(row=row, reference_row=other, cells=cells) for row, other, cells in rows]

    return window.of_frame(result.kept().filter(pl.col(MATCH) == match if match else True), shape)


@router.post("/runs/{int:run_id}/matches/decisions", response={201: DecisionReply})
def decide_on_match(request: HttpRequest, run_id: int, verdict: Body[MatchVerdict]) -> Any:
    run = with_results(run_id, "lookup")
    result = settle(run).result  # Any long reading is done before other writers have to wait.
    require_rows(len(result.table), verdict.row)
    require_rows(len(result.reference), *verdict.reference_rows, of="reference")
    with deciding(run, request.user.get_username(), settle) as desk:
        return Status(201, _decide(desk, verdict))


def _decide(desk: Desk, verdict: MatchVerdict) -> Decision:
    state = current(desk.run)
    match verdict.action, verdict.reference_rows:
        case "accept", [other]:
            return actions.accept(desk, state, verdict.row, other)
        case "reject", [_, *_]:
            return actions.reject(desk, state, verdict.row, verdict.reference_rows)
        case "clear", []:
            return actions.clear(desk, state, verdict.row)
    raise InputError("'accept' takes one of `reference_rows`, 'reject' one or more, and 'clear' none.")
