"""Reviewing a grouping, one group at a time."""

from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from matching.fuzzy import decisions
from matching.fuzzy.log import Desk
from matching.fuzzy.reviewing import act, choice, kept_in_view, respond, undone_values, unless_contradictory
from matching.grouping import actions
from matching.grouping.blocks import block_of, nearest_groups
from matching.grouping.state import State, current, settle, spellings_of
from matching.match.views.acting import Outcome
from matching.models import Decision, Run
from matching.review.rows import search_rows
from matching.views.paging import paged
from matching.views.runs import finished_run
from tabular.errors import InputError

PAGE_SIZE = 10
LISTED_MEMBERS = 8
MEMBERS_PAGE_SIZE = 50
MERGE_CHOICES = 6
VIEWS = {"several": "Several spellings", "decided": "Decided", "all": "All groups"}
IN_VIEW = {"several": pl.col("spellings") > 1, "decided": pl.col("decided"), "all": pl.col("spellings") > 0}
ORDERS = {"rows": "Largest first", "spellings": "Most spellings first", "weakest": "Weakest first"}
SORTED_BY = {
    "rows": [-pl.col("rows"), -pl.col("spellings")],
    "spellings": [-pl.col("spellings"), -pl.col("rows")],
    "weakest": [pl.col("lowest")],
}


@unless_contradictory
def groups(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "group")
    outcome = act(request, run, partial(_decide, request), settle)
    state, query = current(run), request.GET.get("q", "").strip()
    show, order = choice(request, "show", VIEWS), choice(request, "order", ORDERS)
    found = _found(run, state, query)
    counts = found.select(IN_VIEW[name].sum().alias(name) for name in VIEWS).row(0, named=True)
    page, listed = paged(request, found.filter(IN_VIEW[show]).sort(SORTED_BY[order], maintain_order=True), PAGE_SIZE)
    in_view = state.canonical[outcome.in_view].tolist() if outcome and outcome.in_view else []
    if len(undone := undone_values(run, outcome)):
        in_view = state.canonical[(state.spellings.values == undone.item()).arg_true()[:1].to_numpy()].tolist()
    heads = kept_in_view(request, listed["head"].to_list(), in_view)
    context = {
        "views": [(name, label, counts[name]) for name, label in VIEWS.items()],
        "show": show,
        "orders": ORDERS.items(),
        "order": order,
        "query": query,
        "page": page,
        "blocks": [block_of(state, head, slice(LISTED_MEMBERS)) for head in heads],
        "stay": next(iter(in_view), None),
    }
    return respond(request, "group/review.html", run, outcome, **context)


@unless_contradictory
def group(request: HttpRequest, pk: int, spelling: int) -> HttpResponse:
    """The group that holds a spelling, with all its members."""
    run = finished_run(pk, "group")
    outcome = act(request, run, partial(_decide, request), settle)
    state = current(run)
    head = _head(state, outcome.in_view[0] if outcome and outcome.in_view else spelling)
    page = Paginator(range(len(state.members(head))), MEMBERS_PAGE_SIZE).get_page(request.GET.get("page"))
    block = block_of(state, head, slice(page.start_index() - 1, page.end_index()))
    return respond(request, "group/group.html", run, outcome, group=block, page=page, stay=head)


@unless_contradictory
def others(request: HttpRequest, pk: int, spelling: int) -> HttpResponse:
    """The groups that this one might be merged into: the nearest, or those that a search finds."""
    run = finished_run(pk, "group")
    state, query = current(run), request.GET.get("q", "").strip()
    head = _head(state, spelling)
    if query:
        found = _found(run, state, query).filter(pl.col("head") != head)
        heads = found.sort(SORTED_BY["rows"], maintain_order=True)["head"].head(MERGE_CHOICES).to_list()
    else:
        heads = nearest_groups(state, head)[:MERGE_CHOICES]
    context = {"run": run, "head": head, "query": query, "others": [block_of(state, each, slice(0)) for each in heads]}
    return render(request, f"matching/group/partials/{'others' if 'q' in request.GET else 'merge'}.html", context)


def log(request: HttpRequest, pk: int) -> HttpResponse:
    return decisions.page(request, finished_run(pk, "group"), settle, replace=False)


def get_ready(request: HttpRequest, pk: int) -> HttpResponse:
    """Asked for while the results are read, so that the first decision does not keep anyone waiting."""
    with suppress(InputError):
        spellings_of(finished_run(pk, "group")).names  # noqa: B018  # It is kept once it is worked out.
    return HttpResponse(status=204)


def _found(run: Run, state: State, query: str) -> pl.DataFrame:
    if not query:
        return state.groups
    is_found = np.zeros(len(state.canonical), bool)
    is_found[state.canonical[state.spellings.of_row[search_rows(run.folder, query).to_numpy()]]] = True
    for head, typed in state.grouping.reviewed.typed.items():
        is_found[head] |= all(word in typed.casefold() for word in query.casefold().split())
    return state.groups.filter(is_found[state.groups["head"].to_numpy()])


def _head(state: State, spelling: int) -> int:
    if spelling >= len(state.canonical):
        raise Http404
    return int(state.canonical[spelling])


def _decide(request: HttpRequest, desk: Desk, action: str, numbers: list[int], outcome: Outcome) -> Decision:
    """The first number is the group's canonical spelling, as the reviewer saw it."""
    state = current(desk.run)
    if not numbers or max(numbers) >= len(state.canonical):
        raise BadRequest
    head, *rest = numbers
    outcome.in_view = [head]
    if state.canonical[head] != head or (action != "merge" and any(state.canonical[rest] != head)):
        raise InputError("This group has changed since you saw it, so nothing was saved. Please look again.")
    cells = [cell.strip() for cell in request.POST.getlist("clean")]
    match action, rest:
        case "choose", [spelling]:
            return actions.choose(desk, state, spelling)
        case "type", [] if len(cells) == len(state.spellings.comparison.columns):
            return actions.type_value(desk, state, head, cells)
        case "drop", [spelling]:
            outcome.in_view.append(spelling)
            return actions.drop(desk, state, spelling)
        case "merge", [other]:
            return actions.merge(desk, state, head, _head(state, other))
    raise BadRequest
