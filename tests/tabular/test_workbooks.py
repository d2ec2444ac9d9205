import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter
import xlwt
from odf import number, opendocument, style, table, text

import matchwell
from tabular.errors import InputError
from tabular.readers.sheet_markup import least_digits


def cells_of(rows, top, left):
    """A cell is a value, or a value and its number format."""
    for row, cells in enumerate(rows, top):
        for column, cell in enumerate(cells, left):
            if cell is not None:
                yield row, column, *(cell if isinstance(cell, tuple) else (cell, "General"))


def xlsx(rows=(), top=0, left=0, sheets=None, hidden=(), **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        for name, content in (sheets or {"Data": rows}).items():
            sheet = book.add_worksheet(name)
            for row, column, value, code in cells_of(content, top, left):
                sheet.write(row, column, value, book.add_format({"num_format": code}))
            sheet.hide() if name in hidden else sheet.activate()
    return file.getvalue()


def xls(rows, top=0, left=0):
    file, book = io.BytesIO(), xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, column, value, code in cells_of(rows, top, left):
        sheet.write(row, column, value, xlwt.easyxf(num_format_str=code))
    book.save(file)
    return file.getvalue()


def ods(rows, top=0, left=0):
    file, book, sheet = io.BytesIO(), opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    padded = number.NumberStyle(name="N1")
    padded.addElement(number.Number(minintegerdigits=5))
    book.styles.addElement(padded)
    book.styles.addElement(style.Style(name="padded", family="table-cell", datastylename="N1"))
    if top:
        sheet.addElement(gap := table.TableRow(numberrowsrepeated=top))
        gap.addElement(table.TableCell())
    for cells in rows:
        sheet.addElement(row := table.TableRow())
        if left:
            row.addElement(table.TableCell(numbercolumnsrepeated=left))
        for cell in cells:
            value, code = cell if isinstance(cell, tuple) else (cell, "")
            if isinstance(value, date):
                element = table.TableCell(valuetype="date", datevalue=value.isoformat())
            elif isinstance(value, int | float):
                element = table.TableCell(valuetype="float", value=value)
                value = f"{value:05}" if code == "00000" else value
            else:
                element = table.TableCell(**({"valuetype": "string"} if value else {}))
            if value is not None:
                element.addElement(text.P(text=str(value)))
            row.addElement(element)
    book.spreadsheet.addElement(sheet)
    book.write(file)
    return file.getvalue()


every_format = pytest.mark.parametrize("save", [xlsx, xls, ods])


@every_format
@pytest.mark.parametrize("corner", [(0, 0), (3, 27)])
def test_cells_are_read_at_their_stored_precision(read, save, corner):
    cases = [
        ((710, "00000"), "00710"),
        (("710", "00000"), "710"),
        (710, "710"),
        (5550.0, "5550"),
        (1234567890123, "1234567890123"),
        (1234567890124, "1234567890124"),
        ((2.345, "0.00"), "2.345"),
        ((1337, "#,##0.00"), "1337"),
        (1e17, "100000000000000000"),
        (0.00001, "0.00001"),
        ((date(2021, 4, 3), "mm/dd/yy"), "2021-04-03"),
        ((datetime(2021, 4, 3, 14, 5, 9), "dd/mm/yyyy hh:mm"), "2021-04-03T14:05:09"),
        *((cell, cell) for cell in ["00710", "4E21", "7000000000000000123", "NA"]),
    ]
    content = save([["value"], *([cell] for cell, _ in cases)], *corner)
    assert read(content) == [("value",), *((expected,) for _, expected in cases)]


@every_format
def test_a_title_gaps_and_odd_headers(read, save):
    rows = [["Shops"], [None], [" name ", "name", 2021, None], ["Elm", "x", 1, "y"], [None], ["Oak", None, 2.5]]
    expected = [("name", "name_2", "2021", "Column 4"), ("Elm", "x", "1", "y"), ("Oak", None, "2.5", None)]
    assert read(save(rows, 1, 1)) == read(save(rows, 1, 1), header_row=4) == expected


def test_late_values_of_mixed_types_are_kept(read):
    rows = [["id", "code"], *([row, None] for row in range(2000)), [1, 41], [2, "K41"]]
    assert read(xlsx(rows))[-2:] == [("1", "41"), ("2", "K41")]


@pytest.mark.parametrize("date_1904", [False, True])
def test_both_date_systems(read, date_1904):
    assert read(xlsx([["day"], [(date(2021, 4, 3), "yyyy-mm-dd")]], date_1904=date_1904))[1] == ("2021-04-03",)


def saved_by_openpyxl(*rows):
    file, book = io.BytesIO(), openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def test_truth_values_times_and_errors(read):
    content = saved_by_openpyxl(list("abcd"), [True, time(9, 30), timedelta(hours=36), "#N/A"])
    assert read(content)[1] == ("TRUE", "09:30:00", "36:00:00", "#N/A")


def test_a_formula_without_a_result_is_not_read_as_blank(read):
    with pytest.raises(InputError, match="Cell B2 holds a formula that has never been calculated"):
        read(saved_by_openpyxl(["a", "b"], [1, "=A2*2"]))


def test_choosing_a_sheet(read):
    sheets = {"Old": [["o"]], "Blank": [], "Shops": [["s"]], "2": [["two"]]}
    content = xlsx(sheets=sheets, hidden=["Old"])
    assert read(content) == read(content, sheet="shops") == read(content, sheet="3") == [("s",)]
    assert read(content, sheet="2") == [("two",)]
    assert read(content, sheet=1) == [("o",)]
    with pytest.raises(InputError, match=r"no sheet 'x'\. Its sheets are 'Old', 'Blank', 'Shops', '2'"):
        read(content, sheet="x")
    with pytest.raises(InputError, match="The sheet 'Blank' is empty"):
        read(content, sheet="Blank")


def test_a_cover_sheet_gives_way_but_a_list_does_not(read):
    shops = [["a", "b"], ["c", "d"]]
    assert read(xlsx(sheets={"About": [["Exported from the tills"]], "Shops": shops}))[0] == ("a", "b")
    assert read(xlsx(sheets={"Names": [["name"], ["Elm"], ["Oak"], ["Ash"]], "Shops": shops}))[0] == ("name",)


@every_format
def test_a_file_cut_short_is_refused(read, save):
    content = save([["a"], *([f"cell {row}"] for row in range(500))])
    with pytest.raises(InputError, match="damaged"):
        read(content[: len(content) // 2])


def test_a_zip_of_something_else_is_refused(read):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("shops.csv", "a,b")
    with pytest.raises(InputError, match="Unpack it"):
        read(file.getvalue())


def test_a_stray_far_cell_is_refused_without_filling_memory(read):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", "b")
    with pytest.raises(InputError, match="limit of 100,000,000 cells"):
        read(file.getvalue())


@pytest.mark.parametrize(
    ("code", "digits"),
    [("00000", 5), ("000\\-00\\-0000", 9), ("0#####", 6), ('"No. "0000', 4), ("[Red]000.00;-0", 3), ("#,##0.00", 1)]
    + [(code, 0) for code in ("General", "00.0E+00", "00%", "mm:ss.00", "@", "#.00")],
)
def test_only_padding_formats_add_zeros(code, digits):
    assert least_digits(code) == digits


@pytest.mark.parametrize("decimal_mark", [None, ",", "."])
def test_stored_numbers_are_never_taken_for_thousands(tmp_path, decimal_mark):
    (path := tmp_path / "parcels.xlsx").write_bytes(xlsx([["id", "kg"], ["a", 1.234], ["b", 1234], ["c", 1.234]]))
    rule = {"name": "Same weight", "elements": [{"domain": "kg", "match": "exact", "weight": 100}]}
    kb = {"name": "Parcels", "domains": [{"name": "kg", "type": "decimal"}], "rules": [rule]}
    result = matchwell.match(path, kb, tmp_path / "out", notation=matchwell.Notation(decimal_mark=decimal_mark))
    assert result.matched["id"].to_list() == ["a", "c"]
    assert (tmp_path / "out/unmatched.csv").read_text() == "id,kg\nb,1234\n"


def test_text_that_looks_like_thousands_stays_text(read):
    rows = [["typed", "stored"], ["1.234", 5.678], ["2", None]]
    assert read(xlsx(rows)) == [("typed", "stored"), ("1.234", 5.678), ("2", None)]
