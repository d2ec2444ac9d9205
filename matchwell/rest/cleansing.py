"""A cleansing run's verdicts by distinct value, and decisions about them."""

from typing import Any, Literal

import polars as pl
from django.http import HttpRequest
from ninja import Body, Router
from pydantic import Field

from matching.cleanse import review
from matching.cleanse.run import as_reviewed
from matching.models import Run
from matchwell.rest.runs import with_results
from matchwell.rest.shapes import Name, Page, Paging, Reply, Request, Text
from tabular.columns import list_names
from tabular.errors import InputError

router = Router(tags=["Cleansing"])

Verdict = Literal["Correct", "Corrected", "Suggested", "New", "Invalid"]


class Value(Reply):
    source: str
    output: str | None
    suggestion: str | None
    status: Verdict
    reason: str | None
    confidence: float | None
    rows: int
    decided: bool


class ValueVerdict(Request):
    action: Literal["approve", "reject", "undo"]
    domain: Name
    source: Text = Field(description="The value as the table has it.")
    output: Text | None = Field(None, description="For `approve`. By default, the one that is proposed.")


@router.get("/runs/{int:run_id}/values", response=Page[Value])
def list_values(request: HttpRequest, run_id: int, domain: Name, window: Paging, status: Verdict | None = None) -> Any:
    values = _values(with_results(run_id, "cleanse"), domain)
    return window.of_frame(values.filter(pl.col("status") == status if status else True), pl.DataFrame.to_dicts)


@router.post("/runs/{int:run_id}/values/decisions", response=Value)
def decide_on_value(request: HttpRequest, run_id: int, verdict: Body[ValueVerdict]) -> Any:
    """The answer is the value as it now stands."""
    run, domain = with_results(run_id, "cleanse"), verdict.domain
    if not (found := _values(run, domain).filter(source=verdict.source).to_dicts()):
        raise InputError(f"The table has no value '{verdict.source}' in '{domain}'.")
    [value] = found
    if verdict.action == "approve":
        proposed = (not value["decided"] and value["suggestion"]) or value["output"]
        review.approve(run, domain, {value["place"]: proposed if verdict.output is None else verdict.output or None})
    else:
        (review.reject if verdict.action == "reject" else review.undo)(run, domain, [value["place"]])
    return _values(run, domain).filter(source=verdict.source).row(0, named=True)


def _values(run: Run, domain: str) -> pl.DataFrame:
    if domain not in run.summary["order"]:
        raise InputError(f"The run cleansed {list_names(run.summary['order'])}; not '{domain}'.")
    return as_reviewed(run, domain).with_row_index("place").drop_nulls("source")
