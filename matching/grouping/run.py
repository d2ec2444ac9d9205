"""Grouping, and grouping again at another threshold, on a worker."""

import numpy as np
from django.db import transaction

from matching import jobs
from matching.engine.fuzzy.canonical import canonical_spellings
from matching.engine.fuzzy.grouping import group
from matching.engine.fuzzy.spellings import Spellings, find_spellings
from matching.engine.work import Work
from matching.fuzzy.settings import comparison_of
from matching.fuzzy.threshold import move
from matching.grouping.state import LINKS, canonical_path, spellings_of
from matching.kinds import Summary
from matching.models import Regrouping, Run
from matching.review.rows import save_rows
from tabular.kernels import Ints
from tabular.staging import staged

QUICK_SPELLINGS = 2000  # So few are grouped again while the browser waits.


def perform(run: Run, work: Work) -> Summary:
    """Decisions are left out: they are applied to these groups whenever they are shown."""
    work.part(0, 0.05, "Reading")
    table, threshold = run.table.table(), run.settings["threshold"]
    options = {"exhaustive": run.settings["exhaustive"], "notation": run.table.notation}
    spellings = find_spellings(table, comparison_of(run), **options, work=work.part(0.05, 0.6))
    canonical = _group(run, spellings, threshold, work.part(0.6, 0.95))
    work.part(0.95, 1, "Saving the results")
    spellings.links().write_parquet(run.folder / LINKS, compression="lz4")
    save_rows(table, run.folder)
    return group(spellings, threshold, canonical=canonical).summary()


def ask_for(run: Run, threshold: float) -> None:
    """Move the threshold: at once where that is quick, and otherwise through a worker."""
    if run.summary["spellings"] <= QUICK_SPELLINGS and not canonical_path(run, threshold).exists():
        _group(run, spellings_of(run), threshold, Work())
    with transaction.atomic():
        run.project.lock()
        run.regroupings.all().delete()  # A worker that has one finds out, and stops.
        if canonical_path(run, threshold).exists():
            move(run, threshold)
        else:
            jobs.queue(Regrouping(run=run, threshold=threshold))


def regroup(job: Regrouping) -> None:
    def work_on(job: Regrouping, work: Work) -> Summary:
        work.part(0, 0.1, "Reading")
        _group(job.run, spellings_of(job.run), job.threshold, work.part(0.1, 1))
        job.folder.rmdir()
        return {}

    jobs.perform(job, work_on, then=lambda job: move(job.run, job.threshold))


def _group(run: Run, spellings: Spellings, threshold: float, work: Work) -> Ints:
    canonical = canonical_spellings(spellings, threshold, work.part(0, 1, f"Grouping at {threshold:g}"))
    with staged(run.folder) as stage:
        np.save(stage / canonical_path(run, threshold).name, canonical)
    return canonical
