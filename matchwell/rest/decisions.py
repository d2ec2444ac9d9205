"""The log of decisions, which matching, lookup and grouping share."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Status

from matching.fuzzy import log
from matching.grouping import state as grouping
from matching.lookup import state as lookup
from matching.models import Decision, Run
from matching.review import desk
from matchwell.rest.runs import with_results
from matchwell.rest.shapes import Page, Paging, Reply

router = Router(tags=["Decisions"])

SETTLE: dict[str, Callable[[Run], object]] = {"lookup": lookup.settle, "group": grouping.settle}


class DecisionReply(Reply):
    id: int
    description: str
    who: str
    when: datetime
    undoes_id: int | None


@router.get("/runs/{int:run_id}/decisions", response=Page[DecisionReply])
def list_decisions(request: HttpRequest, run_id: int, window: Paging) -> Any:
    """The project's log, latest first. The lines that stand are the download `decisions`."""
    return window.of_query(with_results(run_id).project.decisions.defer("lines", "withdraws"))


@router.post("/runs/{int:run_id}/decisions/{int:decision_id}/undo", response={201: DecisionReply})
def undo_decision(request: HttpRequest, run_id: int, decision_id: int) -> Any:
    run, who = with_results(run_id, "match", *SETTLE), request.user.get_username()
    decision = get_object_or_404(Decision.objects.defer("lines", "withdraws"), project=run.project, pk=decision_id)
    if run.project.kind_name in SETTLE:
        with log.deciding(run, who, SETTLE[run.project.kind_name]) as values_desk:
            return Status(201, values_desk.undo(decision.pk))
    with desk.deciding(run, who) as rows_desk:
        return Status(201, rows_desk.undo(decision))
