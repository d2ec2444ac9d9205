"""A grouping's counts, and its threshold slider."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from matching import jobs
from matching.engine.fuzzy.index import SIMILARITY
from matching.fuzzy import threshold
from matching.fuzzy.reviewing import unless_contradictory
from matching.grouping.run import ask_for
from matching.grouping.state import settle
from matching.models import Regrouping, Run


@unless_contradictory
def results(request: HttpRequest, run: Run) -> HttpResponse:
    if (moved := threshold.posted(request, run)) is not None:
        ask_for(run, moved)
    state, job = settle(run), run.regroupings.exclude(state=Regrouping.State.DONE).first()
    cut = job.threshold if job and job.is_active else run.settings["threshold"]
    above, below = (
        [threshold.example(pair["value"], pair["other_value"], pair[SIMILARITY]) for pair in side.to_dicts()]
        for side in state.spellings.near_cut(cut, threshold.EXAMPLES)
    )
    context = {
        "run": run,
        "editable": run.is_current(),
        "job": job,
        "threshold": cut,
        "bars": threshold.bars(state.spellings.histogram()),
        "above": above,
        "below": below,
        "unused": state.grouping.reviewed.unused,
    }
    return render(request, "matching/group/results.html", context)


def regrouping(request: HttpRequest, pk: int) -> HttpResponse:
    """What the progress bar polls. The job has gone if the slider was moved again, perhaps by someone else."""
    if "HX-Request" not in request.headers:
        return redirect(get_object_or_404(Regrouping, pk=pk).run)
    if job := Regrouping.objects.filter(pk=pk).first():
        jobs.revive(job)
        if job.is_active:
            return render(request, "matching/partials/progress.html", {"job": job})
    return HttpResponse(status=286, headers={"HX-Trigger": "regrouped"})  # The status stops the polling.


def outcome(run: Run) -> str:
    return f"{run.summary['spellings']:,} spellings in {run.summary['groups']:,} groups"
