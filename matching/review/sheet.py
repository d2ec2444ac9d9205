"""A few of a run's rows, ready to be shown."""

import re
from collections.abc import Iterable

import polars as pl
from django.utils.html import format_html_join
from django.utils.safestring import SafeString, mark_safe

from matching.engine.results.identities import OF_RIGHT_TABLE
from matching.engine.two_tables import LEFT, RIGHT
from matching.models import Run
from matching.review.differences import highlighted, shortened
from matching.review.ledger import identities
from matching.review.rows import read_rows
from tabular.errors import InputError

OTHER_COLUMNS = 6  # Shown in a list, after the compared ones.


class Sheet:
    def __init__(self, run: Run, rows: Iterable[int], *, all_columns: bool = False):
        self._run = run
        self.names: list[str] = run.summary["columns"]
        self.cells = read_rows(run.folder, set(rows))
        self._key = self.names.index(run.key) if run.key else None
        compared = set(run.summary["compared"])
        self._compared = [place for place, name in enumerate(self.names) if name in compared]
        others = [place for place, name in enumerate(self.names) if name not in compared and place != self._key]
        self._others = others if all_columns else others[:OTHER_COLUMNS]

    def label(self, row: int) -> str:
        return label_of(self._run, row, "" if self._key is None else self.cells[row][self._key])

    def headers(self) -> SafeString:
        return format_html_join("", "<th>{}</th>", ([self.names[place]] for place in self._compared + self._others))

    def row(self, row: int, against: int | None = None) -> SafeString:
        """Its table cells, with the compared ones marked where they differ from another row's."""
        cells = self.cells[row]
        other = None if against is None or against == row else self.cells[against]
        compared = [highlighted(cells[place], other[place] if other else None) for place in self._compared]
        others = [highlighted(cells[place], None) for place in self._others]
        return mark_safe(
            "".join(f'<td class="cell"><span>{html}</span></td>' for html in compared)
            + "".join(f'<td class="cell muted"><span>{html}</span></td>' for html in others)
        )


def label_of(run: Run, row: int, key: str) -> str:
    """A row as its user knows it: by its key or else its number, and of two tables by which one it is in."""
    is_right = row >= run.table.row_count
    name = (
        shortened(key.removeprefix(OF_RIGHT_TABLE).strip())
        if run.key
        else f"row {row + 1 - is_right * run.table.row_count}"
    )
    return f"{name} ({RIGHT if is_right else LEFT})" if run.other_table_id else name


def find_row(run: Run, typed: str, *, is_right: bool = False) -> int:
    """The row with this label. Of two tables, `is_right` says which is meant where the label does not."""
    name = typed.strip()
    if run.other_table_id and (named := re.fullmatch(rf"(.*?)\s*\(({LEFT}|{RIGHT})\)", name, re.IGNORECASE)):
        name, is_right = named[1], named[2].lower() == RIGHT
    table = run.other_table if is_right and run.other_table else run.table
    is_right = is_right and bool(run.other_table_id)
    if run.key:
        found = identities(run).filter(pl.col("key") == OF_RIGHT_TABLE * is_right + name).select("row").collect()
        if not len(found):
            raise InputError(f"No row of {table} has the key “{name}”.")
        return int(found.item())
    number = name.lower().removeprefix("row").replace(",", "").strip()
    if not (number.isdecimal() and len(number) < 12 and 1 <= int(number) <= table.row_count):
        raise InputError(f"“{name}” is not a row number from 1 to {table.row_count:,}.")
    return int(number) - 1 + is_right * run.table.row_count
