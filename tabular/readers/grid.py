"""Finding the table in a grid of text cells: below any title, without empty rows or empty outer columns."""

import re
from collections.abc import Sequence
from statistics import median_high

import polars as pl

from tabular.columns import name_columns
from tabular.errors import InputError

SAMPLE_ROWS = 200
MOST_TITLE_ROWS = 30

Row = Sequence[str | None]

# A number, date, phone number or email address. A year alone may well name a column.
_VALUE = re.compile(r"(?!(19|20)\d\d$)[-+(]*\d[-\d\s.,:/()T]*|\S+@\S+\.\w+")
# What SQL Server's tools print under the header and after the last row, and the fence around a pasted table.
_UNDERLINE = re.compile(r"[-=]{4,}")
_FOOTER = re.compile(r"\(\d+row(s|\(s\))?affected\)|Completiontime:\d{4}\S+|```")
_MOST_FOOTER_ROWS = 2


def find_header(rows: Sequence[Row]) -> int:
    """The header's position among a grid's first rows.

    It is the first row with anything in it, unless that row and those after it are plainly a title: emptier than the
    table's rows, and followed by a row that could name the columns.
    """
    filled = {place: cells for place, row in enumerate(rows) if (cells := _filled(row))}
    if not filled:
        raise InputError("There is no table here: no cell holds anything.")
    places, rows_filled = list(filled), list(filled.values())
    if all(len(cells) == 1 for cells in rows_filled):
        return places[1] if _is_titled_list(places, rows_filled) else places[0]
    widest = 0
    for count in range(1, min(len(places), MOST_TITLE_ROWS + 1)):
        above, cells, *below = rows_filled[count - 1 :]
        widest = max(widest, 1 if _is_label(above) else len(above))
        typical = median_high(map(len, [cells, *below]))
        if places[count] > places[count - 1] + 1:
            stands_out = len(cells) > widest
        else:
            # A data frame's export, such as `,name`, leaves its first column unnamed.
            stands_out = len(cells) >= 2 * widest and cells.keys() - above.keys() != {0}
        as_wide_as_table = len(cells) * 2 >= typical > widest and (len(cells) > 2 or typical == 2)
        if stands_out and as_wide_as_table and not _is_label(cells) and _could_be_names(cells, below):
            return places[count]
    return places[0]


def to_table(grid: pl.DataFrame, has_header: bool) -> tuple[pl.DataFrame, int]:
    """The table whose header, if it has one, is the grid's first row; and the number of empty rows left out."""
    headers: Row = grid.row(0) if has_header and grid.height else [None] * grid.width
    body = grid.slice(1) if has_header else grid
    empty = _empty_rows(body)
    if len(empty):
        body = body.filter(pl.repeat(True, body.height, eager=True).scatter(empty, False))

    if has_header:
        body = _without_decoration(body)

    def is_used(place: int) -> bool:
        return bool((headers[place] or "").strip()) or not _is_blank(body.to_series(place)).all()

    first = next(filter(is_used, range(body.width)), None)
    if first is None:
        raise InputError("There is no table here: no cell holds anything.")
    end = next(filter(is_used, reversed(range(body.width)))) + 1
    names = name_columns(headers[first:end])
    return body[:, first:end].rename(dict(zip(body.columns[first:end], names, strict=True))), len(empty)


def check_header_row(number: int, cells: Row | None) -> None:
    if not _filled(cells or ()):
        raise InputError(f"The header cannot be in row {number:,}, which is empty.")


def _without_decoration(body: pl.DataFrame) -> pl.DataFrame:
    def text(place: int) -> str:
        # Without spaces, which fixed widths may have cut away.
        return "".join("".join(filter(None, body.row(place))).split())

    if body.height and body.width > 1 and _UNDERLINE.fullmatch(text(0)):
        body = body.slice(1)
    for _ in range(_MOST_FOOTER_ROWS):
        if body.height and _FOOTER.fullmatch(text(-1)):
            body = body.head(-1)
    return body


def _filled(row: Row) -> dict[int, str]:
    return {place: text for place, cell in enumerate(row) if cell and (text := cell.strip())}


def _is_label(cells: dict[int, str]) -> bool:
    """Such as `Exported by:` and a name."""
    return [text.endswith(":") for text in cells.values()] == [True, False]


def _is_titled_list(places: list[int], rows: list[dict[int, str]]) -> bool:
    """In a single column only a wordier first row, set off by the only gap, tells a title from a header."""
    if len(places) < 3 or places[1] == places[0] + 1 or places[-1] - places[1] != len(places) - 2:
        return False
    (title,), (name,) = rows[0].values(), rows[1].values()
    return len(title.split()) > len(name.split()) and _could_be_names(rows[1], rows[2:])


def _could_be_names(cells: dict[int, str], below: list[dict[int, str]]) -> bool:
    if any(map(_VALUE.fullmatch, cells.values())):
        return False
    # A value recurs in its column, and a name does not, except where the whole header is repeated on each page.
    return not any(row.get(place) == text for row in below if row != cells for place, text in cells.items())


def _empty_rows(body: pl.DataFrame) -> pl.Series:
    first = body.to_series()
    # Comparing rules out most rows several times faster than searching would.
    places = ((first < "!") | (first >= "\x7f")).fill_null(True).arg_true()
    for column in body:
        if places.is_empty():
            break
        places = places.filter(_is_blank(column.gather(places)))
    return places


def _is_blank(texts: pl.Series) -> pl.Series:
    return ~texts.str.contains(r"\S").fill_null(False)
