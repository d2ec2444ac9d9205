"""A matching run, on a worker."""

from dataclasses import asdict

from matching.engine.clustering.contradictions import ContradictionError
from matching.engine.match import match_table
from matching.engine.results.decision_lines import holding
from matching.engine.results.summary import summarise
from matching.engine.stored import StoredRun, save
from matching.engine.work import Work
from matching.kinds import Summary
from matching.match.inputs import Inputs
from matching.match.reruns import compare_with
from matching.models import Run
from matching.review.desk import catch_up
from matching.review.entities import open_entities
from matching.review.ledger import open_ledger
from matching.review.rows import save_rows
from matching.review.sheet import label_of
from tabular.errors import InputError


def perform(run: Run, work: Work) -> Summary:
    work.part(0, 0.1, "Reading")
    inputs, before = Inputs(run), run.project.current_run
    identities = inputs.identities
    ledger = open_ledger(run.project, run.folder, inputs.identities_by)
    try:
        matching = match_table(
            inputs.table, inputs.document, inputs.options, holding(ledger.lines), work.part(0.1, 0.75)
        )
    except ContradictionError as error:
        cause = error.describe(lambda row: label_of(run, row, identities["key"][row]))
        raise InputError(f"{cause} Undo one of them under Decisions, in the current results.") from None
    work.part(0.75, 1, "Saving the results")
    save(matching, run.folder)
    members, order = matching.members, matching.rows.position
    summary = summarise(len(order), members, inputs.document) | {"unparsed_cells": matching.unparsed()}
    del matching
    work.part(0.83, 1, "Preparing the review")
    identities.write_parquet(run.folder / "identities.parquet", compression="lz4", row_group_size=8192)
    save_rows(inputs.rows, run.folder)
    if before:
        work.part(0.93, 1, f"Comparing with run {before.number}")
        compare_with(before, members, inputs.identities_by(before.key)).save(run.folder)
    open_entities(run.folder, ledger.revision, order, members, before)
    states = set(ledger.lines["state"].unique())
    return summary | {
        "revision": ledger.revision,
        "columns": inputs.rows.columns,
        "compared": inputs.compared,
        "since": before and before.pk,
        "reopened": "reopened" in states,
        "all_gone": states == {"gone"},
    }


def finish(run: Run) -> None:
    if catch_up(run) and (before := Run.objects.filter(pk=run.summary["since"]).first()):
        # A download after those late decisions may have given out ids that this run has used too.
        stored = StoredRun(run.folder)
        open_entities(run.folder, run.summary["revision"], stored.order, stored.members().collect(), before)


def audit(run: Run, work: Work) -> Summary:
    checked = StoredRun(run.folder).audit(work)
    return asdict(checked) | {"percent": int(1000 * checked.share) / 10}  # Rounded down, so that 100 means all.
