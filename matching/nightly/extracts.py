"""Tables that are read from a saved connection."""

from contextlib import suppress

import polars as pl
from django.core.exceptions import PermissionDenied
from django.db import transaction

from matching.models import Connection, Extract, Project
from matching.nightly import connections
from tabular import uploads
from tabular.errors import InputError
from tabular.models import Upload
from tabular.options import Notation, ReadOptions
from tabular.read import read_table

# The databases that can be told to refuse a query that writes.
_READ_ONLY = ("sqlite", "postgresql")


def take(connection: Connection, name: str, *, table: str = "", query: str = "") -> Upload:
    """A copy of a table's, view's or query's rows, which remembers where they came from."""
    if bool(table) == bool(query):
        raise InputError("Give either a table or a query.")
    extract = Extract(connection=connection, table=table, query=query)
    return keep(extract, name or table or f"Query of {connection}", read(extract))


def of(upload: Upload | None) -> Extract | None:
    return Extract.everyones.filter(upload=upload).first() if upload else None


def location(extract: Extract) -> tuple[str, ReadOptions]:
    url = connections.url_for(extract.connection, "read")
    may_write = connections.granted("write").filter(pk=extract.connection_id or 0).exists()
    if extract.query and not url.startswith(_READ_ONLY) and not may_write:
        raise PermissionDenied("A query could change this kind of database, so it needs the grant to write too.")
    return url, ReadOptions(table=extract.table or None, query=extract.query or None)


def read(extract: Extract) -> pl.DataFrame:
    return read_table(*location(extract))


def keep(extract: Extract, name: str, rows: pl.DataFrame, notation: Notation = Notation()) -> Upload:
    extract.upload = uploads.store_frame(name, rows, notation)
    extract.save()
    return extract.upload


def read_for(project: Project) -> list[Upload]:
    return list(Upload.everyones.filter(extract__read_for=project))


def delete_unused(tables: list[Upload]) -> None:
    for table in tables:
        with suppress(InputError), transaction.atomic():
            uploads.delete(table)
