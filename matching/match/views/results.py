"""A run at a glance."""

from dataclasses import dataclass
from urllib.parse import urlencode

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from kb import drafts
from matching import jobs
from matching.engine.clustering.members import DECISION
from matching.models import Run
from matching.review import reopened
from matching.review.clusters import Review, current
from matching.review.queue import views_of
from matching.views.runs import finished_run

SIZES = [(2, 2), (3, 3), (4, 4), (5, 5), (6, 10), (11, 100), (101, None)]


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    query: str  # The review's filters for it.


def outcome(run: Run) -> str:
    clusters = run.summary["clusters"]
    return f"{clusters:,} cluster{'s' * (clusters != 1)} of {run.summary['matched']:,} rows"


def results(request: HttpRequest, run: Run) -> HttpResponse:
    review, kb = current(run), run.project.knowledge_base
    matched = review.members["row"].n_unique()
    latest = kb.latest_version if kb else None
    context = {
        "run": run,
        "matched": matched,
        "unmatched": review.rows - matched,
        "clusters": len(review.clusters),
        "approved": review.clusters["approved"].sum(),
        "flagged": review.clusters.select((pl.col("flagged") & ~pl.col("approved")).sum()).item(),
        "queued": review.clusters.select(views_of(run, review)["queue"].sum()).item(),
        "reopened": len(reopened.waiting(run, review)),
        "sizes": _scaled(_sizes(review)),
        "rules": _scaled(_rules(review)),
    }
    if kb and run == run.project.latest_run:
        context |= {"has_draft": drafts.has_unpublished_changes(kb), "newer": latest != run.version and latest}
    return render(request, "matching/match/results.html", context)


def audit(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "match")
    jobs.revive(run.audit)
    return render(request, "matching/match/partials/audit.html", {"run": run})


def _sizes(review: Review) -> list[Bar]:
    bars = []
    for least, most in SIZES:
        count = int(review.clusters["size"].is_between(least, most or review.rows).sum())
        label = f"{least} rows" if least == most else f"{least} to {most} rows" if most else f"Over {least - 1} rows"
        if count:
            bars.append(Bar(label, count, urlencode({"smallest": least, "largest": most or ""})))
    return bars


def _rules(review: Review) -> list[Bar]:
    counts = dict(review.members["rule"].drop_nulls().value_counts().iter_rows())
    named = {position: rule.name for position, rule in enumerate(review.stored.document.rules)}
    if DECISION in counts:
        named[DECISION] = "A reviewer's decision"
    return [Bar(name, counts.get(position, 0), f"rule={position + 1}") for position, name in named.items()]


def _scaled(bars: list[Bar]) -> list[tuple[Bar, float]]:
    most = max((bar.count for bar in bars), default=0) or 1
    return [(bar, 100 * bar.count / most) for bar in bars]
