"""What a run gives the engine."""

from dataclasses import replace
from functools import cached_property

import polars as pl

from matching.engine.options import MatchOptions
from matching.models import Run
from matching.review.identities import identify


def options_of(run: Run) -> MatchOptions:
    settings = run.settings
    return MatchOptions(
        key=run.key or None,
        mapping=settings.get("mapping", {}),
        min_score=settings.get("min_score") or 0,
        clusters=settings.get("clusters", "bounded"),
        notation=run.table.notation,
    )


class Inputs:
    def __init__(self, run: Run):
        self.table, self.document, self.options = run.table.table(), run.document, options_of(run)

    @cached_property
    def identities(self) -> pl.DataFrame:
        return identify(self.table, self.document, self.options)

    def identities_by(self, key: str) -> pl.DataFrame:
        """The rows as an earlier run, with perhaps another key, knew them. A key column that has gone was renamed."""
        if (key or None) == self.options.key or (key and key not in self.table.columns):
            return self.identities
        return identify(self.table, self.document, replace(self.options, key=key or None))
