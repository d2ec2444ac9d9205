"""What the endpoints share."""

import math
from collections.abc import Callable
from typing import Annotated, Any

import polars as pl
from django.db.models import Model, QuerySet
from ninja import Query
from pydantic import BaseModel, ConfigDict, Field

from tabular.errors import InputError
from tabular.values import as_text

Id = Annotated[int, Field(ge=1, le=2**53)]
Row = Annotated[int, Field(ge=0, lt=2**31, description="A position in the table, counted from 0.")]
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Text = Annotated[str, Field(max_length=10_000, pattern=r"^[^\x00]*$")]
Share = Annotated[float, Field(ge=0, le=1)]
Cells = dict[str, str | int | float | bool | None]


class Request(BaseModel):
    """A misspelt key is an error, not a setting that is quietly left out."""

    model_config = ConfigDict(extra="forbid")


class Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Page[Item](Reply):
    count: int
    items: list[Item]


class Window(BaseModel):
    offset: int = Field(0, ge=0, lt=2**31)
    limit: int = Field(100, ge=1, le=1000)

    def of_query[SomeModel: Model](
        self, found: QuerySet[SomeModel], shape: Callable[[SomeModel], Any] = lambda each: each
    ) -> Any:
        return {"count": found.count(), "items": list(map(shape, found[self.offset : self.offset + self.limit]))}

    def of_frame(self, found: pl.DataFrame, shape: Callable[[pl.DataFrame], Any]) -> Any:
        return {"count": len(found), "items": shape(found.slice(self.offset, self.limit))}


Paging = Query[Window]


def cells_of(frame: pl.DataFrame) -> list[Cells]:
    """Dates, decimals and whatever else JSON would not hold exactly become text."""
    return [dict(zip(frame.columns, row, strict=True)) for row in zip(*map(_exactly, frame), strict=True)]


def _exactly(column: pl.Series) -> list[Any]:
    dtype = column.dtype
    if dtype.is_float():
        return [value if value is None or math.isfinite(value) else str(value) for value in column.to_list()]
    return (column if dtype.is_integer() or dtype in (pl.String, pl.Boolean) else as_text(column)).to_list()


def require_rows(count: int, *rows: int, of: str = "table") -> None:
    if beyond := [row for row in rows if row >= count]:
        raise InputError(f"There is no row {beyond[0]}: the {of} has {count:,} rows, counted from 0.")
