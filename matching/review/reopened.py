"""Decisions about rows whose compared fields have since changed. They bind nothing until someone looks again."""

from dataclasses import dataclass

import polars as pl
from django.utils.safestring import SafeString

from matching.models import Decision, Run
from matching.review.clusters import Review
from matching.review.ledger import DECISION_ID, Ledger, ledger_at
from matching.review.sheet import Sheet

MOST_ROWS = 6
# A decision about many rows is reopened in parts: a cluster of a bulk approval, or a row of a split.
PART = pl.col("line").min().over(DECISION_ID, "left_row", "decision")
CLAIMS = {
    "same": "are the same",
    "different": "are different",
    "approved": "belong together",
    "pivot": "is the pivot",
}


@dataclass(frozen=True)
class Question:
    part: int
    decision: Decision
    claim: str
    headers: SafeString
    lines: list[tuple[int, str, SafeString]]
    hidden: int


def reopened_lines(ledger: Ledger) -> pl.DataFrame:
    return ledger.where(pl.col("state") == "reopened").with_columns(part=PART)


def waiting(run: Run, review: Review) -> pl.DataFrame:
    """A line for each question, with its rows."""
    if not run.summary["reopened"]:
        return pl.DataFrame(schema=["part", "left_row", "decision", "right_row", "id"])
    parts = (
        reopened_lines(ledger_at(run, review.revision))
        .group_by("part")
        .agg(pl.col("left_row", "decision").first(), "right_row", id=DECISION_ID.first())
    )
    return parts.sort("part")


def questions(run: Run, parts: pl.DataFrame) -> list[Question]:
    decisions = Decision.objects.defer("lines", "withdraws").in_bulk(parts["id"].to_list())
    asked = []
    for part, left, decision, right, decision_id in parts.iter_rows():
        rows = list(dict.fromkeys([left, *right]))
        sheet = Sheet(run, rows[:MOST_ROWS])
        lines = [(row, sheet.label(row), sheet.row(row, against=left)) for row in rows[:MOST_ROWS]]
        others = "" if len(rows) == 1 else f" and {sheet.label(rows[1])}" if len(rows) == 2 else " and the others"
        claim = f"{sheet.label(left)}{others} {CLAIMS[decision]}"
        asked.append(Question(part, decisions[decision_id], claim, sheet.headers(), lines, len(rows) - len(lines)))
    return asked
