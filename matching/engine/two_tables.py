"""Two tables as one, and which of their rows may be linked."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl

from kb.document import Document
from kb.standardise import Column, from_values
from matching.engine.mapping import resolve_mapping
from matching.engine.options import MatchOptions, Pairing, sides_of
from matching.engine.results.beside import beside
from tabular.columns import find_column, require_column
from tabular.errors import InputError
from tabular.kernels import Flags, Ints
from tabular.values import as_text

SOURCE = "Source"
SOURCES = LEFT, RIGHT = "left", "right"


class Linking(NamedTuple):
    """The rows from `first_right` on are the second table's."""

    first_right: int
    across_only: bool
    pairing: Pairing

    @property
    def allowed(self) -> Flags:
        """[table, table]: whether a row of the one may be linked to a row of the other."""
        within_left = not self.across_only and self.pairing != "one-to-one"
        return np.array([[within_left, True], [True, not self.across_only and self.pairing == "many-to-many"]])

    def exclusive(self, positions: Ints) -> list[Ints]:
        """Columns that must agree within a cluster, so that it holds one row of a table at most."""
        is_right = positions >= self.first_right
        tables = {"many-to-many": [], "many-to-one": [is_right], "one-to-one": [is_right, ~is_right]}[self.pairing]
        return [np.where(own, positions, -1) for own in tables]


def linking_of(table: pl.DataFrame, options: MatchOptions) -> Linking | None:
    return Linking(table.height, other.across_only, other.pairing) if (other := options.against) else None


def all_rows(table: pl.DataFrame, document: Document, options: MatchOptions) -> pl.DataFrame:
    """The table whose positions a run's rows are: the one table, or the second below the first, with their Source.

    The second's key, its mapped columns and those of much the same name go under the first's names for them.
    """
    if not options.against:
        return table
    left, right = (_roles(side.table, document, side.options) for side in sides_of(table, options))
    names: dict[str, str] = {}
    for role, column in right.items():
        if role in left and column not in names and left[role] not in names.values():
            names[column] = left[role]
    other = options.against.table
    for column in other.columns:
        with suppress(InputError):  # It is like several of the first's.
            name = find_column(table.columns, column)
            if name and name not in other.columns and column not in names and name not in names.values():
                names[column] = name
    aligned = other.select(pl.nth(other.get_column_index(column)).alias(name) for column, name in names.items())
    rest = other.drop(names, strict=False)
    other = beside(rest, aligned, "_right") if rest.width and aligned.width else aligned if aligned.width else rest
    unlike = [name for name in other.columns if name in table.columns and table[name].dtype != other[name].dtype]
    parts = [part.with_columns(as_text(part[name]) for name in unlike) for part in (table, other)]
    source = pl.Series(SOURCE, SOURCES).gather(np.repeat([0, 1], [table.height, other.height]))
    return beside(pl.concat(parts, how="diagonal"), source.to_frame())


def stacked(name: str, left: Column, right: Column) -> Column:
    """A domain's standardised values in the first table, followed by those in the second."""
    if assumed := left.assumed_date or right.assumed_date:
        raise InputError(
            f"The {'first' if left.assumed_date else 'second'} table's dates for '{name}' could be day-first or "
            f"month-first (such as {assumed}), and that changes which rows match. "
            f"Set its date order (--{'' if left.assumed_date else 'against-'}date-order)."
        )
    numbers = [
        pl.Series(np.append(each.numbers, np.nan)[each.codes]) for each in (left, right) if each.numbers is not None
    ]
    return from_values(pl.concat([left.values(), right.values()]), pl.concat(numbers) if numbers else None)


def _roles(table: pl.DataFrame, document: Document, options: MatchOptions) -> dict[str, str]:
    """The column for the key, under a name that no domain has, and for each domain."""
    key = {"": require_column(table.columns, options.key)} if options.key else {}
    return key | resolve_mapping(document, table.columns, options.mapping)
