"""Keeping uploaded tables: storing, reading again in another way, and deleting."""

import shutil
from dataclasses import asdict
from pathlib import PureWindowsPath
from typing import IO, Any

import polars as pl
from django.core.files import File
from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import Model, ProtectedError
from django.db.models.deletion import Collector

from tabular import limits
from tabular.columns import list_names
from tabular.errors import InputError
from tabular.models import Upload
from tabular.options import Notation, ReadOptions
from tabular.read import read_table
from tabular.write import write_table


def store(
    file: "File[Any] | IO[bytes]",
    name: str = "",
    options: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
) -> Upload:
    """Keep an uploaded or opened file as a table. One that cannot be read raises InputError, and is not kept."""
    file = file if isinstance(file, File) else File(file)
    limits.check_file_size(file.size)
    file_name = PureWindowsPath(file.name or "table").name
    upload = _new(name or file_name, notation)
    upload.file_name = file_name[-255:]
    upload.chosen = {key: value for key, value in asdict(options).items() if value is not None}
    upload.folder.mkdir(parents=True)
    try:
        with upload.original_path.open("wb") as original:
            original.writelines(file.chunks())
        link = upload.folder / f"link{PureWindowsPath(file_name).suffix}"
        link.hardlink_to(upload.original_path)
        return _keep(upload, read_table(link, options))
    except BaseException:
        shutil.rmtree(upload.folder, ignore_errors=True)
        raise


def store_frame(name: str, frame: pl.DataFrame, notation: Notation = Notation()) -> Upload:
    return _keep(_new(name, notation), read_table(frame))


def delete(upload: Upload) -> None:
    """Raises InputError if something uses the table."""
    with transaction.atomic():
        if reason := in_use(upload):
            raise InputError(f"{reason}, so it cannot be deleted.")
        upload.delete()
        transaction.on_commit(lambda: shutil.rmtree(upload.folder, ignore_errors=True))


def users(upload: Upload) -> list[Model]:
    """Whatever points at the table with PROTECT. Django finds them, because their apps import this one."""
    try:
        Collector(using=DEFAULT_DB_ALIAS).collect([upload])
    except ProtectedError as error:
        return sorted(error.protected_objects, key=str)
    return []


def in_use(upload: Upload) -> str:
    """The start of a sentence that names the table's users; empty if it has none."""
    found = users(upload)
    return f"This table is used by {list_names([str(user) for user in found])}" if found else ""


def _new(name: str, notation: Notation) -> Upload:
    return Upload(name=name[:200], date_order=notation.date_order or "", decimal_mark=notation.decimal_mark or "")


def _keep(upload: Upload, frame: pl.DataFrame) -> Upload:
    write_table(frame, upload.parquet_path)
    upload.row_count, upload.columns = frame.height, frame.columns
    upload.save()
    return upload
