"""Setting a run beside an earlier one."""

from functools import lru_cache
from pathlib import Path

import polars as pl

from matching.match.inputs import Inputs
from matching.models import Run
from matching.review.clusters import current, stored_run
from matching.review.comparison import Comparison, carried, compare
from matching.review.ledger import identities


def compare_with(before: Run, members: pl.DataFrame, now: pl.DataFrame) -> Comparison:
    """With the earlier run as its reviewers left it. `now` identifies the later run's rows by the earlier run's key."""
    return compare(current(before).members, members, carried(identities(before).collect(), now))


def comparison_of(before: Run, run: Run) -> Comparison:
    return _comparison(before, run, run.folder)


@lru_cache(maxsize=2)
def _comparison(before: Run, run: Run, folder: Path) -> Comparison:
    if before.pk == run.summary["since"]:
        return Comparison.load(folder)
    now = identities(run).collect() if before.key == run.key else Inputs(run).identities_by(before.key)
    return compare_with(before, stored_run(folder).members().collect(), now)
