"""When a nightly run refuses to go on."""

from collections.abc import Callable

from matching.kinds import Summary
from matching.models import Plan, Run
from tabular.columns import list_names
from tabular.errors import InputError
from tabular.models import Upload

# The rows that count as matched, for each kind of project.
MATCHED: dict[str, Callable[[Summary], int]] = {
    "match": lambda summary: summary["matched"],
    "lookup": lambda summary: summary["rows"] - summary["none"],
    "group": lambda summary: summary["corrected_rows"],
    "cleanse": lambda summary: summary["records"]["Correct"] + summary["records"]["Corrected"],
}


class RefusedError(InputError):
    """Nothing went wrong, but the data looks as if something upstream has."""


def check_source(plan: Plan, earlier: Upload, row_count: int, columns: list[str]) -> None:
    if plan.refuses_empty and not row_count:
        raise RefusedError(f"“{earlier}” is now empty, so nothing was run or written.")
    if plan.refuses_lost_column and (lost := [name for name in earlier.columns if name not in columns]):
        raise RefusedError(f"“{earlier}” has lost the column {list_names(lost)}, so nothing was run or written.")


def match_rate(run: Run) -> float:
    """In percent."""
    return 100 * MATCHED[run.project.kind_name](run.summary) / max(int(run.summary["rows"]), 1)


def check_rate(plan: Plan, rate: float) -> None:
    usual, limit = plan.usual_rate, plan.largest_jump
    if usual is not None and limit is not None and round(abs(rate - usual), 6) > limit:
        raise RefusedError(
            f"The match rate went from {usual:.1f}% to {rate:.1f}%, by more than the limit of {limit:g} points, so "
            "nothing was written. Look at the results, and force the run if they are right."
        )
