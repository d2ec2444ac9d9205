"""The one reader: a file, a database URL or a data frame becomes a Polars table.

Text files and workbooks give text columns, with null for a blank cell. Typed sources keep their types.
"""

import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from tabular import limits
from tabular.errors import InputError
from tabular.layout import Kind, Layout, Reading
from tabular.locations import is_database_url
from tabular.options import ReadOptions
from tabular.readers.files import open_file
from tabular.readers.typed import read_frame, read_parquet

type Source = str | os.PathLike[str] | pl.DataFrame | Any

OPTIONS_OF: dict[Kind, tuple[str, ...]] = {
    "text": ("separator", "encoding", "header_row", "widths", "quoting"),
    "workbook": ("sheet", "header_row"),
    "parquet": (),
    "database": ("table", "query"),
    "frame": (),
}
KIND_NAMES: dict[Kind, str] = {
    "text": "a text file",
    "workbook": "a workbook",
    "parquet": "a Parquet file",
    "database": "a database",
    "frame": "a data frame",
}


def read_table(source: Source, options: ReadOptions = ReadOptions()) -> pl.DataFrame:
    if is_database_url(source):
        from tabular.readers.database import read_database

        _refuse_foreign_options("database", options)
        return _within_limits(read_database(source, options))
    if not isinstance(source, str | os.PathLike):
        _refuse_foreign_options("frame", options)
        return _within_limits(read_frame(source))
    try:
        return read_file(Path(source), options).frame
    except InputError as error:
        raise InputError(f"{os.fspath(source)}: {error}") from error.__cause__


def read_second_table(source: Source, options: ReadOptions, prefix: str) -> pl.DataFrame:
    """Its errors name the options as a command takes them for this table, such as `--reference-sheet`."""
    try:
        return read_table(source, options)
    except InputError as error:
        names = "|".join(name.replace("_", "-") for name in asdict(options))
        raise InputError(re.sub(rf"--({names})\b", rf"--{prefix}-\1", str(error))) from error.__cause__


def read_file(path: Path, options: ReadOptions = ReadOptions()) -> Reading:
    """The table, and how it was read. Errors do not name the file."""
    with open_file(path) as (file, kind):
        _refuse_foreign_options(kind, options)
        if kind == "text":
            from tabular.readers.text import read_text

            frame, layout = read_text(file, options)
        elif kind == "workbook":
            from tabular.readers.workbook import read_workbook

            frame, layout = read_workbook(file, options)
        else:
            frame, layout = read_parquet(file), Layout(kind)
    return Reading(_within_limits(frame), layout)


def _refuse_foreign_options(kind: Kind, options: ReadOptions) -> None:
    for name, value in asdict(options).items():
        if value is not None and name not in OPTIONS_OF[kind]:
            raise InputError(f"The option --{name.replace('_', '-')} does not apply to {KIND_NAMES[kind]}.")


def _within_limits(frame: pl.DataFrame) -> pl.DataFrame:
    if not frame.width:
        raise InputError("The table has no columns.")
    limits.check_shape(*frame.shape)
    if max(map(len, frame.columns)) > limits.CELL_CHARACTERS:
        raise limits.long_cell("The header")
    # Bytes are counted far more quickly than characters, and are never fewer.
    for longest in frame.select(pl.col(pl.String).str.len_bytes().max()):
        if (longest.item() or 0) > limits.CELL_CHARACTERS:
            for row in (frame[longest.name].str.len_chars() > limits.CELL_CHARACTERS).arg_true():
                raise limits.long_cell(f"Row {row + 1:,} of column '{longest.name[:100]}'")
    return frame
