"""Keeping uploaded tables: storing one, reading it again in another way, copying and deleting."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from typing import IO, Any

import polars as pl
from django.core.files import File
from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import Model, ProtectedError
from django.db.models.deletion import Collector

from access.models import without_hidden
from tabular import limits
from tabular.columns import list_names
from tabular.errors import InputError, without_flags
from tabular.models import Upload
from tabular.options import Notation, ReadOptions
from tabular.read import read_file, read_table
from tabular.write import write_table

_READING_FIELDS = ["version", "row_count", "columns", "chosen", "found", "problem"]


def store(
    file: File[Any] | IO[bytes],
    name: str = "",
    options: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    *,
    keep_unreadable: bool = False,
) -> Upload:
    """Keep an uploaded or opened file as a table.

    A file that cannot be read raises InputError, or with `keep_unreadable` is kept with its problem, so that the user
    can try other options without sending it again.
    """
    file = file if isinstance(file, File) else File(file)
    limits.check_file_size(file.size)
    file_name = PureWindowsPath(file.name or "table").name
    with _creating(name or file_name, notation) as upload:
        upload.file_name = file_name[-255:]
        with upload.original_path.open("wb") as original:
            original.writelines(file.chunks())
        _read(upload, options)
        if upload.problem and not keep_unreadable:
            raise InputError(f"{file_name}: {upload.problem}")
    return upload


def read_sent(file: File[Any]) -> pl.DataFrame:
    """The table in an uploaded file that is not to be kept."""
    limits.check_file_size(file.size)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
        return read_file(path).frame


def store_frame(name: str, frame: pl.DataFrame, notation: Notation = Notation()) -> Upload:
    with _creating(name, notation) as upload:
        _keep_rows(upload, read_table(frame))
    return upload


def copy(upload: Upload) -> Upload:
    """Another table with the same file, which nothing uses yet and so can be read differently."""
    name = f"{upload.name[:190]} (copy)"
    if not upload.file_name:
        return store_frame(name, upload.table(), upload.notation)
    with upload.original_path.open("rb") as original:
        return store(File(original, upload.file_name), name, upload.options, upload.notation, keep_unreadable=True)


def reread(upload: Upload, options: ReadOptions) -> None:
    """Read the file with other options. If they do not fit it, the table is left with a problem and no rows."""
    if options == upload.options:
        return
    _refuse_if_used(upload, "read differently")
    _read(upload, options)
    try:
        with transaction.atomic():
            earlier = _locked(upload)
            _refuse_if_used(upload, "read differently")  # Reading takes a while, and a project may have begun since.
            upload.save(update_fields=_READING_FIELDS)
    except BaseException:
        upload.parquet_path.unlink(missing_ok=True)
        raise
    earlier.parquet_path.unlink(missing_ok=True)


def set_notation(upload: Upload, notation: Notation) -> None:
    """A table in use may be told what it has not been told yet, because a run stops to ask for that."""
    with transaction.atomic():
        earlier = asdict(_locked(upload).notation)
        if any(earlier[key] not in (None, value) for key, value in asdict(notation).items()):
            _refuse_if_used(upload, "read differently")
        upload.date_order, upload.decimal_mark = notation.date_order or "", notation.decimal_mark or ""
        upload.save(update_fields=["date_order", "decimal_mark"])


def delete(upload: Upload) -> None:
    """Raises InputError if something uses the table."""
    with transaction.atomic():
        _refuse_if_used(_locked(upload), "deleted")
        upload.delete()
        transaction.on_commit(lambda: shutil.rmtree(upload.folder, ignore_errors=True))


def users(upload: Upload) -> list[Model | str]:
    """Whatever points at the table with PROTECT. Django finds them, because their apps import this one."""
    try:
        Collector(using=DEFAULT_DB_ALIAS).collect([upload])
    except ProtectedError as error:
        return without_hidden(sorted(error.protected_objects, key=str))
    return []


def refusal(upload: Upload, change: str) -> str:
    """Why the table cannot be changed so; empty if it can."""
    names = list(dict.fromkeys(map(str, users(upload))))
    return f"This table cannot be {change}, because it is used by {list_names(names)}." if names else ""


def _refuse_if_used(upload: Upload, change: str) -> None:
    if reason := refusal(upload, change):
        raise InputError(reason)


def _locked(upload: Upload) -> Upload:
    return Upload.with_unreadable.select_for_update().get(pk=upload.pk)


@contextmanager
def _creating(name: str, notation: Notation) -> Iterator[Upload]:
    upload = Upload(name=name[:200], date_order=notation.date_order or "", decimal_mark=notation.decimal_mark or "")
    try:
        upload.folder.mkdir(parents=True)
        yield upload
        upload.save()
    except OSError as error:
        raise InputError(f"The table could not be stored: {error.strerror}.") from error
    finally:
        if upload.pk is None:
            shutil.rmtree(upload.folder, ignore_errors=True)


def _read(upload: Upload, options: ReadOptions) -> None:
    upload.version = uuid.uuid4()
    upload.chosen = {key: value for key, value in asdict(options).items() if value is not None}
    try:
        frame, layout = read_file(upload.original_path, options)
    except InputError as error:
        upload.problem, upload.found, upload.row_count, upload.columns = without_flags(error), {}, 0, []
    else:
        upload.problem, upload.found = "", asdict(layout)
        _keep_rows(upload, frame)


def _keep_rows(upload: Upload, frame: pl.DataFrame) -> None:
    write_table(frame, upload.parquet_path)
    upload.row_count, upload.columns = frame.height, frame.columns
