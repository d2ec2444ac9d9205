"""Uploaded tables."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import File, Form, Router, Status, UploadedFile
from pydantic import BaseModel, Field

from matchwell.rest.shapes import Cells, Name, Page, Paging, Reply, Text, cells_of
from tabular import uploads
from tabular.models import Upload
from tabular.options import DateOrder, DecimalMark, Notation, Quoting, ReadOptions, parse_widths

router = Router(tags=["Tables"])


class TableReply(Reply):
    id: int
    name: str
    created: datetime
    row_count: int
    columns: list[str]


class Reading(BaseModel):
    """Whatever is left out is worked out from the file."""

    name: Name | None = None
    like: int | None = Field(
        None, description="A table that this file is a new version of: it is read in the same way."
    )
    sheet: Name | None = None
    separator: Name | None = None
    encoding: Name | None = None
    header_row: int | None = Field(None, ge=0, lt=2**31, description="Counted from 1; 0 if there is no header.")
    widths: Text | None = Field(None, description="Of fixed-width columns, as in 10,25,8.")
    quoting: Quoting | None = None
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None


@router.get("/tables", response=Page[TableReply])
def list_tables(request: HttpRequest, window: Paging) -> Any:
    return window.of_query(Upload.objects.all())


@router.post("/tables", response={201: TableReply})
def upload_table(request: HttpRequest, file: File[UploadedFile], reading: Form[Reading]) -> Any:
    like = Upload() if reading.like is None else get_object_or_404(Upload, pk=reading.like)
    given = reading.model_dump(include={"sheet", "separator", "encoding", "header_row", "quoting"}, exclude_none=True)
    given |= {"widths": parse_widths(reading.widths)} if reading.widths else {}
    options = ReadOptions(**vars(like.options) | given)
    notation = Notation(
        reading.date_order or like.notation.date_order, reading.decimal_mark or like.notation.decimal_mark
    )
    return Status(201, uploads.store(file, reading.name or like.name, options, notation))


@router.get("/tables/{int:table_id}", response=TableReply)
def get_table(request: HttpRequest, table_id: int) -> Any:
    return get_object_or_404(Upload, pk=table_id)


@router.get("/tables/{int:table_id}/rows", response=Page[Cells])
def list_rows(request: HttpRequest, table_id: int, window: Paging) -> Any:
    table = get_object_or_404(Upload, pk=table_id)
    return {"count": table.row_count, "items": cells_of(table.head(window.limit, window.offset))}


@router.delete("/tables/{int:table_id}", response={204: None})
def delete_table(request: HttpRequest, table_id: int) -> None:
    uploads.delete(get_object_or_404(Upload, pk=table_id))
