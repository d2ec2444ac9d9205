"""Whatever is written comes back, and the fast reader agrees with the csv module."""

import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import HealthCheck, assume, example, given, settings
from hypothesis import strategies as st

from tabular.errors import InputError
from tabular.options import ReadOptions, WriteOptions
from tabular.output import write_output
from tabular.read import read_table
from tabular.readers import strict_csv

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow, HealthCheck.filter_too_much],
)
AWKWARD = [*"\"',;|\t\r\n\\ =+-@<>&\x0b\0\ufeffé北_", "_x0041", "_x000D_", "<r>", "</r>", "007", "NA"]
cells = st.none() | st.text(min_size=1) | st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6).map("".join)
tables = st.lists(st.tuples(cells, cells, cells).filter(lambda row: "".join(filter(None, row)).strip()), max_size=6)
HEADER = ("first", "second", "third")
LOOKALIKES = [(cell, cell, None) for cell in ("00710", "710", "4E21", "7000000000000000123", "NA")]


def frame_of(rows):
    return pl.DataFrame(rows, dict.fromkeys(HEADER, pl.String), orient="row")


@pytest.mark.parametrize("format", ["csv", "xlsx", "parquet", "sqlite"])
@seeded
@given(rows=tables)
@example(rows=LOOKALIKES)
@example(rows=[("_x005F_x0041_", "_x0041\x0b", "<r>&</r>"), ("<r>_x0041_</r>", " \r\n ", "\ufffe")])
@example(rows=[("_x0041" * 5000, None, None)])
def test_cells_survive_every_output(tmp_path, format, rows):
    table = "t" if format == "sqlite" else None
    target = f"sqlite:///{tmp_path}/t.db" if table else tmp_path / f"t.{format}"
    write_output(frame_of(rows), target, WriteOptions(raw=True, table=table, if_exists="replace"))
    assert read_table(target, ReadOptions(table=table)).to_dicts() == frame_of(rows).to_dicts()


@settings(seeded, max_examples=20)
@given(rows=tables)
@example(rows=LOOKALIKES)
def test_cells_survive_postgresql(postgres_url, rows):
    rows = [tuple(cell and cell.replace("\0", "0") for cell in row) for row in rows]
    write_output(frame_of(rows), postgres_url, WriteOptions(table="t", if_exists="replace"))
    assert read_table(postgres_url, ReadOptions(table="t")).rows() == rows


@settings(seeded, max_examples=300)
@given(
    rows=tables,
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_cells_survive_every_dialect(read, rows, separator, line_end, encoding, pack):
    lines = []
    for row in [HEADER, *rows]:
        csv.writer(line := io.StringIO(), delimiter=separator).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n"))
    assert read(pack(line_end.join(lines).encode(encoding))) == [HEADER, *rows]


@settings(seeded, max_examples=500)
@given(
    body=st.lists(st.sampled_from(['"', '""', ",", "\n", "\r\n", "\r", "x", " ", "x" * 61, '"x",']), max_size=14).map(
        "".join
    )
)
def test_malformed_text_is_refused_or_read_as_the_csv_module_reads_it(read, monkeypatch, body):
    monkeypatch.setattr(strict_csv, "_BLOCK_BYTES", 5)
    try:
        table = read(f"a,b,c\n{body}", separator=",", quoting="double", header_row=1)
    except InputError:
        table = None
    try:
        rows = [row for row in csv.reader(io.StringIO(body, newline=""), strict=True) if "".join(row).strip()]
    except csv.Error:
        assert table is None
        return
    if any("".join(row[3:]).strip() for row in rows):
        assert table is None
    else:
        assume(all(len(row) <= 3 for row in rows))
        assert table[1:] == [tuple(cell or None for cell in [*row, "", ""][:3]) for row in rows]
