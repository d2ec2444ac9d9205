"""A project's decisions. They name values, not rows, so they hold for any later version of the table."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import polars as pl
from django.db import transaction
from django.db.models import Q, QuerySet

from matching.fuzzy.memory import remembered
from matching.models import Decision, Run
from tabular.errors import InputError

PAIR = ["left", "right"]
LINE = [*PAIR, "decision"]
NO_LINES = pl.Schema(dict.fromkeys([*LINE, "who", "when"], pl.String)).to_frame()


def naming(run: Run) -> str:
    """The key columns by which decisions name rows. One made under other keys would mean other rows."""
    keys = [run.key, run.settings.get("reference_key") or ""]
    return json.dumps(keys) if any(keys) else ""


class Revision(NamedTuple):
    """A project's last decision. The time tells it from a refused one, whose id SQLite gives out again."""

    pk: int = 0
    when: datetime | None = None


def revision_of(run: Run) -> Revision:
    """An earlier run stays as its reviewers left it."""
    decisions = run.project.decisions.all()
    if run.finished and not run.is_current():
        decisions = decisions.filter(Q(run=run) | Q(when__lte=run.finished))
    return Revision(*decisions.values_list("pk", "when").first() or ())


def in_force(run: Run, revision: Revision) -> QuerySet[Decision]:
    made = run.project.decisions.filter(pk__lte=revision.pk, undoes=None)
    return made.filter(Q(undone=None) | Q(undone__pk__gt=revision.pk)).order_by("pk")


@remembered(4)
def lines_at(run: Run, revision: Revision) -> pl.DataFrame:
    return _standing(in_force(run, revision).filter(key=naming(run)))


def _standing(decisions: QuerySet[Decision]) -> pl.DataFrame:
    """In the order in which they were decided, which counts."""
    made: list[list[str]] = []
    withdrawn_at: dict[tuple[str, ...], int] = {}
    for lines, withdraws, who, when in decisions.values_list("lines", "withdraws", "who", "when"):
        withdrawn_at |= dict.fromkeys(map(tuple, json.loads(withdraws)), len(made))
        made += [
            [*line, its_who or who, its_when or when.isoformat()] for *line, its_who, its_when in json.loads(lines)
        ]
    standing = [line for place, line in enumerate(made) if place >= withdrawn_at.get(tuple(line[: len(LINE)]), 0)]
    return pl.DataFrame(standing, NO_LINES.schema, orient="row")


def new_lines(*lines: tuple[str, str, str]) -> pl.DataFrame:
    return pl.concat([NO_LINES, pl.DataFrame(lines, LINE, orient="row")], how="diagonal") if lines else NO_LINES


@dataclass(frozen=True)
class Desk:
    run: Run
    who: str
    lines: pl.DataFrame  # Those that stand.

    def record(self, description: str, lines: pl.DataFrame, withdrawn: pl.DataFrame = NO_LINES) -> Decision:
        made = json.dumps(lines.select(NO_LINES.columns).rows())
        return self._store(description=description, lines=made, withdraws=json.dumps(withdrawn.select(LINE).rows()))

    def undo(self, pk: int | None) -> Decision:
        """The decision that is named, or else the reviewer's own last on this run."""
        standing = self.run.project.decisions.filter(undoes=None, undone=None).defer("lines", "withdraws")
        decision = (standing.filter(who=self.who, run=self.run) if pk is None else standing.filter(pk=pk)).first()
        if not decision:
            raise InputError("You have nothing to undo in this run." if pk is None else "That is already undone.")
        return self._store(description=f"Undid: {decision}", undoes=decision)

    def _store(self, **fields: object) -> Decision:
        run = self.run
        return Decision.objects.create(project=run.project, run=run, key=naming(run), who=self.who, **fields)


@contextmanager
def deciding(run: Run, who: str, check: Callable[[Run], object]) -> Iterator[Desk]:
    """For one decision, which is stored only if `check` then accepts the run."""
    with transaction.atomic():
        run.project.lock()
        run.require_current()
        yield Desk(run, who, lines_at(run, revision_of(run)))
        check(run)
