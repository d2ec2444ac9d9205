"""Reviewing a lookup, one input value at a time."""

from contextlib import suppress

import polars as pl
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from matching.engine.fuzzy.lookup import MATCH
from matching.fuzzy import decisions
from matching.fuzzy.log import Desk
from matching.fuzzy.reviewing import act, choice, kept_in_view, respond, undone_values, unless_contradictory
from matching.lookup import actions
from matching.lookup.blocks import blocks_of, matches_in, shown_columns
from matching.lookup.state import State, current, found_by, index_of, settle
from matching.match.views.acting import Outcome
from matching.models import Decision
from matching.review.rows import search_rows
from matching.views.paging import paged
from matching.views.runs import finished_run
from tabular.errors import InputError
from tabular.values import as_text

PAGE_SIZE = 10
VIEWS = {"likely": "Likely", "similar": "Similar", "none": "No match", "perfect": "Perfect", "decided": "Decided"}
ORDERS = {"rows": "Most rows first", "weakest": "Weakest first", "strongest": "Strongest first", "input": "Input order"}


@unless_contradictory
def review(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "lookup")
    outcome = act(request, run, _decide, settle)
    state, query = current(run), request.GET.get("q", "").strip()
    show, order = choice(request, "show", VIEWS), choice(request, "order", ORDERS)
    values = state.values
    if query:
        firsts = state.found.values["first"].gather(search_rows(run.folder, query))
        values = values.filter(pl.col("row").is_in(firsts.implode()))
    counts = values.select(_in_view(name).sum().alias(name) for name in VIEWS).row(0, named=True)
    listed = values.filter(_in_view(show)).select("row", "rows", "nearest")
    page, listed = paged(request, listed.sort(_order(order, show), maintain_order=True), PAGE_SIZE)
    in_view = state.found.values["first"].gather(outcome.in_view).to_list() if outcome and outcome.in_view else []
    if len(undone := undone_values(run, outcome)):
        in_view = state.values.filter(name=state.found.left.named(undone).item())["row"].to_list()
    context = {
        "views": [(name, label, counts[name]) for name, label in VIEWS.items()],
        "show": show,
        "orders": ORDERS.items(),
        "order": order,
        "query": query,
        "page": page,
        "columns": shown_columns(state.found),
        "blocks": blocks_of(run, state, kept_in_view(request, listed["row"].to_list(), in_view)),
        "stay": next(iter(in_view), None),
    }
    return respond(request, "lookup/review.html", run, outcome, **context)


def candidates(request: HttpRequest, pk: int, row: int) -> HttpResponse:
    """Search the reference for a row's match. The search starts from the row's own cells."""
    run = finished_run(pk, "lookup")
    found = found_by(run)
    if row >= len(found.left.table):
        raise Http404
    own = [as_text(found.left.table[column][row : row + 1]).item() or "" for column in found.left.columns]
    typed = request.GET.getlist("value") if len(request.GET.getlist("value")) == len(own) else own
    context = {"run": run, "row": row, "choosing": True, "inputs": zip(found.right.columns, typed, strict=True)}
    try:
        context["columns"], context["candidates"] = matches_in(index_of(run), typed, found.result.match_share)
    except InputError as error:
        context["problem"] = str(error)
    part = "matches" if "value" in request.GET else "search"
    return render(request, f"matching/lookup/partials/{part}.html", context)


def log(request: HttpRequest, pk: int) -> HttpResponse:
    return decisions.page(request, finished_run(pk, "lookup"), settle, replace=True)


def get_ready(request: HttpRequest, pk: int) -> HttpResponse:
    """Asked for while the results are read, so that the review does not keep anyone waiting."""
    run = finished_run(pk, "lookup")
    with suppress(InputError):
        index_of(run)
        blocks_of(run, state := current(run), state.values["row"].head(1).to_list())
    return HttpResponse(status=204)


def _in_view(name: str) -> pl.Expr:
    return pl.col("decided") if name == "decided" else pl.col(MATCH) == name


def _order(order: str, show: str) -> list[pl.Expr]:
    """Among values with as many rows, those nearest the threshold come first."""
    nearest = pl.col("nearest")
    by_rows = [-pl.col("rows").cast(pl.Int64), -nearest if show == "none" else nearest]
    return {"rows": by_rows, "weakest": [nearest], "strongest": [-nearest], "input": [pl.col("row")]}[order]


def _decide(desk: Desk, action: str, numbers: list[int], outcome: Outcome) -> Decision:
    state = current(desk.run)
    row, others = _rows(state, numbers)
    match action, others:
        case "accept", [other]:
            return actions.accept(desk, state, row, other)
        case "reject", [_, *_]:
            decision = actions.reject(desk, state, row, others)
            if current(desk.run).best[MATCH][row] != "none":
                outcome.in_view = [row]  # The next best has moved up, and should not pass unseen.
            return decision
        case "clear", []:
            outcome.in_view = [row]
            return actions.clear(desk, state, row)
    raise BadRequest


def _rows(state: State, numbers: list[int]) -> tuple[int, list[int]]:
    if not numbers or numbers[0] >= len(state.result.table) or max(numbers[1:] or [0]) >= len(state.result.reference):
        raise BadRequest
    return numbers[0], numbers[1:]
