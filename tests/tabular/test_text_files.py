import csv
import gzip
import io
import os
import threading

import pytest

from tabular.errors import InputError
from tabular.read import read_table
from tabular.readers.fixed_width import suggest_widths

SHOPS = [
    ("code", "name", "city", "sales"),
    ("00710", "Crème, Brûlée & Co", "Zürich", "1,5"),
    ("710", 'The "Elm" Bakery', None, "2,25"),
    ("4E21", "Quay; Motors | Ltd", "St John's", "€3"),
    ("NA", "Two\r\nlines", " Leeds ", None),
]


def saved(rows=SHOPS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("title", ["", "Shops, by region\n\n"])
def test_any_usual_dialect(read, separator, line_end, quoting, title):
    assert read(title + saved(delimiter=separator, lineterminator=line_end, quoting=quoting)) == SHOPS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_any_usual_encoding(read, encoding, pack):
    assert read(pack(saved().encode(encoding))) == SHOPS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_a_single_accent_late_in_a_long_file(read, encoding):
    assert read(("a b\n" * 30_000 + "2 é").encode(encoding), widths=(2,))[-1] == ("2", "é")
    assert read(("id,name\n" + "1,Elm Bakery\n" * 30_000 + "2,Café\n").encode(encoding))[-1] == ("2", "Café")


def test_a_file_whose_rows_get_shorter_is_read_to_its_end(read):
    table = read("a,b\n" + f"1,{'x' * 10_000}\n" * 30 + "2,y\n" * 5000 + "3,z")
    assert (len(table), table[-1]) == (5032, ("3", "z"))


def test_another_encoding_is_the_users_choice(read):
    assert read("имя\nЮжный склад".encode("cp1251"), encoding="cp1251") == [("имя",), ("Южный склад",)]


@pytest.mark.parametrize(
    "text",
    [
        saved(quotechar="'", quoting=csv.QUOTE_ALL),
        saved(escapechar="\\", doublequote=False, quoting=csv.QUOTE_ALL),
        saved(quoting=csv.QUOTE_ALL).replace('","', '", "'),
        "sep=;\r\n" + saved(delimiter=";"),
        saved() + "\x1a",
        f"```csv\n{saved()}```",
        saved([SHOPS[0], ["----"] * 4, *SHOPS[1:]]) + "\n(4 rows affected)\n\nCompletion time: 2021-04-03T09:30:00\n",
        saved().removesuffix("\r\n"),
        "\n\n" + saved() + "\n\n,,,\n   \n",
        "Shops,,,\n,,,\n" + saved(),
        "Shops\n" + saved(),
        'Screens of 5" and up\n' + saved(),
        "# Exported 2021-04-03\n# Source: tills\n" + saved(),
        "Shops\nRegion,North\nExported,2021-04-03\nBy:,Dana\n" + saved(),
        "Report,Shops,2021\n\n" + saved(),
        "Shop,,Trade,\n" + saved(),
        saved([(*row, "", "") for row in SHOPS]),
        saved([("", *row) for row in SHOPS]),
        saved([SHOPS[0], *((*row, "") for row in SHOPS[1:])]),
        saved([SHOPS[0], (), SHOPS[1], ("", " ", "", "", "", ""), *SHOPS[2:]]),
        saved([[f" {name}\xa0" for name in SHOPS[0]], *SHOPS[1:]]),
    ],
)
def test_an_untidy_file_gives_the_clean_table(read, text):
    assert read(text) == SHOPS


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ('\ufeffcode;label\n1;"a;b"', [("code", "label"), ("1", "a;b")]),
        ("ClusterId,Name,Name,\na,b,c,d", [("ClusterId", "Name", "Name_2", "Column 4"), ("a", "b", "c", "d")]),
        (",name\nA,Elm\nB,Oak", [("Column 1", "name"), ("A", "Elm"), ("B", "Oak")]),
        ("name,,\nElm,1,2\nOak,3,4", [("name", "Column 2", "Column 3"), ("Elm", "1", "2"), ("Oak", "3", "4")]),
        ("Sales\nshop,2020,2021\nElm,1,2", [("shop", "2020", "2021"), ("Elm", "1", "2")]),
        ("Shops,\nname,city\nElm,York", [("name", "city"), ("Elm", "York")]),
        ("By:,Dana\nname,city\nElm,York", [("name", "city"), ("Elm", "York")]),
        ("a,b\n", [("a", "b")]),
        ("a,b,c\n1\n1,2", [("a", "b", "c"), ("1", None, None), ("1", "2", None)]),
        ("a,b\n1,\n2,", [("a", "b"), ("1", None), ("2", None)]),
        ("a;b\n1,5;2,5\n3,5;4,5", [("a", "b"), ("1,5", "2,5"), ("3,5", "4,5")]),
        ("id,tags\n1,a|b|c\n2,d|e|f", [("id", "tags"), ("1", "a|b|c"), ("2", "d|e|f")]),
        ("last, first\tcity\nReyes, Dana\tYork", [("last, first", "city"), ("Reyes, Dana", "York")]),
        ("a,b\n'x,y'\n'=1,'z", [("a", "b"), ("'x", "y'"), ("'=1", "'z")]),
        ('a,b\n5" nail,2\n3" nail,"4,5"', [("a", "b"), ('5" nail', "2"), ('3" nail', "4,5")]),
        ('a\tb\n"Big" Al "x"\t2\n"Odd\t3', [("a", "b"), ('"Big" Al "x"', "2"), ('"Odd', "3")]),
        ('path,b\n"C:\\",2', [("path", "b"), ("C:\\", "2")]),
        ("a;b;c\n1,5;\0;x\n2", [("a", "b", "c"), ("1,5", "\0", "x"), ("2", None, None)]),
        ("x^2,b\n1,\0", [("x^2", "b"), ("1", "\0")]),
    ],
)
def test_small_tables(read, text, table):
    assert read(text) == table


@pytest.mark.parametrize(
    "values",
    [
        ["Elm Bakery", "Quay Motors"],
        ["Reyes, Dana", "Moss, Lee"],
        ["Cher", "Reyes, Dana", "Moss, Lee", "Pike, Al, Jr"],
        ["Elm", "a;b", "c,d", "Oak", "Ash"],
    ],
)
@pytest.mark.parametrize("title", ["", "List of names\n\n"])
def test_one_column_keeps_its_commas(read, title, values):
    assert read(title + "\n".join(["name", *values])) == [("name",), *((value,) for value in values)]


def test_options_overrule_what_is_found(read):
    assert read("\ra,b\r1,2", header_row=0) == [("Column 1", "Column 2"), ("a", "b"), ("1", "2")]
    assert read('"x,y\nc,d\na,b\n1,2', header_row=3) == [("a", "b"), ("1", "2")]
    assert read("a,b\n1,2", separator="none") == [("a,b",), ("1,2",)]
    assert read("a¦b\n1,5¦2", separator="¦") == [("a", "b"), ("1,5", "2")]
    assert read('a,b\n"1",2', quoting="none") == [("a", "b"), ('"1"', "2")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n1,2\n3,4,5\n", {}, "Line 3 has 3 cells, but the table has 2 columns"),
        ('Title\n\na,b\n"1\n1",2\n\n3,4,5\n6,7', {}, "Line 7 has 3 cells"),
        ("id,name\nA,Reyes, Dana\nB,Moss, Lee", {}, "Line 2 has 3 cells"),
        ("id,name,phone\n1,Elm,555\n2,Reyes, Dana,", {}, "Line 3 has 4 cells"),
        ("id,name,phone\n2,Reyes, Dana,\n1,Elm,555", {}, "Line 2 has 4 cells"),
        ("id,name\n1,Elm,\n2,Reyes, Dana,", {}, "Line 3 has 4 cells"),
        ("a,b\n" + "1,2\n" * 50_000 + "3,4,5\n", {}, "Line 50,002 has 3 cells"),
        ('a,b\n"1",2\n"3,4\n5,6\n', {}, "Line 3 has a quotation mark that is not closed"),
        ('"a","b"\n"Big "Al" x","2"\n', {}, "Line 2 has a quotation mark"),
        ("a\nCrème\nBrûlée\n".encode() + b"Caf\xe9 x\n", {}, "Line 4 is not valid UTF-8"),
        (b"Title\n\na,b\nCaf\xe9,2", {"encoding": "utf-8"}, "Line 4 is not valid UTF-8"),
        ("a", {"encoding": "klingon"}, "'klingon' is not an encoding"),
        ("a", {"encoding": "hex"}, "'hex' is not an encoding"),
        ("", {}, "empty"),
        ("\n \n", {}, "empty"),
        ("sep=;\n", {}, "empty"),
        (",,\n,,\n", {}, "no cell holds anything"),
        ("a,b\n\n1,2", {"header_row": 2}, "row 2, which is empty"),
        ("a,b\n1,2", {"header_row": 9}, "past the end"),
        ("a,b", {"sheet": "One"}, "--sheet does not apply to a text file"),
        ("<html><table><tr><td>1", {}, "This is HTML"),
        ('[{"a": 1, "b": 2}]', {}, "This is JSON"),
        (b"%PDF-1.4\n\xe2\xe3\xcf\xd3", {}, "not a table"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-12], {}, "damaged"),
        (b"PAR1\x15\x04abc", {}, "damaged"),
        (b"SQLite format 3\0", {}, "sqlite:///"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_fault_is_named(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_path_is_taken_literally(tmp_path):
    (tmp_path / "a[1]*.csv").write_text("a\n1")
    assert read_table(tmp_path / "a[1]*.csv").rows() == [("1",)]
    with pytest.raises(InputError, match=r"b\.csv: There is no such file"):
        read_table(tmp_path / "b.csv")
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[gzip.compress(b"a,b\n1,2")]).start()
    assert read_table(pipe).rows() == [("1", "2")]


FIXED = [("code", "name", "city"), ("00710", "Crème, Co", "Zürich"), ("41", None, "St Mary on Sea")]


@pytest.mark.parametrize(
    ("text", "widths"),
    [
        ("code name      city\r\n00710Crème, Co Zürich\r\n\r\n   41          St Mary on Sea\r\n", (5, 10)),
        ("Shop\n\ncode name      city\n00710Crème, Co Zürich\n   41          St Mary on Sea", (5, 10, 20)),
        ("code name      city          00710Crème, Co Zürich           41          St Mary on Sea", (5, 10, 14)),
        (
            "code  name      city\n----- --------- ----\n00710 Crème, Co Zürich\n41              St Mary on Sea\n\n"
            "(2 rows affected)\n",
            (6, 10),
        ),
    ],
)
def test_fixed_width_and_ragged_right(read, text, widths):
    assert read(text, widths=widths) == FIXED


def test_text_past_the_last_width_is_kept(read):
    assert read("ab\ncdef", widths=(1, 1), header_row=0)[1:] == [("a", "b", None), ("c", "d", "ef")]


def test_suggested_breaks_follow_the_gaps():
    assert suggest_widths(["id  name       city", " 1  Elm Bakery York", "22  Quayside   Hull"]) == (4, 11)
