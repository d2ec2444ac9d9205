"""A project's decisions as the table that `matchwell match --decisions` reads, out and in."""

from datetime import UTC

import polars as pl

from matching.engine.results.decision_lines import ENDS, bind, decision_table, named_keys, read_decisions
from matching.engine.results.identities import key_and_source
from matching.models import Decision, Run
from matching.review.clusters import Review, among
from matching.review.desk import Desk
from matching.review.ledger import DECISION_ID, KEYED, TYPED, identities, keyed_lines, ledger_at, typed_values
from tabular.errors import InputError


def decisions_table(run: Run, review: Review) -> pl.DataFrame:
    return decision_table(
        _standing(run, review).filter(pl.col("decision") != TYPED), two_tables=bool(run.other_table_id)
    )


def overrides_table(run: Run, review: Review) -> pl.DataFrame:
    typed = typed_values(ledger_at(run, review.revision).lines)
    keyed = typed.join(identities(run).filter(among("row", typed["row"])).collect(), on="row", maintain_order="left")
    key, source = key_and_source(pl.col("key"))
    return keyed.select(key, "column", "value", *([source.alias("source")] if run.other_table_id else []))


def take_in(desk: Desk, table: pl.DataFrame, file_name: str) -> Decision:
    """As one decision, which one undo reverses. Each line keeps its own who and when."""
    lines = read_decisions(table, identities(desk.run).select("key").collect().to_series())
    if not len(lines):
        raise InputError("That file holds no decisions.")
    known = identities(desk.run).filter(pl.col("key").is_in(named_keys(lines).implode())).collect()
    bound = _under_current_keys(bind(lines, known), known)
    gone = len(bound.filter(state="gone"))
    if gone == len(bound):
        key = f"Its key is “{desk.run.key}”." if desk.run.key else "It has no key; choose one in the settings."
        raise InputError(f"None of those decisions is about two rows of this project's table. {key}")
    pair = {"low": pl.min_horizontal(ENDS), "high": pl.max_horizontal(ENDS)}
    held = _standing(desk.run, desk.review).select("decision", **pair)
    new = (
        bound.with_columns(**pair)
        .unique(held.columns, maintain_order=True)
        .join(held, on=held.columns, how="anti", maintain_order="left")
    )
    if not len(new):
        raise InputError("The project already has every decision in that file.")
    waiting = len(new.filter(state="gone"))
    notes = [f"{len(bound) - len(new):,} already here"] * (len(new) < len(bound))
    notes += [f"{waiting:,} about rows that this table lacks"] * bool(waiting)
    description = f"Imported {len(new):,} decision{'s' * (len(new) != 1)} from {file_name}"
    # With no run, it is tied to this one by its keys, like any decision made elsewhere.
    decision = desk.decision(description + (f" ({'; '.join(notes)})" if notes else ""), run=None)
    decision.lines = new.select(*KEYED, "who", "when").write_json()
    decision.save()
    desk.apply(decision.pk)
    return decision


def _standing(run: Run, review: Review) -> pl.DataFrame:
    """The lines that have not been undone or overruled, whether or not they bear on this run."""
    bound = ledger_at(run, review.revision).lines.select("line", "left_row", "right_row", "state")
    stored = (
        run.project.decisions.filter(pk__lte=review.revision, undoes=None)
        .order_by("pk")
        .values_list("id", "lines", "who", "when")
    )
    log = pl.DataFrame(
        [(pk, lines, who, when.astimezone(UTC).isoformat(timespec="seconds")) for pk, lines, who, when in stored],
        {"id": pl.Int64, "lines": pl.String, "stored_by": pl.String, "stored_at": pl.String},
        orient="row",
    )
    lines = keyed_lines(log).drop("left_row", "right_row").join(bound, on="line").sort("line")
    lines = lines.with_columns(id=DECISION_ID).join(log.drop("lines"), on="id", maintain_order="left")
    lines = lines.with_columns(who=pl.coalesce("who", "stored_by"), when=pl.coalesce("when", "stored_at"))
    rows = pl.concat([lines["left_row"], lines["right_row"]]).unique()
    return _under_current_keys(lines, identities(run).filter(among("row", rows)).collect())


def _under_current_keys(lines: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """A line that holds takes its rows' present fingerprints, so that a later edit reopens even one that had none."""
    for end in ENDS:
        lines = lines.join(known, left_on=f"{end}_row", right_on="row", how="left", maintain_order="left")
        fingerprint = pl.when(state="holds").then("fingerprint").otherwise(f"{end}_fingerprint")
        lines = lines.with_columns(pl.coalesce("key", end).alias(end), fingerprint.alias(f"{end}_fingerprint"))
        lines = lines.drop("key", "fingerprint")
    return lines
