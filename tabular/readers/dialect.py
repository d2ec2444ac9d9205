"""How a delimited file separates and quotes its cells, and where its header is."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import median_low
from typing import TYPE_CHECKING

from tabular import limits
from tabular.errors import InputError
from tabular.options import Quoting, ReadOptions
from tabular.readers.grid import SAMPLE_ROWS, check_header_row, find_header

if TYPE_CHECKING:
    from _csv import Reader

USUAL_SEPARATORS = ",;\t|"
_DETECTOR_CHARACTERS = 32_000
# The csv module needs some separator, even for a file of one column. Decoded text never holds this character.
_NO_SEPARATOR = "\ud800"

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))


@dataclass(frozen=True)
class Dialect:
    separator: str  # Empty for a file of one column.
    quoting: Quoting = "double"
    spaced: bool = False  # A space follows each separator, and belongs to it.

    def records(self, lines: Iterable[str], strict: bool = True) -> Reader:
        return csv.reader(
            lines,
            delimiter=self.separator or _NO_SEPARATOR,
            quotechar="'" if self.quoting == "single" else '"',
            quoting=csv.QUOTE_NONE if self.quoting == "none" else csv.QUOTE_MINIMAL,
            escapechar="\\" if self.quoting == "backslash" else None,
            skipinitialspace=self.spaced,
            strict=strict,
        )


def find_dialect(lines: list[str], options: ReadOptions) -> tuple[Dialect, int]:
    """The dialect, and the number of lines above the table, from a file's first lines (from its header, if given)."""
    separator, skipped = options.separator_character, 0
    if options.header_row is None and (stated := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', lines[0], re.IGNORECASE)):
        separator, skipped, lines = stated[1] if separator is None else separator, 1, lines[1:]  # Excel's convention.
    quoting = options.quoting or ("single" if _is_single_quoted(lines) else "double")
    dialect = Dialect(_find_separator(lines, quoting) if separator is None else separator, quoting)

    starts, rows = _sample(lines, dialect)
    if not rows:
        raise InputError("The file is empty.")
    if options.header_row:
        check_header_row(options.header_row, rows[0])
    header = find_header(rows) if options.header_row is None else 0
    if separator is None and dialect.separator and _is_list(rows, header):
        dialect = Dialect("", quoting)
        starts, rows = _sample(lines, dialect)
        header = find_header(rows) if options.header_row is None else 0
    return replace(dialect, spaced=_is_spaced(rows[header:], lines[starts[header]], dialect)), skipped + starts[header]


def _sample(lines: list[str], dialect: Dialect) -> tuple[list[int], list[list[str]]]:
    """The first records, and the line on which each starts."""
    starts, rows = [0], []
    records = dialect.records(lines, strict=False)
    try:
        for row in records:
            rows.append(row)
            starts.append(records.line_num)
    except csv.Error:
        rows.append(["…"])  # An overlong cell, which the full reading reports with its line.
    return starts, rows


def _find_separator(lines: list[str], quoting: Quoting) -> str:
    sample = "".join(lines)
    present = [separator for separator in USUAL_SEPARATORS if separator in sample]
    widths = {
        separator: [len(row) for row in _sample(lines, Dialect(separator, quoting))[1] if "".join(row).strip()]
        for separator in present
    }
    # The detector takes longer to import than a small file takes to read, so it is asked only in a real contest.
    splitting = [separator for separator in present if max(widths[separator], default=0) > 1]
    regular = [separator for separator in splitting if len(set(widths[separator][:SAMPLE_ROWS])) == 1]
    contenders = regular or splitting or present[:1]
    if len(contenders) < 2:
        return "".join(contenders)

    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    sample = sample[:_DETECTOR_CHARACTERS].replace("\0", "")  # Its parser stops at a NUL.
    dialects = [SimpleDialect(separator, "'" if quoting == "single" else '"', "") for separator in contenders]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
    # In a tie the rarer character wins: commas turn up in names and numbers, tabs do not.
    return str(max(reversed(dialects), key=lambda dialect: scores[dialect].Q or 0).delimiter)


def _is_single_quoted(lines: list[str]) -> bool:
    # Only if the header says so: an apostrophe starts many an ordinary cell.
    return re.fullmatch(rf"'[^']*'([{USUAL_SEPARATORS}] ?'[^']*')+\s*", "".join(lines[:1])) is not None


def _is_spaced(rows: list[list[str]], header_line: str, dialect: Dialect) -> bool:
    if dialect.separator not in (",", ";", "|") or header_line.count(dialect.separator + " ") < len(rows[0]) - 1:
        return False
    # Not every cell, because a quoted one may hold a bare separator.
    padded = [cell.startswith(" ") for row in rows[1:SAMPLE_ROWS] for cell in row[1:] if cell]
    return len(rows[0]) > 1 and sum(padded) >= 0.8 * len(padded)


def _is_list(rows: list[list[str]], header: int) -> bool:
    """Whether this is one column, some of whose values hold a separator that nobody quoted."""
    widths = [len(row) for row in rows if row]
    if not widths or widths[0] > 1:
        return False
    if len(rows[header]) == 1 and median_low(widths) == 1:
        return True
    # `Name`, then `Reyes, Dana` and the like, is no title above a header.
    is_prose = all(cell.startswith(" ") for row in rows for cell in row[1:])
    return (
        is_prose
        and (len({len(row) for row in rows[header:] if row}) > 1 or max(widths) == 2)
        and (len(rows[header]) == 1 or bool(rows[header - 1]))
    )
