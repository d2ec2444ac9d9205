"""A matching run, on a worker."""

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import polars as pl

from matching.engine.clustering.contradictions import ContradictionError
from matching.engine.match import match_table
from matching.engine.results.decision_lines import holding
from matching.engine.results.summary import summarise
from matching.engine.stored import StoredRun, save
from matching.engine.work import Work
from matching.kinds import Summary
from matching.match.inputs import Inputs
from matching.models import Run
from matching.review.clusters import current
from matching.review.comparison import Comparison, carried_rows, compare
from matching.review.desk import catch_up
from matching.review.entities import open_entities
from matching.review.ledger import identities, open_ledger
from matching.review.rows import save_rows
from matching.review.sheet import label_of
from tabular.errors import InputError


def perform(run: Run, work: Work) -> Summary:
    aside = ThreadPoolExecutor(1)
    try:
        return _perform(run, work, aside)
    finally:
        aside.shutdown(cancel_futures=True)  # It waits, so nothing is written once a failed run is cleared up.


def _perform(run: Run, work: Work, aside: Executor) -> Summary:
    """What only the review needs is done `aside`, on a thread that never uses the database."""
    work.part(0, 0.1, "Reading")
    inputs, before = Inputs(run), run.project.current_run
    saving = [aside.submit(save_rows, inputs.rows, run.folder)]
    saving.append(aside.submit(_save_identities, inputs.identities, run.folder))
    carrying = before and aside.submit(carried_rows, identities(before), inputs.identities_by(before.key))
    ledger = open_ledger(run.project, run.folder, inputs.identities_by)
    try:
        matching = match_table(
            inputs.table, inputs.document, inputs.options, holding(ledger.lines), work.part(0.1, 0.9)
        )
    except ContradictionError as error:
        cause = error.describe(lambda row: label_of(run, row, inputs.identities["key"][row]))
        raise InputError(f"{cause} Undo one of them under Decisions, in the current results.") from None
    members, order, carried = matching.members, matching.rows.position, None
    if before and carrying:
        work.part(0.9, 1, f"Comparing with run {before.number}")
        earlier, carried = current(before).members, carrying.result()
        saving.append(aside.submit(lambda folder: compare(earlier, members, carried).save(folder), run.folder))
    work.part(0.92, 1, "Saving the results")
    save(matching, run.folder)
    summary = summarise(len(order), members, inputs.document) | {"unparsed_cells": matching.unparsed()}
    del matching
    work.part(0.95, 1, "Preparing the review")
    open_entities(run.folder, ledger.revision, order, members, before, carried)
    for task in saving:
        task.result()
    states = set(ledger.lines["state"].unique())
    return summary | {
        "revision": ledger.revision,
        "columns": inputs.rows.columns,
        "compared": inputs.compared,
        "since": before and before.pk,
        "reopened": "reopened" in states,
        "all_gone": states == {"gone"},
    }


def _save_identities(known: pl.DataFrame, folder: Path) -> None:
    """In small groups, since a decision reads only a few rows."""
    known.write_parquet(folder / "identities.parquet", compression="lz4", row_group_size=8192)


def finish(run: Run) -> None:
    if catch_up(run) and (before := Run.objects.filter(pk=run.summary["since"]).first()):
        # A download after those late decisions may have given out ids that this run has used too.
        stored = StoredRun(run.folder)
        members, carried = stored.members().collect(), Comparison.load(run.folder).rows
        open_entities(run.folder, run.summary["revision"], stored.order, members, before, carried)


def audit(run: Run, work: Work) -> Summary:
    checked = StoredRun(run.folder).audit(work)
    return asdict(checked) | {"percent": int(1000 * checked.share) / 10}  # Rounded down, so that 100 means all.
