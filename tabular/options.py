"""What a user can say about a table. Whatever is left as None is worked out from the table itself."""

from dataclasses import dataclass
from typing import Literal, get_args

from tabular.errors import InputError, require_choice
from tabular.limits import CELL_CHARACTERS

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal[".", ","]
Quoting = Literal["double", "single", "backslash", "none"]
Format = Literal["csv", "xlsx", "parquet"]
IfExists = Literal["fail", "append", "replace"]

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " ", "none": ""}


@dataclass(frozen=True)
class Notation:
    """How to read dates and numbers in a column whose own cells leave it open."""

    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None

    def __post_init__(self) -> None:
        if self.date_order is not None:
            require_choice("date order", self.date_order, get_args(DateOrder))
        if self.decimal_mark is not None:
            require_choice("decimal mark", self.decimal_mark, get_args(DecimalMark))


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | int | None = None  # A name, or a position counted from 1.
    separator: str | None = None  # One character, or a name from SEPARATORS.
    encoding: str | None = None
    header_row: int | None = None  # The line or sheet row, counted from 1; 0 when there is no header.
    widths: tuple[int, ...] | None = None  # Of fixed-width columns; what is left of a line is one more column.
    table: str | None = None
    query: str | None = None
    quoting: Quoting | None = None

    def __post_init__(self) -> None:
        if self.quoting is not None:
            require_choice("quoting", self.quoting, get_args(Quoting))
        separator = self.separator_character
        if separator and (len(separator) > 1 or separator in '"\r\n'):
            raise InputError(f"The separator must be one character or one of: {', '.join(SEPARATORS)}.")
        if self.header_row is not None and self.header_row < 0:
            raise InputError("The header row counts from 1; give 0 if the table has no header.")
        if self.widths is not None and (not self.widths or min(self.widths) < 1 or max(self.widths) > CELL_CHARACTERS):
            raise InputError(f"Every column width must be at least 1 and at most {CELL_CHARACTERS:,}.")
        if self.widths and separator:
            raise InputError("Give either a separator or column widths, not both.")
        if self.table and self.query:
            raise InputError("Give either a table or a query, not both.")

    @property
    def separator_character(self) -> str | None:
        """The separator itself; empty for a file of one column."""
        if self.separator is None:
            return None
        return SEPARATORS.get(self.separator.lower(), self.separator.replace("\\t", "\t"))


@dataclass(frozen=True)
class WriteOptions:
    raw: bool = False  # Write CSV exactly, with no guard on cells that a spreadsheet would run.
    table: str | None = None  # In a database: the table, or with several tables the start of each one's name.
    if_exists: IfExists = "fail"

    def __post_init__(self) -> None:
        require_choice("choice for an existing table", self.if_exists, get_args(IfExists))


def parse_widths(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(width) for width in text.replace(",", " ").split())
    except ValueError:
        raise InputError(f"Column widths are whole numbers, such as 10,25,8; '{text}' is not.") from None
