"""A matching run's clusters, and decisions about them."""

from typing import Any, Literal

import polars as pl
from django.http import HttpRequest
from ninja import Body, Query, Router, Status
from pydantic import Field

from matching.models import Decision, Run
from matching.review import actions, exchange
from matching.review.clusters import Review, current, signature
from matching.review.desk import Desk, deciding
from matching.review.queue import Selection, views_of
from matching.review.rows import read_rows
from matchwell.rest.decisions import DecisionReply
from matchwell.rest.runs import with_results
from matchwell.rest.shapes import Page, Paging, Reply, Request, Row, Text, Window, require_rows
from tabular.errors import InputError

router = Router(tags=["Matching"])

LISTED_MEMBERS = 20


class Member(Reply):
    row: int
    sibling: int | None
    score: float | None
    rule: str | None
    cells: dict[str, str]


class Cluster(Reply):
    pivot: int
    size: int
    approved: bool
    seen: str = Field(description="Differs whenever the cluster does.")
    members: list[Member] = Field(description=f"The pivot first. A list of clusters has {LISTED_MEMBERS} of each.")


class Filters(Window):
    show: Literal["all", "queue", "approved"] = "all"
    order: Literal["doubtful", "sure", "largest", "table"] = "table"
    q: Text = Field("", description="Words that one of its rows holds.")
    lowest: float | None = Field(None, ge=0, le=100, description="For the score of its weakest link.")
    highest: float | None = Field(None, ge=0, le=100)


class Verdict(Request):
    action: Literal["approve", "reject", "split", "pivot", "merge", "same", "different"] = Field(
        description="`approve` the cluster of `row`; `reject` the row from it; `split` the row and `others` off; make "
        "the row its `pivot`; `merge` it with the cluster of one other; or mark the row and one other."
    )
    row: Row
    others: list[Row] = Field([], max_length=10_000)
    seen: Text | None = Field(None, description="As it was read. If the cluster has changed since, nothing is saved.")
    overrule: bool = Field(False, description="Whether earlier decisions that contradict this one give way.")


class Line(Request):
    left: Text
    right: Text
    decision: Literal["same", "different"]


class Lines(Request):
    lines: list[Line] = Field(min_length=1)


@router.get("/runs/{int:run_id}/clusters", response=Page[Cluster])
def list_clusters(request: HttpRequest, run_id: int, filters: Query[Filters]) -> Any:
    run, selection = with_results(run_id, "match"), Selection(**filters.model_dump(exclude={"offset", "limit"}))
    review = current(run)
    shown = selection.matching(review).filter(views_of(run, review)[selection.show])
    pivots = selection.page(shown, filters.offset, filters.limit)
    members = review.members_of(pivots).partition_by("pivot", as_dict=True)
    window = Window(offset=0, limit=LISTED_MEMBERS)
    return {"count": len(shown), "items": [_cluster(run, review, members[pivot,], window) for pivot in pivots]}


@router.get("/runs/{int:run_id}/clusters/{int:row}", response=Cluster)
def get_cluster(request: HttpRequest, run_id: int, row: int, window: Paging) -> Any:
    """The cluster that a row is in, with a page of its members."""
    run = with_results(run_id, "match")
    review = current(run)
    require_rows(review.rows, row)
    if not len(members := _members(review, row)):
        raise InputError(f"Row {row} is in no cluster.")
    return _cluster(run, review, members, window)


@router.post("/runs/{int:run_id}/clusters/decisions", response={201: DecisionReply})
def decide_on_cluster(request: HttpRequest, run_id: int, verdict: Body[Verdict]) -> Any:
    with deciding(with_results(run_id, "match"), request.user.get_username(), overrule=verdict.overrule) as desk:
        return Status(201, _decide(desk, verdict))


@router.post("/runs/{int:run_id}/clusters/import", response={201: DecisionReply})
def import_decisions(request: HttpRequest, run_id: int, given: Body[Lines]) -> Any:
    """Pairs of keys, as one decision."""
    with deciding(with_results(run_id, "match"), request.user.get_username()) as desk:
        return Status(201, exchange.take_in(desk, pl.DataFrame(given.model_dump()["lines"]), "the API"))


def _decide(desk: Desk, verdict: Verdict) -> Decision:
    row = verdict.row
    require_rows(desk.review.rows, row, *verdict.others)
    members = _members(desk.review, row) if verdict.seen is None else desk.members_seen(row, verdict.seen)
    match verdict.action, verdict.others:
        case "approve", []:
            return actions.approve(desk, members)
        case "reject", []:
            return actions.reject(desk, members, [row])
        case "split", others:
            return actions.split(desk, members, sorted({row, *others}))
        case "pivot", []:
            return actions.choose_pivot(desk, members, row)
        case "merge", [other]:
            theirs = _members(desk.review, other)["row"].to_list() or [other]
            return actions.merge(desk, members["row"].to_list() or [row], theirs)
        case "same" | "different", [other]:
            return actions.mark(desk, row, other, verdict.action)
    raise InputError("'merge', 'same' and 'different' take one row in `others`; of the rest, only 'split' takes any.")


def _members(review: Review, row: int) -> pl.DataFrame:
    return review.members_of(review.pivots_of([row]).values())


def _cluster(run: Run, review: Review, members: pl.DataFrame, window: Window) -> Cluster:
    shown = members.slice(window.offset, window.limit)
    cells, names = read_rows(run.folder, shown["row"]), run.summary["columns"]
    rules = review.rule_names
    listed = [
        Member(
            row=row, sibling=sibling, score=score, rule=rules.get(rule), cells=dict(zip(names, cells[row], strict=True))
        )
        for row, sibling, score, rule in shown.select("row", "sibling", "score", "rule").iter_rows()
    ]
    approved, pivot = members["approved"].all(), members["pivot"][0]
    return Cluster(pivot=pivot, size=len(members), approved=approved, seen=signature(members), members=listed)
