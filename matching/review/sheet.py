"""A few of a run's rows, ready to be shown."""

from collections.abc import Iterable

import polars as pl
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from matching.models import Run
from matching.review.differences import highlighted, shortened
from matching.review.ledger import identities
from matching.review.rows import read_rows
from tabular.errors import InputError

OTHER_COLUMNS = 6  # Shown in a list, after the compared ones.


class Sheet:
    def __init__(self, run: Run, rows: Iterable[int], *, all_columns: bool = False):
        self.names: list[str] = run.summary["columns"]
        self.cells = read_rows(run.folder, set(rows))
        self._key = self.names.index(run.key) if run.key else None
        compared = set(run.summary["compared"])
        self._compared = [place for place, name in enumerate(self.names) if name in compared]
        others = [place for place, name in enumerate(self.names) if name not in compared and place != self._key]
        self._others = others if all_columns else others[:OTHER_COLUMNS]

    def label(self, row: int) -> str:
        return f"row {row + 1}" if self._key is None else shortened(self.cells[row][self._key].strip())

    def headers(self) -> SafeString:
        return format_html_join("", "<th>{}</th>", ([self.names[place]] for place in self._compared + self._others))

    def row(self, row: int, against: int | None = None) -> SafeString:
        """Its table cells, with the compared ones marked where they differ from another row's."""
        cells = self.cells[row]
        other = None if against is None or against == row else self.cells[against]
        shown = [("", highlighted(cells[place], other[place] if other else None)) for place in self._compared]
        shown += [(" muted", highlighted(cells[place], None)) for place in self._others]
        return format_html_join("", '<td class="cell{}"><span>{}</span></td>', shown)


def find_row(run: Run, typed: str) -> int:
    """The row that a user names: by its key, or where there is none by its number."""
    if key := run.key:
        found = identities(run).filter(pl.col("key") == typed.strip()).select("row").collect()
        if not len(found):
            raise InputError(f"No row has the {key} “{typed}”.")
        return int(found.item())
    number = typed.lower().removeprefix("row").replace(",", "").strip()
    if not (number.isdecimal() and len(number) < 12 and 1 <= int(number) <= run.summary["rows"]):
        raise InputError(f"“{typed}” is not a row number from 1 to {run.summary['rows']:,}.")
    return int(number) - 1
