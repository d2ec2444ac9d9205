"""A lookup's counts, and its threshold slider."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from matching.engine.fuzzy.index import SIMILARITY
from matching.fuzzy import threshold
from matching.fuzzy.reviewing import unless_contradictory
from matching.lookup.state import settle
from matching.models import Run, StoredIndex


@unless_contradictory
def results(request: HttpRequest, run: Run) -> HttpResponse:
    if (moved := threshold.posted(request, run)) is not None:
        threshold.move(run, moved)
    state = settle(run)
    left, right = state.found.left, state.found.right
    above, below = (
        [
            threshold.example(left.shown(pair["row"]), right.shown(pair["reference_row"]), pair[SIMILARITY])
            for pair in side.to_dicts()
        ]
        for side in state.undecided().near_cut(threshold.EXAMPLES)
    )
    context = {
        "run": run,
        "editable": run.is_current(),
        "counts": state.counts,
        "threshold": run.settings["threshold"],
        "bars": threshold.bars(state.result.histogram()),
        "above": above,
        "below": below,
        "unused": state.result.unused_decisions,
        "index": run.summary["index"] and StoredIndex.objects.filter(name=run.settings["index_name"]).first(),
    }
    return render(request, "matching/lookup/results.html", context)


def outcome(run: Run) -> str:
    summary = run.summary
    return f"{summary['rows'] - summary['none']:,} of {summary['rows']:,} rows matched"
