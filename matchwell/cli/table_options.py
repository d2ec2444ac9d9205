"""The options for reading and writing tables, stated once for every command.

    @with_table_options
    def lookup(source: str, reference: str, *, reading: ReadOptions, reference_reading: ReadOptions,
               notation: Notation, writing: WriteOptions) -> None: ...

A parameter of one of those three types becomes a group of options. Whatever its name has before the last word
becomes their prefix: `reference_reading` gives `--reference-sheet`.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import typer

from tabular.errors import InputError
from tabular.options import SEPARATORS, Notation, ReadOptions, WriteOptions, parse_widths


class Option(NamedTuple):
    type: Any
    metavar: str | None
    help: str


class Group(NamedTuple):
    title: str
    build: Callable[..., object]
    options: dict[str, Option]


def _reading(widths: str | None, **others: Any) -> ReadOptions:
    return ReadOptions(widths=None if widths is None else parse_widths(widths), **others)


def _writing(raw: bool, out_table: str | None, append: bool, replace: bool) -> WriteOptions:
    if append and replace:
        raise InputError("Give either --append or --replace, not both.")
    return WriteOptions(raw, out_table, "append" if append else "replace" if replace else "fail")


GROUPS = {
    ReadOptions: Group(
        "Reading the {table} (worked out from the file unless given)",
        _reading,
        {
            "sheet": Option(str, "NAME", "A workbook's sheet, by name or by position from 1."),
            "separator": Option(str, "CHAR", f"One character, or {', '.join(SEPARATORS)}."),
            "encoding": Option(str, "NAME", "Needed unless UTF-8, UTF-16 or Windows-1252."),
            "header_row": Option(int, "N", "The line or row of the column names; 0 for none."),
            "widths": Option(str, "N,N,…", "The column widths of fixed-width text."),
            "quoting": Option(str, "KIND", "double, single, backslash or none."),
            "table": Option(str, "NAME", "The table or view to read from a database URL."),
            "query": Option(str, "SQL", "A query to read from a database URL."),
        },
    ),
    Notation: Group(
        "Dates and numbers in the {table} (where the cells leave it open)",
        Notation,
        {
            "date_order": Option(str, "ORDER", "day-first or month-first."),
            "decimal_mark": Option(str, "MARK", "'.' or ','."),
        },
    ),
    WriteOptions: Group(
        "Writing",
        _writing,
        {
            "raw": Option(bool, None, "Write CSV exactly, with no apostrophe before formula-like cells."),
            "out_table": Option(str, "NAME", "The table to write when --out is a database URL; of several, a prefix."),
            "append": Option(bool, None, "Add the rows to an existing database table."),
            "replace": Option(bool, None, "Replace an existing database table."),
        },
    ),
}


def with_table_options(command: Callable[..., None]) -> Callable[..., None]:
    parameters = inspect.signature(command).parameters.values()
    groups = {each.name: GROUPS[each.annotation] for each in parameters if _is_group(each)}

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name, group in groups.items():
            arguments[name] = group.build(**{key: arguments.pop(f"{name}__{key}") for key in group.options})
        command(**arguments)

    expanded = [each for each in parameters if not _is_group(each)]
    expanded += [_parameter(name, group, key) for name, group in groups.items() for key in group.options]
    run.__signature__ = inspect.Signature(expanded)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in expanded}
    return run


def _is_group(parameter: inspect.Parameter) -> bool:
    return any(parameter.annotation is kind for kind in GROUPS)


def _parameter(name: str, group: Group, key: str) -> inspect.Parameter:
    prefix, option = name.split("_")[:-1], group.options[key]
    flag = "--" + "-".join([*prefix, *key.split("_")])
    panel = group.title.format(table=" ".join([*prefix, "table"]) if prefix else "input")
    info = typer.Option(flag, metavar=option.metavar, help=option.help, rich_help_panel=panel, show_default=False)
    kind, default = (bool, False) if option.type is bool else (option.type | None, None)
    return inspect.Parameter(
        f"{name}__{key}", inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, info]
    )
