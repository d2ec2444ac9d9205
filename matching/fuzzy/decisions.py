"""The log of decisions, and the decisions as a file: out, and in again."""

from collections.abc import Callable

import polars as pl
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from matching.engine.fuzzy.decisions import read_lines
from matching.fuzzy.log import NO_LINES, PAIR, Desk, in_force, lines_at, naming, revision_of
from matching.fuzzy.reviewing import act, quoted, respond
from matching.kinds import Download
from matching.match.views.acting import Outcome
from matching.models import Decision, Run
from tabular.columns import find_column
from tabular.errors import InputError
from tabular.uploads import read_sent
from tabular.values import as_text


def page(request: HttpRequest, run: Run, settle: Callable[[Run], object], *, replace: bool) -> HttpResponse:
    """With `replace`, an imported line withdraws the earlier ones about its two values."""

    def decide(desk: Desk, action: str, numbers: list[int], outcome: Outcome) -> Decision:
        if action != "import":
            raise BadRequest
        if not (file := request.FILES.get("file")):
            raise InputError("Choose a file to import.")
        lines = _lines(read_sent(file))
        description = f"Imported {len(lines):,} decision{pluralize(len(lines))} from {quoted(file.name or '')}"
        return desk.record(description, lines, desk.lines.join(lines, on=PAIR, how="semi") if replace else NO_LINES)

    outcome = act(request, run, decide, settle)
    listed = run.project.decisions.filter(undoes=None).select_related("undone").defer("lines", "withdraws")
    context = {
        "page": Paginator(listed, 50).get_page(request.GET.get("page")),
        "under_other_keys": in_force(run, revision_of(run)).exclude(key=naming(run)).count(),
    }
    return respond(request, "fuzzy/decisions.html", run, outcome, tab="decisions", **context)


def download(run: Run) -> Download:
    description = f"What reviewers have decided, for another project or for matchwell {run.project.kind_name}."
    return Download("Decisions", description, lambda: lines_at(run, revision_of(run)))


def _lines(table: pl.DataFrame) -> pl.DataFrame:
    lines = read_lines(table)
    if lines.is_empty():
        raise InputError("The file has no decisions in it.")
    who = as_text(table[column]).gather(lines["line"] - 1) if (column := find_column(table.columns, "who")) else None
    decision = pl.when("same").then(pl.lit("same")).otherwise(pl.lit("different"))
    return lines.select(*PAIR, "when", decision=decision, who=who)
