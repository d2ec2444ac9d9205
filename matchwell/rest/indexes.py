"""Stored indexes, and looking values up in one while the caller waits."""

import threading
from datetime import datetime
from typing import Annotated, Any

import polars as pl
from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Body, Query, Router
from pydantic import BaseModel, Field

from matching.engine.fuzzy.index import Index
from matching.engine.fuzzy.lookup import find, lookup
from matching.engine.fuzzy.options import MOST_MATCHES, Cut
from matching.lookup import indexes
from matching.models import StoredIndex
from matchwell.rest import remembered
from matchwell.rest.shapes import Cells, Page, Paging, Reply, Request, Share, Text, cells_of
from tabular.columns import list_names
from tabular.errors import InputError

router = Router(tags=["Stored indexes"])

# One small lookup frees the interpreter dozens of times, and side by side they would spend longer handing it over.
_turn = threading.Lock()

Values = Annotated[list[Text], Field(description="One for each of the index's `columns`, in that order.")]


class IndexReply(Reply):
    id: int
    name: str
    reference: int
    columns: list[str]
    built: datetime


class Limits(BaseModel):
    threshold: Share = Cut.threshold
    top: int = Field(Cut.top, ge=1, le=MOST_MATCHES)


class OneRow(Limits):
    value: Values


class ManyRows(Limits, Request):
    rows: list[Values] = Field(min_length=1, max_length=1000)


def index_reply(stored: StoredIndex) -> IndexReply:
    compared = sorted(stored.settings["columns"], key=lambda each: each.get("match") == "exact")
    columns = [each["column"] for each in compared]
    return IndexReply(
        id=stored.pk, name=stored.name, reference=stored.reference_id, columns=columns, built=stored.built
    )


@router.get("/indexes", response=Page[IndexReply])
def list_indexes(request: HttpRequest, window: Paging) -> Any:
    """A lookup project makes one when its `index_mode` is `store` or `keep-current`."""
    return window.of_query(StoredIndex.objects.all(), index_reply)


@router.get("/indexes/{int:index_id}", response=IndexReply)
def get_index(request: HttpRequest, index_id: int) -> Any:
    return index_reply(get_object_or_404(StoredIndex, pk=index_id))


@router.delete("/indexes/{int:index_id}", response={204: None})
def delete_index(request: HttpRequest, index_id: int) -> None:
    indexes.delete(get_object_or_404(StoredIndex, pk=index_id))


@router.get("/indexes/{int:index_id}/lookup", response=list[Cells])
def look_up(request: HttpRequest, index_id: int, asked: Query[OneRow]) -> Any:
    """The rows of a lookup's output, best first. With no match there is one, whose `_Match` is `none`."""
    index = _opened(index_id)
    with _turn:
        return _reply(find(index, _named(index, asked.value), Cut(asked.threshold, asked.top)))


@router.post("/indexes/{int:index_id}/lookup", response=list[Cells])
def look_up_many(request: HttpRequest, index_id: int, asked: Body[ManyRows]) -> Any:
    """As for one row, in the order given. `_Confidence` also reflects how well the other rows match."""
    index = _opened(index_id)
    table = pl.DataFrame([_named(index, row) for row in asked.rows])
    return _reply(lookup(table, index, Cut(asked.threshold, asked.top), notation=index.notation).rows())


def _opened(index_id: int) -> Index:
    return indexes.ready(remembered.index_or_404(index_id))


def _reply(rows: pl.DataFrame) -> JsonResponse:
    """The cells are already what JSON holds, so the API need not check each of them again."""
    return JsonResponse(cells_of(rows), safe=False)


def _named(index: Index, values: list[str]) -> dict[str, str]:
    names = [each.column for each in index.comparison.columns]
    if len(values) != len(names):
        raise InputError(f"Give one value for each of {list_names(names)}, not {len(values)}.")
    return dict(zip(names, values, strict=True))
