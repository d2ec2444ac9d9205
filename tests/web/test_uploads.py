import gzip
import io
from datetime import date

import polars as pl
import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile

from kb import drafts
from kb.document import Document
from matching.models import Project
from tabular import uploads
from tabular.errors import InputError
from tabular.models import Upload
from tabular.options import Notation, ReadOptions

SHOPS = b"code,name,founded\n007,Elm Bakery,03/04/2021\n"


def send(client, content=SHOPS, name="shops.csv", query=""):
    """The preview's URL."""
    return client.post(f"/tables/upload/{query}", {"file": SimpleUploadedFile(name, content)}).url


def change(client, preview, **fields):
    return client.post(preview, {"name": "Shops", **fields})


def kept_files(data_dir):
    return sorted(path.suffix for path in data_dir.glob("tables/*/*"))


def test_an_upload_is_previewed_and_handed_to_the_page_that_asked(client):
    preview = send(client, query="?next=/projects/new/%3Fkb%3D3%26table%3D99")
    assert "Elm Bakery" in client.get(preview).text
    upload = Upload.objects.get()
    assert change(client, preview, confirm="").url == f"/projects/new/?kb=3&table={upload.pk}"
    assert upload.table().rows() == [("007", "Elm Bakery", "03/04/2021")]
    assert "Shops" in client.get("/tables/").text


@pytest.mark.parametrize("elsewhere", ["https://example.com/", "//example.com", "/\\example.com", "tabular:list"])
def test_next_stays_on_this_site(client, elsewhere):
    assert change(client, f"{send(client)}?next={elsewhere}", confirm="").url == "/tables/"


def test_cells_and_names_stay_text(client):
    page = client.get(send(client, b"<i>a</i>,b\n<script>x</script>,2", "<b>.csv")).text
    assert "&lt;script&gt;x" in page
    assert not any(tag in page for tag in ("<script>x", "<i>", "<b>"))


def test_an_unreadable_file_is_corrected_without_sending_it_again(client, data_dir):
    preview = send(client, gzip.compress(b"name,city\nReyes, Dana,York"))
    page = client.get(preview).text
    assert "Line 2 has 3 cells" in page
    assert "Reyes, Dana,York" in page
    assert change(client, preview, confirm="").status_code == 200
    assert not Upload.objects.exists()

    change(client, preview, separator="none", header_row="0")
    assert Upload.objects.get().table().rows() == [("name,city",), ("Reyes, Dana,York",)]
    change(client, preview, separator="other", character="D", header_row="2")
    assert Upload.objects.get().columns == ["Reyes,", "ana,York"]
    assert kept_files(data_dir) == ["", ".parquet"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"separator": "fixed", "widths": "3,x"}, "whole numbers"),
        ({"separator": "fixed", "widths": "0"}, "at least 1"),
        ({"separator": "fixed", "widths": "9" * 30}, "at most"),
        ({"separator": "other"}, "Type the character"),
        ({"header_row": "-1"}, "greater than or equal to 0"),
    ],
)
def test_a_wrong_setting_changes_nothing(client, fields, message):
    assert message in change(client, send(client), **fields).text
    assert Upload.objects.get().columns == ["code", "name", "founded"]


def test_choosing_a_sheet_and_an_encoding(client):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        book.add_worksheet("Notes").write("A1", "note")
        book.add_worksheet("Shops").write("A1", "shop")
    preview = send(client, file.getvalue(), "book.xlsx")
    assert "Notes (found)" in client.get(preview).text
    change(client, preview, sheet="Shops")
    assert Upload.objects.first().columns == ["shop"]
    change(client, send(client, "имя\nсклад".encode("cp1251")), encoding="cp1251")
    assert Upload.objects.first().columns == ["имя"]


def test_the_preview_asks_only_what_the_cells_leave_open(client):
    assert "could be either" not in client.get(send(client, b"day;sum\n03/04/2021;1.234\n25/04/2021;1,5")).text
    preview = send(client, b"day;sum\n03/04/2021;1.234")
    page = client.get(preview).text
    assert "03/04/2021 could be either" in page
    assert "1.234 could be either" in page
    assert "could be either" not in change(client, preview, date_order="day-first", decimal_mark=",").text
    assert Upload.objects.first().notation == Notation("day-first", ",")


def test_a_table_in_use_keeps_its_rows(client):
    preview = send(client)
    upload = Upload.objects.get()
    Project.objects.create(name="Spring clean", table=upload, knowledge_base=drafts.create(Document(name="Shops")))
    assert "Spring clean" in client.get(preview).text
    assert "cannot be deleted, because it is used by" in client.post(f"{preview}delete/").text
    with pytest.raises(InputError, match="used by 'Spring clean'"):
        uploads.reread(upload, ReadOptions(header_row=0))

    change(client, preview, header_row="0", date_order="day-first")
    change(client, preview, date_order="month-first")
    with pytest.raises(InputError, match="used by 'Spring clean'"):
        uploads.set_notation(upload, Notation("month-first"))
    upload = Upload.objects.get()
    assert (upload.table().height, upload.date_order) == (1, "day-first")

    change(client, client.post(f"{preview}copy/").url, header_row="0")
    assert [each.table().height for each in Upload.objects.all()] == [2, 1]


def test_deleting_removes_the_files(client, data_dir, django_capture_on_commit_callbacks):
    preview = send(client)
    assert "cannot be undone" in client.get(f"{preview}delete/").text
    with django_capture_on_commit_callbacks(execute=True):
        client.post(f"{preview}delete/")
    assert not Upload.with_unreadable.exists()
    assert not kept_files(data_dir)


def test_storing_from_code(client, data_dir):
    with pytest.raises(InputError, match=r"bad\.csv: Line 2"):
        uploads.store(SimpleUploadedFile("bad.csv", b"a,b\n1,2,3"))
    assert not kept_files(data_dir)
    frame = pl.DataFrame({"day": [date(2021, 4, 3)] * 30, "count": [5550.0] * 29 + [7.0]})
    upload = uploads.store_frame("Sample", frame)
    assert upload.table().equals(frame)
    assert "<td>2021-04-03</td><td>7</td>" in client.get(f"{upload.get_absolute_url()}?page=2").text
    assert change(client, upload.get_absolute_url(), confirm="").url == "/tables/"
