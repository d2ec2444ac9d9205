"""Pages on which decisions are made. They post to themselves, and get back the part that may have changed."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

import polars as pl
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from matching.fuzzy.log import Desk, deciding
from matching.match.views.acting import Outcome
from matching.models import Decision, Run
from matching.views.posted import number
from tabular.errors import InputError

View = Callable[..., HttpResponse]
# Given the desk, the action's name and its numbers. It adds to the outcome the rows that should stay in view.
Decide = Callable[[Desk, str, list[int], Outcome], Decision]


def act(request: HttpRequest, run: Run, decide: Decide, settle: Callable[[Run], object]) -> Outcome | None:
    """`settle` applies the decisions to the run, and raises InputError where they contradict each other."""
    if request.method != "POST":
        return None
    action, *arguments = request.POST.get("do", "").split(":")
    numbers, outcome = [number(each) for each in arguments], Outcome()
    try:
        settle(run)  # Any long reading is done before other writers have to wait.
    except InputError:
        if action == "undo":  # It may take several to get out of a contradiction that new settings have made.
            settle = id
    try:
        with deciding(run, request.user.get_username(), settle) as desk:
            is_undo = action == "undo"
            decision = desk.undo(next(iter(numbers), None)) if is_undo else decide(desk, action, numbers, outcome)
        outcome.message, outcome.decision = f"{decision}.", None if is_undo else decision
    except InputError as error:
        outcome.message, outcome.refused = str(error), True
    return outcome


def respond(request: HttpRequest, template: str, run: Run, outcome: Outcome | None, **context: object) -> HttpResponse:
    is_part = outcome and "HX-Request" in request.headers
    frame = "matching/match/partials/region.html" if is_part else "matching/fuzzy/reviewing.html"
    shared = {"frame": frame, "run": run, "outcome": outcome, "editable": run.is_current()}
    return render(request, f"matching/{template}", shared | {"tab": "review"} | context)


def unless_contradictory(view: View) -> View:
    """New settings can make two values one, and so set their decisions against each other."""

    @wraps(view)
    def guarded(request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponse:
        try:
            return view(request, *arguments, **named)
        except InputError as error:
            messages.error(request, str(error))
            run = Run.objects.get(pk=named["pk"]) if named else arguments[0]
            return redirect(f"matching:{run.project.kind_name}-decisions", run.pk)

    return guarded


def kept_in_view(request: HttpRequest, listed: list[int], wanted: list[int]) -> list[int]:
    """A page's blocks, with those that were just decided on where the reviewer left them."""
    if "place" not in request.POST and set(wanted) <= set(listed):
        return listed
    place = number(request.POST.get("place", "0"))
    others = [each for each in listed if each not in wanted]
    return [*others[:place], *dict.fromkeys(wanted), *others[place:]]


def undone_values(run: Run, outcome: Outcome | None) -> pl.Series:
    """The value that an undone decision was about, if that is what just happened: the reviewer goes back to it."""
    last = run.project.decisions.first() if outcome and not (outcome.refused or outcome.decision) else None
    lines = json.loads(last.undoes.lines) or json.loads(last.undoes.withdraws) if last and last.undoes else []
    return pl.Series([line[0] for line in lines[:1]], dtype=pl.String)


def choice(request: HttpRequest, name: str, choices: dict[str, str]) -> str:
    """One of the choices, from the URL; by default the first."""
    return chosen if (chosen := request.GET.get(name, "")) in choices else next(iter(choices))


def quoted(value: str) -> str:
    shown = value[:80].replace("\0", "")  # PostgreSQL stores no NUL.
    return f"“{shown}{'…' * (len(value) > 80)}”"
