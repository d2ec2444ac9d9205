"""Accuracy: a run's rules against a column of known entities."""

from math import floor
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from matching import jobs
from matching.models import Study
from matching.suggest.watching import restart, show, with_cells
from matching.views.runs import finished_run

LEFT, WIDTH, TOP, HEIGHT = 44, 500, 12, 200  # Of the plot, inside the chart.
MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


def page(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "match")
    studies, action = run.studies.filter(aim="accuracy"), request.POST.get("do")
    job = studies.first()
    columns = [name for name in run.table.columns if name not in run.summary["compared"] and name != run.key]
    if action == "start" and (truth := request.POST.get("truth", "")) in columns:
        return restart(request, studies, Study(run=run, aim="accuracy", truth=truth))
    if job and action == "cancel":
        jobs.cancel(job)
        return redirect(job)
    context: dict[str, Any] = {"run": run, "tab": "accuracy", "columns": columns}
    if job and job.is_done:
        context |= {name: with_cells(run, job.summary[name]) for name in ("wrong", "missed")}
        context["chart"] = _chart(job.summary["curve"], job.summary["own"]["minimum"])
    return show(request, job, "matching/suggest/accuracy.html", **context)


def _chart(curve: list[dict[str, float]], own: float) -> dict[str, Any]:
    first, last = curve[0]["minimum"], curve[-1]["minimum"]
    lowest = min(floor(10 * min(point[measure] for point in curve for measure in MEASURES)) / 10, 0.9)

    def x(minimum: float) -> int:
        return round(LEFT + WIDTH * (minimum - first) / (last - first or 1))

    def y(share: float) -> int:
        return round(TOP + HEIGHT * (1 - share) / (1 - lowest))

    return {
        "lines": [
            (measure, label, " ".join(f"{x(point['minimum'])},{y(point[measure])}" for point in curve))
            for measure, label in MEASURES.items()
        ],
        "across": [(x(point["minimum"]), f"{point['minimum']:g}") for point in curve],
        "up": [(y(share), f"{share:.2f}") for share in (lowest, (lowest + 1) / 2, 1)],
        "own": x(own),
    }
