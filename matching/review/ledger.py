"""A project's decisions as they bear on one run: each line with the rows that it is about."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from django.db import transaction
from django.db.models import QuerySet

from matching.engine.results.decision_lines import bind, named_keys
from matching.models import Decision, Project, Run
from matching.review.clusters import among, remember

KEYED = dict.fromkeys(["left", "right", "decision", "left_fingerprint", "right_fingerprint"], pl.String())
PLACED = {"left_row": pl.Int32(), "right_row": pl.Int32()}
# Beside the engine's kinds of line there is one that types a `value` into a `column` of its row's golden record.
TYPED = "typed"
EXTRAS = dict.fromkeys(["column", "value", "who", "when"], pl.String())
# A line is known by its decision's id and its own place there, as one number.
PLACES = 2**26
BOUND = pl.Schema(
    {
        "line": pl.Int64(),
        "decision": pl.String(),
        **PLACED,
        "state": pl.String(),
        "column": pl.String(),
        "value": pl.String(),
    }
)
MOST_CHUNKS = 16  # New lines are added without a copy of the old, until there are this many pieces.
DECISION_ID = pl.col("line") // PLACES

_latest: dict[Path, Ledger] = {}


@dataclass(frozen=True)
class Ledger:
    revision: int
    made: pl.DataFrame  # BOUND: the lines of every decision that has not been undone.
    withdrawn: pl.DataFrame  # line, and `by` which decision

    @property
    def lines(self) -> pl.DataFrame:
        """Those that stand."""
        return self._standing(self.made)

    def where(self, condition: pl.Expr) -> pl.DataFrame:
        """Some of the lines that stand, without a copy of them all."""
        return self._standing(self.made.filter(condition))

    def about(self, rows: pl.Series | list[int]) -> pl.DataFrame:
        return self.where(among("left_row", rows) | among("right_row", rows))

    def supposing(self, lines: pl.DataFrame, withdrawn: pl.DataFrame) -> Ledger:
        """As it would be with these lines added, and those withdrawn."""
        all_withdrawn = pl.concat([self.withdrawn, withdrawn.select("line")], how="diagonal")
        return Ledger(self.revision, pl.concat([self.made, lines]), all_withdrawn)

    def _standing(self, lines: pl.DataFrame) -> pl.DataFrame:
        return lines.filter(~among("line", self.withdrawn["line"])) if len(self.withdrawn) and len(lines) else lines


@dataclass(frozen=True)
class Step:
    """From one revision of a ledger to a later one."""

    before: Ledger
    after: Ledger
    suspects: pl.Expr  # Picks every line that may have come or gone, which spares comparing all the others.

    def came_and_went(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        old, new = self.before.where(self.suspects), self.after.where(self.suspects)
        if not (len(old) and len(new)):
            return new, old
        return new.filter(~among("line", old["line"])), old.filter(~among("line", new["line"]))


def across(ours: list[int], theirs: list[int]) -> pl.Expr:
    """Whether a line has one row on each side."""
    return among("left_row", ours) & among("right_row", theirs) | among("left_row", theirs) & among("right_row", ours)


def typed_values(lines: pl.DataFrame) -> pl.DataFrame:
    """The overrides of golden records, oldest first."""
    return lines.filter(decision=TYPED, state="holds").select("line", "column", "value", row="left_row").sort("line")


def open_ledger(project: Project, folder: Path, identities_by: Callable[[str], pl.DataFrame]) -> Ledger:
    """Tie the project's decisions to a new run's rows. Each is tied by the key that was in use when it was made."""
    revision = project.decisions.values_list("pk", flat=True).first() or 0
    log = _standing(_read(project.decisions.filter(pk__lte=revision)))
    withdrawn, bound = _withdrawn(log), [BOUND.to_frame()]
    for (key,), part in log.group_by("key"):
        lines, known = keyed_lines(part).drop(PLACED), identities_by(key)
        known = known.filter(pl.col("key").is_in(named_keys(lines).implode()))
        # Apart, or a row that was rejected from an approved cluster could take the place of its deleted pivot.
        bound += [_as_bound(bind(some, known).lazy()) for _, some in lines.group_by(among("line", withdrawn["line"]))]
    ledger = Ledger(revision, pl.concat(bound).sort("line"), withdrawn)
    ledger.made.write_parquet(folder / "decided.parquet")
    ledger.withdrawn.write_parquet(folder / "withdrawn.parquet")
    return ledger


def ledger_at(run: Run, revision: int) -> Ledger:
    """For a revision that is committed."""
    ledger = _latest.get(run.folder)
    if not ledger or ledger.revision > revision:
        made, withdrawn = (
            pl.read_parquet(run.folder / f"{name}.parquet", glob=False) for name in ("decided", "withdrawn")
        )
        ledger = Ledger(run.summary["revision"], made, withdrawn)
    if ledger.revision != revision:
        ledger = step_to(ledger, run, revision).after
    remember(_latest, run.folder, ledger)
    return ledger


def keep_once_committed(run: Run, ledger: Ledger) -> None:
    transaction.on_commit(lambda: remember(_latest, run.folder, ledger))


def step_to(ledger: Ledger, run: Run, revision: int) -> Step:
    log = _read(Decision.objects.filter(project=run.project_id, pk__gt=ledger.revision, pk__lte=revision))
    made, withdrawn, suspects = ledger.made, ledger.withdrawn, pl.col("line") >= (ledger.revision + 1) * PLACES
    if log["undoes"].null_count() < len(log):
        undone, log = log["undoes"].drop_nulls(), _standing(log)
        is_undone, is_lifted = DECISION_ID.is_in(undone.implode()), among("by", undone)
        suspects |= is_undone | among("line", withdrawn.filter(is_lifted)["line"])
        made, withdrawn = made.filter(~is_undone), withdrawn.filter(~is_lifted)
    if len(newly := _withdrawn(log)):
        suspects |= among("line", newly["line"])
        withdrawn = pl.concat([withdrawn, newly], rechunk=True)
    here = log.filter(run=run.pk)
    added = [_keyed_lines(here.lazy()).with_columns(state=pl.lit("holds"))]
    if len(here) < len(log):
        lines = keyed_lines(log.filter(pl.col("run").ne_missing(run.pk))).drop(PLACED)
        known = identities(run).filter(pl.col("key").is_in(named_keys(lines).implode())).collect()
        added.append(bind(lines, known).lazy())
    made = pl.concat([made, *map(_as_bound, added)], rechunk=made.n_chunks() > MOST_CHUNKS)
    return Step(ledger, Ledger(revision, made, withdrawn), suspects)


def identities(run: Run) -> pl.LazyFrame:
    return pl.scan_parquet(run.folder / "identities.parquet", glob=False)


def with_keys(run: Run, lines: pl.DataFrame) -> pl.DataFrame:
    """New lines, given by their rows, as they are stored."""
    known = identities(run).filter(among("row", rows_of(lines))).collect()
    named: dict[str, pl.Series] = {}
    for side in ("left", "right"):
        places = np.searchsorted(known["row"].to_numpy(), lines[f"{side}_row"].to_numpy())
        named |= {side: known["key"][places], f"{side}_fingerprint": known["fingerprint"][places]}
    typed = ["column", "value"] if lines["column"].count() else []
    return lines.with_columns(**named).select(*KEYED, *PLACED, *typed)


def rows_of(lines: pl.DataFrame) -> pl.Series:
    return pl.concat([lines["left_row"], lines["right_row"]]).drop_nulls().unique()


def keyed_lines(log: pl.DataFrame) -> pl.DataFrame:
    return _keyed_lines(log.lazy()).collect(engine="in-memory")


def _keyed_lines(log: pl.LazyFrame) -> pl.LazyFrame:
    decoded = log.select("id", pl.col("lines").str.json_decode(pl.List(pl.Struct(KEYED | PLACED | EXTRAS))))
    lines = decoded.filter(pl.col("lines").list.len() > 0).with_columns(place=pl.int_ranges(pl.col("lines").list.len()))
    return lines.explode("lines", "place").select(
        pl.col("lines").struct.unnest(), line=pl.col("id") * PLACES + pl.col("place")
    )


def _as_bound(lines: pl.LazyFrame) -> pl.DataFrame:
    """A typed value is never reopened. It is about its left row, or once that is deleted about its right."""
    is_typed, row = pl.col("decision") == TYPED, pl.coalesce(*PLACED)
    return (
        lines.with_columns(
            *(pl.when(is_typed).then(row).otherwise(end).alias(end) for end in PLACED),
            state=pl.when(is_typed & row.is_not_null()).then(pl.lit("holds")).otherwise("state"),
        )
        .select(BOUND.names())
        .cast(BOUND)
        .collect(engine="in-memory")
    )


def _read(decisions: QuerySet[Decision]) -> pl.DataFrame:
    numbers, texts = (
        dict.fromkeys(["id", "run", "undoes"], pl.Int64()),
        dict.fromkeys(["key", "lines", "withdraws"], pl.String()),
    )
    return pl.DataFrame(list(decisions.order_by("pk").values_list(*numbers, *texts)), numbers | texts, orient="row")


def _standing(log: pl.DataFrame) -> pl.DataFrame:
    return log.filter(~among("id", log["undoes"].drop_nulls()))


def _withdrawn(log: pl.DataFrame) -> pl.DataFrame:
    lines = log.lazy().select(line=pl.col("withdraws").str.json_decode(pl.List(pl.Int64)), by="id")
    return lines.explode("line").drop_nulls().collect(engine="in-memory")
