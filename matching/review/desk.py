"""Storing a decision together with what it does to the clusters. Reviewers take turns here."""

import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

import polars as pl
from django.db import connection, transaction

from matching.engine.clustering.contradictions import ContradictionError
from matching.engine.clustering.decisions import Decisions
from matching.engine.results.decision_lines import holding
from matching.models import Decision, Run
from matching.review import clusters
from matching.review.clusters import Review
from matching.review.contradictions import refusal, refuse_contradiction, refuse_lost_approval
from matching.review.ledger import (
    BOUND,
    DECISION_ID,
    Ledger,
    keep_once_committed,
    ledger_at,
    rows_of,
    step_to,
    with_keys,
)
from tabular.errors import InputError
from tabular.kernels import Ints

NO_LINES = BOUND.to_frame()

_writing = threading.Lock()


@dataclass(frozen=True)
class Desk:
    run: Run
    who: str
    review: Review
    ledger: Ledger
    overrule: bool  # Whether earlier decisions give way to this one where they contradict it.

    def members_seen(self, pivot: int, seen: str) -> pl.DataFrame:
        """A cluster's members, or none for an unmatched row; refused if that is not what the reviewer saw."""
        members = self.review.members_of([self.review.pivots_of([pivot]).get(pivot, pivot)])
        if clusters.signature(members) != seen:
            raise InputError(f"{self._last_change([pivot, *members['row']])}, so nothing was saved. Please look again.")
        return members

    def trial(self, lines: pl.DataFrame, withdrawn: pl.DataFrame = NO_LINES) -> pl.DataFrame:
        """The members that the rows of these lines would have."""
        lines = lines.with_columns(line=-1 - pl.int_range(pl.len()))
        rows = rows_of(lines).to_numpy()
        near, decisions = self._around(rows, self.ledger.supposing(lines, withdrawn))
        refuse_contradiction(self.run, near, lines)
        return self.review.stored.recluster(rows, decisions)[1]

    def record(self, description: str, lines: pl.DataFrame, withdrawn: pl.DataFrame = NO_LINES) -> Decision:
        decision = self.decision(
            description,
            lines=with_keys(self.run, lines).write_json(),
            withdraws=json.dumps(sorted(set(withdrawn["line"].to_list()))),
        )
        decision.save()
        self.apply(decision.pk)
        return decision

    def undo(self, decision: Decision) -> Decision:
        if decision.undoes_id or hasattr(decision, "undone"):
            raise InputError("That decision has already been undone.")
        undoing = self.decision(f"Undid: {decision}", undoes=decision)
        undoing.save()
        self.apply(undoing.pk)
        return undoing

    def decision(self, description: str, **fields: object) -> Decision:
        made = {"run": self.run, "key": self.run.key, "who": self.who} | fields
        return Decision(project=self.run.project, description=description.replace("\0", ""), **made)

    def apply(self, revision: int, *, checked: bool = True) -> None:
        """Recluster the rows of every line that came or went with the decisions up to this one."""
        step = step_to(self.ledger, self.run, revision)
        came, went = step.came_and_went()
        rows = rows_of(pl.concat([came, went])).to_numpy()
        near, decisions = self._around(rows, step.after)
        if checked:
            refuse_contradiction(self.run, near, came)
        affected, members = self.review.stored.recluster(rows, decisions)
        if checked and (self.review.stored.document.must_agree or self.run.other_table_id):
            refuse_lost_approval(near, pl.Series(affected), self.review.members, members)
        clusters.amend(self.run, revision, affected, members)
        keep_once_committed(self.run, step.after)
        if "reopened" in came["state"] and not self.run.summary["reopened"]:
            self.run.summary["reopened"] = True
            self.run.save(update_fields=["summary"])

    def _around(self, rows: Ints, ledger: Ledger) -> tuple[pl.DataFrame, Decisions]:
        """The lines about every row that links or lines connect to these, and what they decide."""
        stored = self.review.stored
        linked = stored.linked(rows)
        decisions = holding(near := ledger.about(pl.Series(linked)))
        # Only where a line reaches past the links do all the other lines have to be followed.
        if len(stored.linked(rows, decisions)) > len(linked):
            decisions = holding(near := ledger.about(pl.Series(stored.linked(rows, holding(ledger.lines)))))
        return near, decisions

    def _last_change(self, rows: list[int]) -> str:
        latest = self.ledger.about(rows).select(DECISION_ID.max()).item()
        if decision := Decision.objects.filter(pk=latest, run=self.run).defer("lines", "withdraws").first():
            return f"This cluster has changed since you saw it, by {decision.cited()}"
        return "This cluster has changed since you saw it"


@contextmanager
def deciding(run: Run, who: str, *, overrule: bool = False) -> Iterator[Desk]:
    """For one decision, which is stored whole or not at all."""
    ledger_at(run, clusters.current(run).revision)  # Any long reading is done before the others have to wait.
    with _turn(), transaction.atomic():
        run.project.lock()
        run.require_current()
        review = clusters.current(run)
        try:
            yield Desk(run, who, review, ledger_at(run, review.revision), overrule)
        except ContradictionError as error:
            raise refusal(run, error) from None


def _turn() -> AbstractContextManager[object]:
    """SQLite's writers poll for its lock ever less often, so the first to come can be the last. Here they queue."""
    return _writing if connection.vendor == "sqlite" and not connection.in_atomic_block else nullcontext()


def catch_up(run: Run) -> bool:
    """Apply to a run that has just finished what was decided on the last one in the meantime. Says if anything was."""
    run.project.lock()
    if revision := run.project.decisions.filter(pk__gt=run.summary["revision"]).values_list("pk", flat=True).first():
        review = clusters.current(run)
        Desk(run, "", review, ledger_at(run, review.revision), False).apply(revision, checked=False)
    return bool(revision)


def new_lines(decision: str, pairs: Iterable[tuple[int, int]] | pl.DataFrame) -> pl.DataFrame:
    sides = ["left_row", "right_row"]
    rows = pairs if isinstance(pairs, pl.DataFrame) else pl.DataFrame(list(pairs), sides, orient="row")
    lines = rows.rename(dict(zip(rows.columns, sides, strict=True)))
    known = {"decision": pl.lit(decision), "state": pl.lit("holds")} | {side: pl.col(side) for side in sides}
    return lines.select(known.get(name, pl.lit(None)).cast(kind).alias(name) for name, kind in BOUND.items())
