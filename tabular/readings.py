"""Choosing between two readings of a column: day or month first, decimal point or comma."""

import polars as pl

# Up to one cell in this many may be a typing slip without changing how its column is read.
SLIP_RATE = 10


def choose_reading[Reading: str](readings: dict[Reading, pl.Series], stated: Reading | None) -> Reading | None:
    """The reading that the column's own cells show, or else the one the user stated.

    Each series holds the column under one reading, null where that reading is impossible. The cells come first,
    because one statement covers all of a table's columns and was perhaps made for another of them.
    """
    (name, values), (other_name, other_values) = readings.items()
    only = {
        name: (values.is_not_null() & other_values.is_null()).sum(),
        other_name: (other_values.is_not_null() & values.is_null()).sum(),
    }
    behind, ahead = sorted(only, key=only.__getitem__)
    if only[ahead] <= only[behind] * SLIP_RATE:
        return stated
    if stated and only[ahead] * SLIP_RATE < (values != other_values).sum():
        return stated
    return ahead
