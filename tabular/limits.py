"""The largest table that Matchwell takes."""

from tabular.errors import InputError

FILE_BYTES = 4 * 1024**3
UNPACKED_BYTES = 4 * 1024**3
# Real tables pack about tenfold. The ratio lets a hostile archive be refused long before it fills the disk.
PACKING_RATIO = 500
ALWAYS_UNPACKED_BYTES = 128 * 1024**2
ROWS = 20_000_000
COLUMNS = 16_384
CELLS = 500_000_000
SHEET_CELLS = 100_000_000  # Calamine's own limit.
PADDING_RATIO = 4
ALWAYS_PADDED_CELLS = 5_000_000
CELL_CHARACTERS = 1_000_000
LINE_CHARACTERS = 16_000_000


def check_file_size(size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(f"The file is larger than the limit of {FILE_BYTES / 1024**3:g} GB.")


def check_unpacked_size(size: int, packed_size: int) -> None:
    if size > UNPACKED_BYTES:
        raise InputError(f"Unpacked, the file is larger than the limit of {UNPACKED_BYTES / 1024**3:g} GB.")
    if size > max(ALWAYS_UNPACKED_BYTES, packed_size * PACKING_RATIO):
        raise InputError(f"The file unpacks to more than the limit of {PACKING_RATIO} times its size.")


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in ((columns, COLUMNS, "columns"), (rows, ROWS, "rows"), (rows * columns, CELLS, "cells")):
        if count > limit:
            raise InputError(f"The table has more than the limit of {limit:,} {what}.")


def check_padding(cells: int, characters: int) -> None:
    """Short rows are filled out to the header's width, which must not turn a small file into a huge table."""
    if cells > max(ALWAYS_PADDED_CELLS, characters * PADDING_RATIO):
        raise InputError("Nearly every line has far fewer cells than the header. Check the separator and header row.")


def long_cell(place: str) -> InputError:
    return InputError(f"{place} holds a cell longer than the limit of {CELL_CHARACTERS:,} characters.")
