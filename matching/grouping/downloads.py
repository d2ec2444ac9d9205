"""A grouping's tables, as the threshold and the review leave them."""

from matching.fuzzy import decisions
from matching.grouping.state import corrections, current
from matching.kinds import Download
from matching.models import Run


def downloads(run: Run) -> dict[str, Download]:
    return {
        "rows": Download(
            "All rows",
            f"Every input row with its group, score and clean value, at a threshold of {run.settings['threshold']:g}.",
            lambda: current(run).grouping.rows(),
        ),
        "canonical": Download(
            "Canonical rows", "One row for each group.", lambda: current(run).grouping.canonical_rows()
        ),
        "corrections": Download(
            "Corrections", "Each spelling that changes, with the value that it becomes.", lambda: corrections(run)
        ),
        "decisions": decisions.download(run),
    }
