"""One file that holds a server's database and data folder. It fits SQLite and PostgreSQL alike."""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from access.models import User
from matching import jobs
from matching.models import Job, Project, Run
from matching.runs import ACTIVE
from matchwell.startup import database_errors_explained
from tabular.errors import InputError
from tabular.models import Upload

FOLDERS = ("tables", "projects", "indexes")
RECORDS, MANIFEST = "records.jsonl", "manifest.json"
APPS = ("access", "tabular", "kb", "matching", "matchwell")
PASSING = ("matching.Worker", "matching.Share", "matchwell.SignInLink", "matchwell.SignInAttempt")


@contextmanager
def _errors_explained() -> Iterator[None]:
    try:
        with database_errors_explained():
            yield
    except OSError as error:
        raise InputError(f"Cannot use {error.filename or 'the disk'}: {error.strerror}.") from None


@_errors_explained()
def back_up(target: Path) -> None:
    """The server may be running. The secret key is left out, so that the file alone opens no saved connection."""
    if target.exists():
        raise InputError(f"'{target}' already exists. Choose another name.")
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix="backup-") as name:
        _freeze(frozen := Path(name))
        (frozen / MANIFEST).write_text(json.dumps({"matchwell": version("matchwell"), "migrations": _migrations()}))
        partial = target.with_name(f"{target.name}.partial")
        try:
            partial.touch(0o600)
            with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for path in sorted(frozen.rglob("*")):
                    archive.write(path, path.relative_to(frozen))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@_errors_explained()
def restore(source: Path) -> None:
    """Into a migrated database and a data folder that hold nothing yet."""
    if User.objects.exists() or any((settings.DATA_DIR / name).exists() for name in FOLDERS):
        raise InputError("This data folder or database is in use. Restore into a new folder and an empty database.")
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix="restore-") as name:
        _unpack(source, unpacked := Path(name))
        with transaction.atomic():
            call_command("loaddata", unpacked / RECORDS, verbosity=0)
            for folder in FOLDERS:
                if (unpacked / folder).exists():
                    (unpacked / folder).rename(settings.DATA_DIR / folder)
            # Or last month's nightly run would take up its work, and write to a live target.
            for job in [job for model in Job.kinds() for job in model.objects.filter(state__in=ACTIVE)]:
                jobs.cancel(job)


@transaction.atomic
def _freeze(folder: Path) -> None:
    """Records and files as of one moment. Writers wait meanwhile, so files are linked now and copied afterwards."""
    if connection.vendor == "postgresql":  # On SQLite, any transaction holds off every other writer.
        with connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            tables = ", ".join(model._meta.db_table for model in (Project, Run, Upload))
            cursor.execute(f"LOCK TABLE {tables} IN EXCLUSIVE MODE")
    with (folder / RECORDS).open("w", encoding="utf-8") as records:
        call_command("dumpdata", *APPS, exclude=PASSING, format="jsonl", all=True, stdout=records)
    for path in [path for name in FOLDERS for path in (settings.DATA_DIR / name).rglob("*")]:
        _link(path, folder / path.relative_to(settings.DATA_DIR))


def _link(path: Path, copy: Path) -> None:
    try:
        if path.is_file():
            copy.parent.mkdir(parents=True, exist_ok=True)
            try:
                os.link(path, copy)
            except OSError:  # Not every shared drive has hard links.
                shutil.copyfile(path, copy)
    except FileNotFoundError:
        pass  # An unfinished job's, or one whose record had gone already.


def _unpack(source: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["migrations"] != _migrations():
                raise InputError(
                    f"Matchwell {manifest['matchwell']} made this backup. Restore it with that version, then upgrade."
                )
            archive.extractall(folder)
    except zipfile.BadZipFile, zlib.error, KeyError:
        raise InputError(f"'{source}' is not a Matchwell backup, or is damaged.") from None


def _migrations() -> list[str]:
    return sorted(f"{app}.{name}" for app, name in MigrationRecorder(connection).applied_migrations() if app in APPS)
