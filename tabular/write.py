"""The one writer: a table to a file or a database, or several tables to a results folder."""

import json
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, cast, get_args

import polars as pl

from tabular.csv_writer import write_csv
from tabular.errors import InputError
from tabular.locations import is_database_url
from tabular.options import Format, IfExists
from tabular.staging import staged

Target = str | os.PathLike[str]
SUMMARY = "summary.json"
# Small enough that a page can fetch single rows quickly.
ROW_GROUP_ROWS = 16_384


def write_table(
    frame: pl.DataFrame,
    target: Target,
    *,
    raw: bool = False,
    table: str | None = None,
    if_exists: IfExists = "fail",
) -> int:
    """Write to a file, in the format of its suffix, or to a database table. Returns the number of guarded cells."""
    if is_database_url(target):
        from tabular.database_writer import write_database

        write_database({table or "": frame}, target, if_exists)
        return 0
    refuse_database_options(target, table, if_exists)
    format, path = check_file(target), Path(target).resolve()
    with staged(path.parent) as stage:
        return _write_file(frame, stage / path.name, format, raw)


def refuse_database_options(target: Target, table: str | None, if_exists: IfExists) -> None:
    if table or if_exists == "append":
        raise InputError(f"'{target}' is not a database URL; only a database has tables to name or append to.")


def check_file(target: Target, inputs: Iterable[object] = ()) -> Format:
    """Refuse a file that cannot take a table, or that is an input. Returns its format."""
    format = _format_of(target)
    if _existing_files([target]) and not Path(target).is_file():
        raise InputError(f"'{target}' is not a file. Give a file name, such as results.{format}.")
    refuse_overwrite([target], inputs)
    return format


def write_folder(
    folder: Target, tables: Mapping[str, pl.DataFrame], format: Format, *, raw: bool = False, summary: Mapping[str, Any]
) -> int:
    """Replace a folder's earlier results with these tables and their summary. Returns the number of guarded cells."""
    folder = Path(folder)
    check_folder(folder, tables, format)
    files = {_file_name(name, format): frame for name, frame in tables.items()}
    with staged(folder, stale=_written_earlier(folder)) as stage, ThreadPoolExecutor() as threads:
        guarded = sum(threads.map(lambda name: _write_file(files[name], stage / name, _format_of(name), raw), files))
        content = {**summary, "guarded_cells": guarded, "written_by": "Matchwell", "files": list(files)}
        (stage / SUMMARY).write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    return guarded


def folder_files(folder: Target, names: Iterable[str], format: Format) -> list[Path]:
    """Every file that writing these tables would replace or remove."""
    files = {SUMMARY, *(_file_name(name, format) for name in names), *_written_earlier(Path(folder))}
    return [Path(folder, file) for file in sorted(files)]


def check_folder(folder: Target, names: Iterable[str], format: Format, inputs: Iterable[object] = ()) -> None:
    """Refuse, before the work starts, a results folder in which an input or a user's own file would be lost."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"'{folder}' is a file, but the results need a folder.")
    files = folder_files(folder, names, format)
    refuse_overwrite(files, inputs)
    ours = _written_earlier(folder)
    for path in files:
        if path.is_dir() or (os.path.lexists(path) and path.name not in ours):
            raise InputError(f"'{path}' was not written by Matchwell. Move it, or choose another folder.")


def refuse_overwrite(outputs: Iterable[object], inputs: Iterable[object]) -> None:
    """Refuse an output file that is also an input, under whatever name. Frames and URLs are passed over."""
    sources = _existing_files(inputs)
    for output in _existing_files(outputs):
        if any(output.samefile(source) for source in sources):
            raise InputError(f"'{output}' is also an input, and would be overwritten. Choose another output.")


def _existing_files(locations: Iterable[object]) -> list[Path]:
    locations = [item[0] if isinstance(item, tuple) else item for item in locations]  # (source, ReadOptions)
    named = [item for item in locations if isinstance(item, str | os.PathLike) and not is_database_url(item)]
    return [Path(item) for item in named if os.path.exists(item)]  # noqa: PTH110  Path.exists raises on a long name.


def _written_earlier(folder: Path) -> set[str]:
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
        if summary["written_by"] == "Matchwell":
            # Bare names only: an edited summary must not reach outside its folder.
            return {SUMMARY, *(name for name in summary["files"] if Path(name).name == name)}
    except OSError, ValueError, KeyError, TypeError:
        pass
    return set()


def _file_name(name: str, format: Format) -> str:
    """A table that must be read back exactly is named with its own suffix."""
    return name if Path(name).suffix else f"{name}.{_require_format(format)}"


def _format_of(file: Target) -> Format:
    return _require_format(Path(file).suffix.lower().removeprefix("."))


def _require_format(name: str) -> Format:
    if name not in get_args(Format):
        raise InputError(f"Matchwell writes .csv, .xlsx and .parquet files, not '.{name}'.")
    return cast(Format, name)


def _write_file(frame: pl.DataFrame, path: Path, format: Format, raw: bool) -> int:
    if format == "csv":
        return write_csv(frame, path, raw)
    if format == "xlsx":
        from tabular.xlsx_writer import write_xlsx

        write_xlsx(frame, path)
    else:
        # The lowest level takes half the time, for a file a twentieth larger.
        frame.write_parquet(path, compression_level=1, row_group_size=ROW_GROUP_ROWS)
    return 0
