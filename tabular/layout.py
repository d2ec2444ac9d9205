"""How a table was read."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import polars as pl

from tabular.options import Quoting

Kind = Literal["text", "workbook", "parquet", "database", "frame"]


@dataclass(frozen=True)
class Layout:
    kind: Kind
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # Empty for one column; None for fixed widths.
    quoting: Quoting | None = None
    header_row: int | None = None
    empty_rows: int = 0  # Left out.


class Reading(NamedTuple):
    frame: pl.DataFrame
    layout: Layout
