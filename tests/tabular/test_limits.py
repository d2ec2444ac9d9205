import gzip
import io
import tracemalloc
import zipfile

import polars as pl
import pytest

from tabular import limits
from tabular.errors import InputError
from tabular.read import read_table


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 4 GB"):
        read_table(tmp_path / "t.csv")


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", content)
    return file.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, zipped])
def test_a_file_that_unpacks_too_far_is_refused_in_little_memory(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1000)
    content = pack(b"a" * 30_000_000)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="500 times its size"):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("line_end", ["\n", "\r"])
@pytest.mark.parametrize("options", [{}, {"widths": (1,)}])
def test_rows(read, monkeypatch, line_end, options):
    monkeypatch.setattr(limits, "ROWS", 10)
    assert len(read(f"a{line_end}" * 11, **options)) == 11
    with pytest.raises(InputError, match="limit of 10 rows"):
        read(f"a{line_end}" * 12, **options)


def test_rows_of_parquet_are_counted_before_reading(read):
    pl.select(a=pl.repeat(None, limits.ROWS + 1, dtype=pl.Boolean)).write_parquet(file := io.BytesIO())
    with pytest.raises(InputError, match="limit of 20,000,000 rows"):
        read(file.getvalue())


def test_columns(read):
    with pytest.raises(InputError, match="limit of 16,384 columns"):
        read("a," * limits.COLUMNS + "a\n1,2")


def test_short_lines_under_a_wide_header_are_not_filled_out(read, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_PADDED_CELLS", 1000)
    with pytest.raises(InputError, match="far fewer cells than the header"):
        read("a," * 2000 + "\n1" * 100_000)


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_cell_length(read, line_end):
    longest = "é" * limits.CELL_CHARACTERS
    assert read(f"a,b{line_end}1,{longest}")[1] == ("1", longest)
    with pytest.raises(InputError, match="longer than the limit of 1,000,000 characters"):
        read(f"a,b{line_end}1,{longest}x")
