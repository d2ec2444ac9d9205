"""The decisions that the review's pages post to themselves."""

from dataclasses import dataclass, field

import polars as pl
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from matching.models import Decision, Run
from matching.review import actions
from matching.review.contradictions import OverrulingError
from matching.review.desk import Desk, deciding
from matching.review.ledger import DECISION_ID, rows_of
from matching.review.queue import Selection
from matching.views.posted import number
from tabular.errors import InputError

MOST_KEPT_IN_VIEW = 3


@dataclass
class Outcome:
    message: str = ""
    refused: bool = False
    decision: Decision | None = None  # For its Undo button.
    in_view: list[int] = field(default_factory=list)  # Rows whose clusters the reviewer should see next.
    shows_golden: bool = False
    retry: dict[str, list[str]] | None = None  # What to post in order to overrule the decisions in the way.


def act(request: HttpRequest, run: Run, selection: Selection | None = None) -> Outcome | None:
    if request.method != "POST":
        return None
    outcome = Outcome()
    try:
        with deciding(run, request.user.get_username(), overrule="overrule" in request.POST) as desk:
            decision = _decide(desk, request, selection, outcome)
        outcome.message, outcome.decision = f"{decision}.", None if decision.undoes_id else decision
    except InputError as error:
        outcome.message, outcome.refused = str(error), True
        if isinstance(error, OverrulingError) and not (
            "overrule" in request.POST or request.POST["do"].startswith("undo")
        ):
            outcome.retry = dict(request.POST.lists())
    return outcome


def respond(request: HttpRequest, template: str, run: Run, outcome: Outcome | None, **context: object) -> HttpResponse:
    """The whole page, or after a decision the part that the decision may have changed."""
    frame = "partials/region.html" if outcome and "HX-Request" in request.headers else "reviewing.html"
    shared = {"frame": f"matching/match/{frame}", "run": run, "outcome": outcome, "tab": "review"}
    return render(request, f"matching/match/{template}", shared | {"editable": run.is_current()} | context)


def _decide(desk: Desk, request: HttpRequest, selection: Selection | None, outcome: Outcome) -> Decision:
    action, *arguments = request.POST.get("do", "").split(":")
    match action, arguments:
        case "undo", _:
            return _undo(desk, arguments, outcome)
        case "approve-all", [seen] if selection:
            return actions.approve(desk, selection.to_approve(desk.run, desk.review, seen))
        case "renew" | "drop", [part]:
            return actions.settle(desk, number(part), holds=action == "renew")
        case "same" | "different", [a, b]:
            return actions.mark(desk, _row(desk, a), _row(desk, b), action)
    pivot = _row(desk, request.POST.get("pivot", ""))
    outcome.in_view = [pivot]
    members = desk.members_seen(pivot, request.POST.get("seen", ""))
    match action, arguments:
        case "approve", []:
            decision = actions.approve(desk, members)
            outcome.in_view = []
            return decision
        case "reject", [row]:
            decision = actions.reject(desk, members, rows := [_row(desk, row)])
        case "split", []:
            decision = actions.split(
                desk, members, rows := sorted({_row(desk, row) for row in request.POST.getlist("ticked")})
            )
        case "pivot", [row]:
            return actions.choose_pivot(desk, members, _row(desk, row))
        case "type" | "untype", [was]:
            outcome.shows_golden = True
            value = request.POST.get("value", "").replace("\0", "") if action == "type" else None
            return actions.type_value(desk, members, request.POST.get("column", ""), value, number(was))
        case "merge", [other, seen]:
            theirs = desk.members_seen(_row(desk, other), seen)["row"].to_list() or [_row(desk, other)]
            return actions.merge(desk, members["row"].to_list() or [pivot], theirs)
        case _:
            raise BadRequest
    outcome.in_view = [members.filter(~pl.col("row").is_in(rows))["row"][0], rows[0]]
    return decision


def _undo(desk: Desk, arguments: list[str], outcome: Outcome) -> Decision:
    """The decision that is named, or else the reviewer's own last on this run."""
    decisions = desk.run.project.decisions.defer("lines", "withdraws")
    if arguments:
        decision = get_object_or_404(decisions, pk=number(arguments[0]))
    elif last := decisions.filter(who=desk.who, run=desk.run, undoes=None, undone=None).first():
        decision = last
    else:
        raise InputError("You have nothing to undo in this run.")
    outcome.in_view = rows_of(desk.ledger.made.filter(decision.pk == DECISION_ID).head(MOST_KEPT_IN_VIEW)).to_list()
    return desk.undo(decision)


def _row(desk: Desk, text: str) -> int:
    if (row := number(text)) >= desk.review.rows:
        raise BadRequest
    return row
