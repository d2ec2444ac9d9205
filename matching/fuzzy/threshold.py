"""The threshold slider: its histogram, and keeping where it was left."""

from typing import Any

import polars as pl
from django.core.exceptions import BadRequest
from django.db import transaction
from django.forms import ValidationError
from django.http import HttpRequest

from matching.fuzzy.forms import share_field
from matching.kinds import Summary
from matching.models import Project, Run
from matching.review.differences import highlighted

EXAMPLES = 5


def posted(request: HttpRequest, run: Run) -> float | None:
    """Where the slider was left. An earlier run's threshold stays as it is."""
    if "threshold" not in request.POST or not run.is_current():
        return None
    try:
        return float(share_field().clean(request.POST.get("threshold")))
    except ValidationError:
        raise BadRequest from None


@transaction.atomic
def move(run: Run, threshold: float) -> None:
    """The project's next run starts from it too, unless the project has been set up afresh since."""
    run.project.lock()
    run.settings["threshold"] = threshold
    run.save(update_fields=["settings"])
    project = Project.objects.get(pk=run.project_id)
    if project.latest_run == run:
        project.settings["threshold"] = threshold
        project.save(update_fields=["settings"])


def keep_summary(run: Run, summary: Summary) -> None:
    """Lists of runs show a run's counts without opening it."""
    if not summary.items() <= run.summary.items():
        run.summary |= summary
        run.save(update_fields=["summary"])


def bars(histogram: pl.DataFrame) -> list[dict[str, Any]]:
    """On a square-root scale. The pile of equal values at 1, and of nothing found at 0, is cut off at the top."""
    count = pl.col("count")
    tallest = histogram["count"][1:-1].max() or histogram["count"].max() or 1
    return histogram.with_columns(height=(100 * (count / tallest).sqrt()).clip(0, 100)).to_dicts()


def example(value: str, other: str, similarity: float) -> dict[str, Any]:
    return {"value": highlighted(value, other), "other": highlighted(other, value), "similarity": similarity}
