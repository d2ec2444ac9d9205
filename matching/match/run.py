"""A matching run, on a worker."""

from dataclasses import asdict

import polars as pl

from matching.engine.mapping import resolve_mapping
from matching.engine.match import match_table
from matching.engine.stored import StoredRun, save
from matching.engine.summary import summarise
from matching.engine.work import Work
from matching.kinds import Summary
from matching.match.inputs import Inputs
from matching.match.reruns import compare_with
from matching.models import Run
from matching.review.ledger import for_engine, open_ledger
from matching.review.rows import save_rows


def perform(run: Run, work: Work) -> Summary:
    work.part(0, 0.1, "Reading")
    inputs, before = Inputs(run), run.project.current_run
    table, document, options = inputs.table, inputs.document, inputs.options
    compared = list(resolve_mapping(document, table.columns, options.mapping).values())
    ledger = open_ledger(run.project, run.folder, inputs.identities_by)
    matching = match_table(table, document, options, for_engine(ledger.lines), work.part(0.1, 0.8))
    work.part(0.8, 1, "Saving the results")
    save(matching, run.folder)
    summary = summarise(table.height, matching.members, document) | {"unparsed_cells": matching.unparsed()}
    members = matching.members
    del matching
    work.part(0.88, 1, "Preparing the review")
    numbered = inputs.identities.with_columns(row=pl.int_range(pl.len(), dtype=pl.Int32))
    numbered.write_parquet(run.folder / "identities.parquet", compression="lz4", row_group_size=8192)
    save_rows(table, run.folder)
    if before:
        work.part(0.96, 1, f"Comparing with run {before.number}")
        comparison = compare_with(before, members, inputs.identities_by(before.key))
        comparison.save(run.folder)
        comparison.changed_rows().write_parquet(run.folder / "changed.parquet")
        summary["changed"] = len(comparison.clusters)
    states = dict(ledger.lines["state"].value_counts().iter_rows())
    return summary | {
        "revision": ledger.revision,
        "columns": table.columns,
        "compared": compared,
        "since": before and before.pk,
        "reopened": states.get("reopened", 0),
        "all_gone": set(states) == {"gone"},
    }


def audit(run: Run, work: Work) -> Summary:
    checked = StoredRun(run.folder).audit(work)
    return asdict(checked) | {"percent": int(1000 * checked.share) / 10}  # Rounded down, so that 100 means all.
