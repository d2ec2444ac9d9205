"""Setting a run beside an earlier one."""

from functools import lru_cache
from pathlib import Path

from matching.match.inputs import Inputs
from matching.models import Run
from matching.review.clusters import current, stored_run
from matching.review.comparison import Comparison, carried_rows, compare
from matching.review.ledger import identities


def comparison_of(before: Run, run: Run) -> Comparison:
    return _comparison(before, run, run.folder)


@lru_cache(maxsize=2)
def _comparison(before: Run, run: Run, folder: Path) -> Comparison:
    if before.pk == run.summary["since"]:
        return Comparison.load(folder)
    now = identities(run).collect() if before.key == run.key else Inputs(run).identities_by(before.key)
    # With the earlier run as its reviewers left it.
    return compare(
        current(before).members, stored_run(folder).members().collect(), carried_rows(identities(before), now)
    )
