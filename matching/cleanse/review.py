"""Approving and rejecting a cleansing's verdicts, by distinct value."""

from collections.abc import Mapping

import polars as pl
from django.db import transaction

from matching.cleanse.run import as_judged, decisions
from matching.engine.cleansing.verdicts import CORRECT, CORRECTED, INVALID, NEW, SUGGESTED
from matching.models import Run, ValueDecision

BATCH = 5000


def approve(run: Run, domain: str, outputs: Mapping[int, str | None]) -> None:
    """Give the values at these places these outputs. An invalid value that is left as it is stays invalid."""
    chosen = as_judged(run, domain)[list(outputs)].with_columns(output=pl.Series(outputs.values(), dtype=pl.String))
    kept = pl.when(pl.col("status") == INVALID).then(pl.lit(INVALID)).otherwise(pl.lit(CORRECT))
    status = pl.when(pl.col("output").eq_missing(pl.col("source"))).then(kept).otherwise(pl.lit(CORRECTED))
    _store(run, domain, chosen.with_columns(status=status))


def reject(run: Run, domain: str, places: list[int]) -> None:
    """The opposite of the verdict: a correction is not made, a new value is invalid, an invalid one is correct."""
    opposite = {SUGGESTED: NEW, CORRECTED: NEW, INVALID: CORRECT, NEW: INVALID, CORRECT: INVALID}
    chosen = as_judged(run, domain)[places]
    output = pl.when(pl.col("status") == SUGGESTED).then("output").otherwise("source")
    _store(run, domain, chosen.with_columns(pl.col("status").cast(pl.String).replace(opposite), output=output))


def undo(run: Run, domain: str, places: list[int]) -> None:
    _forget(run, domain, as_judged(run, domain)["source"].gather(places).drop_nulls().to_list())


def lessons(run: Run, domain: str) -> pl.DataFrame:
    """The decisions as a domain's entries. Rejecting a correction does not say that the value is right."""
    decided = decisions(run, domain).filter(pl.col("status") != NEW).drop_nulls("output")
    rows = decided.join(as_judged(run, domain).select("source", "rows"), on="source", how="left")
    return rows.select(
        value=pl.col("source").str.strip_chars(),
        status=pl.col("status").replace({CORRECT: "correct", CORRECTED: "error", INVALID: "invalid"}),
        leader=pl.when(pl.col("status") == CORRECTED).then("output"),
        rows=pl.col("rows").fill_null(0),
    ).sort("rows", "value", descending=[True, False])


@transaction.atomic
def _store(run: Run, domain: str, decided: pl.DataFrame) -> None:
    run.project.lock()
    rows = decided.drop_nulls("source").select("source", "status", pl.col("output").fill_null(""))
    _forget(run, domain, rows["source"].to_list())
    made = (ValueDecision(project=run.project, domain=domain, **row) for row in rows.iter_rows(named=True))
    ValueDecision.objects.bulk_create(made, BATCH)


def _forget(run: Run, domain: str, sources: list[str]) -> None:
    wanted, stored = set(sources), run.project.value_decisions.filter(domain=domain)
    ids = [pk for pk, source in stored.values_list("pk", "source") if source in wanted]
    for start in range(0, len(ids), BATCH):
        ValueDecision.objects.filter(pk__in=ids[start : start + BATCH]).delete()
