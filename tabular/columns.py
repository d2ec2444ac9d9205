"""Naming a table's columns, and finding one by the name a user gives."""

import re
import unicodedata
from collections.abc import Iterable

from tabular.errors import InputError

MOST_LISTED = 40


def find_column(columns: Iterable[str], name: str) -> str | None:
    """The column of exactly this name, or else the one that differs only in case, spaces and underscores."""
    columns = list(columns)
    if name in columns:
        return name
    alike = [column for column in columns if _loosely(column) == _loosely(name)]
    if len(alike) > 1:
        raise InputError(f"'{name}' could mean any of the columns {list_names(alike)}. Give the exact name.")
    return alike[0] if alike else None


def column_named(name: str, columns: Iterable[str]) -> str | None:
    """As `find_column`, for a column that is only offered, so that several which fit are no error."""
    columns = list(columns)
    return name if name in columns else next((each for each in columns if _loosely(each) == _loosely(name)), None)


def require_column(columns: Iterable[str], name: str, what: str = "table") -> str:
    columns = list(columns)
    found = find_column(columns, name)
    if found is None:
        raise InputError(f"The {what} has no column '{name}'. Its columns are {list_names(columns)}.")
    return found


def list_names(names: list[str]) -> str:
    listed = ", ".join(f"'{name[:100]}'" for name in names[:MOST_LISTED])
    return listed if len(names) <= MOST_LISTED else f"{listed} and {len(names) - MOST_LISTED:,} more"


def name_columns(headers: Iterable[str | None]) -> list[str]:
    """Trim the headers, call a blank one `Column 4` after its position, and a second `Name` `Name_2`."""
    given = [(header or "").replace("\ufeff", "").replace("\0", "").strip() for header in headers]
    # Polars would take such a name for a pattern that selects other columns.
    given = [f"{name}_" if re.fullmatch(r"\*|\^.*\$", name, re.DOTALL) else name for name in given]
    reserved = set(given)
    names: dict[str, None] = {}
    for position, header in enumerate(given, 1):
        name = stem = header or f"Column {position}"
        repeat = 1
        while name in names or (name != header and name in reserved):
            repeat += 1
            name = f"{stem}_{repeat}"
        names[name] = None
    return list(names)


def _loosely(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
