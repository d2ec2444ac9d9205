"""What calamine does not tell about a sheet: which numbers are formatted with leading zeros, as postcodes are.

Sheets are searched only when the workbook defines such a format.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

import polars as pl

from tabular.errors import InputError
from tabular.readers.files import BLOCK_BYTES, peek

_SCHEMA = dict.fromkeys(("row", "column", "digits"), pl.Int64)
_DECORATION = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
_NO_RESULT = r'<c r="([A-Z]+\d+)"(?: s="\d+")?><f[^>]*>[^<]*</f>(?:<v\s*/>|<v></v>)?</c>'
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_ODS_PADDING = re.compile(rb'min-integer-digits="(?:[2-9]|\d\d)')

Padded = tuple[int, int, int]


def padded_cells(file: IO[bytes], sheet: str) -> pl.DataFrame:
    """Each such cell's row and column, from 0, and the digits that it shows before the decimal point."""
    if peek(file, 2) != b"PK":
        return pl.DataFrame(list(_in_xls(file.read(), sheet)), _SCHEMA, orient="row")
    with ZipFile(file) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return pl.concat([pl.DataFrame(schema=_SCHEMA), *_in_xlsx(archive, sheet)])
        cells = list(_in_ods(archive, sheet)) if "content.xml" in archive.namelist() else []
        return pl.DataFrame(cells, _SCHEMA, orient="row")


def least_digits(number_format: str) -> int:
    """5 for `00000`, 9 for `000-00-0000`, and at most 1 for a format that adds no zeros."""
    code = _DECORATION.sub("", number_format).partition(";")[0]
    whole = code if code.count(".") > 1 else code.partition(".")[0]  # Several points are separators.
    if re.search(r"[A-Za-z%@?]", code) or "0" not in whole:
        return 0
    return len(re.findall("[0#]", whole[whole.index("0") :]))


def _in_xlsx(archive: ZipFile, sheet: str) -> Iterator[pl.DataFrame]:
    digits = _xlsx_styles(archive)
    styled = rf"""<(?:\w+:)?c\s[^>]*\bs=["'](?:{"|".join(digits)})["'][^>]*>"""
    for block in _blocks(archive, _xlsx_part(archive, sheet), b"row>"):
        if b"</f>" in block and (found := re.search(_NO_RESULT.encode(), block)):
            raise InputError(
                f"Cell {found[1].decode()} holds a formula that has never been calculated. "
                "Open the workbook in a spreadsheet and save it again."
            )
        if digits:
            tags = pl.Series("tag", [block.decode(errors="replace")]).str.extract_all(styled).item()
            yield _xlsx_cells(tags, digits)


def _xlsx_cells(tags: pl.Series, digits: dict[str, int]) -> pl.DataFrame:
    tag = pl.first()
    letters = tag.str.extract(r"""\br=["']([A-Z]{1,3})""").str.pad_start(3, "@")
    values = {chr(ord("@") + value): value for value in range(27)}
    column = sum(letters.str.slice(place, 1).replace_strict(values) * 26 ** (2 - place) for place in range(3))
    numbers = tags.to_frame().filter(~tag.str.contains(r"""\bt=["'][^n]|/>"""))
    return numbers.select(
        row=tag.str.extract(r"""\br=["'][A-Z]+(\d{1,9})""").cast(pl.Int64) - 1,
        column=column - 1,
        digits=tag.str.extract(r"""\bs=["'](\d+)""").replace_strict(digits),
    ).cast(pl.Int64)


def _xlsx_styles(archive: ZipFile) -> dict[str, int]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    digits = (least_digits(codes.get(each.get("numFmtId"), "")) for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(style): count for style, count in enumerate(digits) if count > 1}


def _xlsx_part(archive: ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    ids = {value for each in sheets if each.get("name") == sheet for key, value in each.items() if key.endswith("}id")}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = (link.get("Target", "") for link in links if link.get("Id") in ids)
    return posixpath.normpath(posixpath.join("/xl", next(targets, ""))).lstrip("/")


def _blocks(archive: ZipFile, name: str, boundary: bytes) -> Iterator[bytes]:
    """A member of the archive, in pieces that end just after `boundary`."""
    if name not in archive.namelist():
        return
    rest = b""
    with archive.open(name) as member:
        while block := member.read(4 * BLOCK_BYTES):
            whole, end, rest = (rest + block).rpartition(boundary)
            if not end:
                whole, rest = rest, b""
            yield whole + end
    yield rest


def _in_xls(data: bytes, sheet: str) -> Iterator[Padded]:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
        codes = {key: each.format_str or "" for key, each in book.format_map.items()}
        digits = [least_digits(codes.get(style.format_key, "")) for style in book.xf_list]
        rows = book.sheet_by_name(sheet).get_rows() if max(digits, default=0) > 1 else []
    except Exception:  # It is stricter than calamine, which has already read the values.
        return
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_NUMBER and digits[cell.xf_index] > 1:
                yield row, column, digits[cell.xf_index]


def _in_ods(archive: ZipFile, sheet: str) -> Iterator[Padded]:
    """ODS stores the text that a cell shows beside its value."""
    if not any(
        _ODS_PADDING.search(part) for name in ("styles.xml", "content.xml") for part in _blocks(archive, name, b">")
    ):
        return
    row, current = 0, None
    for event, element in ElementTree.iterparse(archive.open("content.xml"), ("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            row, current = 0, element.get(f"{_TABLE}name")
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            rows = range(row, row := row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            if current == sheet:
                yield from ((each, column, digits) for column, digits in _in_ods_row(element) for each in rows)
            element.clear()


def _in_ods_row(row: ElementTree.Element) -> Iterator[tuple[int, int]]:
    column = 0
    for cell in row:
        columns = range(column, column := column + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
        if cell.get(f"{_OFFICE}value-type") == "float":
            shown = re.match(r"-?(0[-\d ]*\d)", cell.findtext("{*}p") or "")
            if shown:
                yield from ((each, len(re.findall(r"\d", shown[1]))) for each in columns)
