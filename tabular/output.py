"""Where a job's results go: checked before the work starts, and written when it is done."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from tabular.locations import is_database_url
from tabular.options import Format, WriteOptions
from tabular.write import Target, check_file, check_folder, refuse_database_options, write_folder, write_table


def check_output(target: Target, writing: WriteOptions = WriteOptions(), inputs: Iterable[object] = ()) -> None:
    """Refuse a file or database table that `write_output` could not write, or that is one of the inputs."""
    if is_database_url(target):
        from tabular.database_writer import check_database

        check_database([writing.table or ""], target, writing.if_exists, inputs)
    else:
        refuse_database_options(target, writing.table, writing.if_exists)
        check_file(target, inputs)


def write_output(frame: pl.DataFrame, target: Target, writing: WriteOptions = WriteOptions()) -> int:
    """One table, to a file or a database. Returns the number of guarded cells."""
    return write_table(frame, target, raw=writing.raw, table=writing.table, if_exists=writing.if_exists)


def check_results(
    target: Target,
    names: Iterable[str],
    format: Format = "csv",
    writing: WriteOptions = WriteOptions(),
    inputs: Iterable[object] = (),
) -> None:
    """Refuse a folder or database that `write_results` could not write, or where it would replace an input."""
    if is_database_url(target):
        from tabular.database_writer import check_database

        check_database([table_name(name, writing) for name in names], target, writing.if_exists, inputs)
    else:
        refuse_database_options(target, writing.table, writing.if_exists)
        check_folder(target, names, format, inputs)


def write_results(
    tables: Mapping[str, pl.DataFrame],
    target: Target,
    format: Format = "csv",
    writing: WriteOptions = WriteOptions(),
    *,
    summary: Mapping[str, Any],
) -> int:
    """Several tables, all or none, to a folder with their summary or to a database. Returns the guarded cells."""
    if is_database_url(target):
        from tabular.database_writer import write_database

        write_database({table_name(name, writing): frame for name, frame in tables.items()}, target, writing.if_exists)
        return 0
    refuse_database_options(target, writing.table, writing.if_exists)
    return write_folder(target, tables, format, raw=writing.raw, summary=summary)


def table_name(name: str, writing: WriteOptions) -> str:
    stem = name.partition(".")[0]
    return f"{writing.table}_{stem}" if writing.table else stem
