"""A lookup, on a worker."""

from matching.engine.fuzzy.lookup import lookup
from matching.engine.work import Work
from matching.kinds import Summary
from matching.lookup import indexes
from matching.lookup.state import MATCHES, cut_of
from matching.models import Run
from matching.review.rows import save_rows


def perform(run: Run, work: Work) -> Summary:
    """Decisions are left out: they are applied to these matches whenever they are shown."""
    work.part(0, 0.05, "Reading")
    table = run.table.table()
    index, outcome = indexes.for_run(run, work.part(0.05, 0.25))
    options = {"exhaustive": run.settings["exhaustive"], "notation": run.table.notation}
    result = lookup(table, index, cut_of(run), **options, work=work.part(0.25, 0.95))
    work.part(0.95, 1, "Saving the results")
    result.matches.write_parquet(run.folder / MATCHES, compression="lz4")
    save_rows(table, run.folder)
    return result.summary() | {"index": outcome}
