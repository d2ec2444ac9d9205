"""What a run gives the engine."""

from dataclasses import replace
from functools import cached_property

import polars as pl

from matching.engine.mapping import resolve_mapping
from matching.engine.options import Against, MatchOptions
from matching.engine.results.identities import identify
from matching.engine.two_tables import all_rows
from matching.models import Run


class Inputs:
    def __init__(self, run: Run):
        settings, against = run.settings, None
        if other := run.other_table:
            against = Against(other.table(), notation=other.notation, **settings["against"])
        self.table, self.document = run.table.table(), run.document
        self.options = MatchOptions(
            key=run.key or None,
            mapping=settings.get("mapping", {}),
            min_score=settings.get("min_score") or 0,
            clusters=settings.get("clusters", "bounded"),
            notation=run.table.notation,
            against=against,
        )

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The table, with any second one below it."""
        return all_rows(self.table, self.document, self.options)

    @property
    def compared(self) -> list[str]:
        """The columns of `rows` that the rules read."""
        columns = list(resolve_mapping(self.document, self.table.columns, self.options.mapping).values())
        if other := self.options.against:
            # Where one table has a composite and the other its members, both sets of columns are there.
            theirs = resolve_mapping(self.document, other.table.columns, other.mapping).values()
            columns += [column for column in theirs if column not in self.table.columns]
        return columns

    @cached_property
    def identities(self) -> pl.DataFrame:
        return identify(self.table, self.document, self.options)

    def identities_by(self, key: str) -> pl.DataFrame:
        """The rows as an earlier run, with perhaps another key, knew them. A key column that has gone was renamed."""
        options = self.options
        if (key or None) == options.key or (key and key not in self.table.columns):
            return self.identities
        if other := options.against:
            if key and not other.key and key not in other.table.columns:
                return identify(self.table, self.document, replace(options, key=key, against=None))
            options = replace(options, against=replace(other, key=other.key if key else None))
        return identify(self.table, self.document, replace(options, key=key or None))
