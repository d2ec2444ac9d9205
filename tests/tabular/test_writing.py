import json
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from tabular.errors import InputError
from tabular.options import ReadOptions, WriteOptions
from tabular.output import check_output, check_results, write_output, write_results
from tabular.read import read_table

ONE = pl.DataFrame({"a": ["1"]})


def sheet_rows(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_csv_guards_formulas_and_nothing_else(tmp_path):
    risky = ["=6*7", "@SUM(A1)", "+cmd|x!A0", "-2+3", " =1", "\t=1", "-A1", "\xa0=1"]
    harmless = ["{=6*7}", "-12.5", "+00 555 0100", "+1 (555) 010-0100 x12", "-", "-1e-5", "-$5", "a=b"]
    frame = pl.DataFrame({"=head": risky + harmless})
    assert write_output(frame, tmp_path / "t.csv") == len(risky) + 1
    assert read_table(tmp_path / "t.csv").to_dict(as_series=False) == {
        "'=head": [f"'{cell}" for cell in risky] + harmless
    }
    assert write_output(frame, tmp_path / "t.csv", WriteOptions(raw=True)) == 0
    assert read_table(tmp_path / "t.csv").equals(frame)


def test_a_workbook_holds_text_and_no_formulas(tmp_path):
    texts = ["=6*7", "{=6*7}", "-12.5", "+00 555 0100", "https://shop.example/"]
    write_output(pl.DataFrame({"a": texts}), tmp_path / "t.xlsx")
    assert [(cell.value, cell.data_type) for (cell,) in sheet_rows(tmp_path / "t.xlsx")[1:]] == [
        (t, "s") for t in texts
    ]


def test_a_workbook_takes_more_addresses_than_it_could_link(tmp_path):
    frame = pl.DataFrame({"a": [*(f"https://shop.example/{row}" for row in range(70_000)), "a\x0bb"]})
    write_output(frame, tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").equals(frame)


def test_a_workbook_keeps_types_where_it_can_hold_them_exactly(tmp_path):
    cases = [
        (5550, 5550),
        (2.345, 2.345),
        (True, True),
        (Decimal("1.50"), 1.5),
        (date(2021, 4, 3), datetime(2021, 4, 3)),
        (datetime(2021, 4, 3, 9, 30, 1), datetime(2021, 4, 3, 9, 30, 1)),
        (7000000000000000123, "7000000000000000123"),
        (date(1887, 4, 3), "1887-04-03"),
        (float("inf"), "inf"),
    ]
    write_output(pl.DataFrame({str(place): [case[0]] for place, case in enumerate(cases)}), tmp_path / "t.xlsx")
    assert [cell.value for cell in sheet_rows(tmp_path / "t.xlsx")[1]] == [expected for _, expected in cases]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pl.select(a=pl.int_range(1_048_576)), "a sheet holds only 1,048,575"),
        (pl.DataFrame({"a": ["é" * 32_767, "👍" * 16_384]}), "Row 2 of column 'a' is longer"),
        (pl.DataFrame({"a": ["x", "x" * 32_768]}), "Row 2 of column 'a' is longer"),
    ],
)
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, frame, message):
    with pytest.raises(InputError, match=message):
        write_output(frame, tmp_path / "new" / "t.xlsx")
    assert not contents(tmp_path)


def test_a_folder_loses_only_earlier_results(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write_results({"matched": ONE, "survivors": ONE}, tmp_path, "csv", summary={})
    write_results({"matched": ONE}, tmp_path, "parquet", summary={"rows": 1})
    assert set(contents(tmp_path)) == {"notes.txt", "matched.parquet", "summary.json"}
    assert json.loads((tmp_path / "summary.json").read_text())["rows"] == 1

    (tmp_path / "matched.csv").write_text("mine")
    with pytest.raises(InputError, match="not written by Matchwell"):
        write_results({"matched": ONE}, tmp_path, "csv", summary={})


def test_an_output_that_is_an_input_is_refused(tmp_path):
    write_results({"matched": ONE}, tmp_path, summary={})
    (tmp_path / "link.csv").symlink_to(tmp_path / "matched.csv")
    with pytest.raises(InputError, match="also an input"):
        check_results(tmp_path, ["matched"], "xlsx", inputs=[ONE, (tmp_path / "link.csv", ReadOptions())])
    with pytest.raises(InputError, match="also an input"):
        check_output(tmp_path / "link.csv", inputs=[str(tmp_path / "matched.csv")])


@pytest.mark.parametrize(
    ("name", "writing", "message"),
    [
        ("t.json", WriteOptions(), "not '.json'"),
        ("t.csv", WriteOptions(if_exists="append"), "only a database"),
        ("t.csv", WriteOptions(table="t"), "only a database"),
    ],
)
def test_an_unusable_file_is_refused_before_the_work(tmp_path, name, writing, message):
    with pytest.raises(InputError, match=message):
        check_output(tmp_path / name, writing)


FILLS_THE_DISK = """
import resource, signal, sys
import polars as pl
from tabular.errors import InputError
from tabular.output import write_results

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
large = pl.select(a=pl.int_range(20_000).hash().cast(pl.String))
for format in ("csv", "xlsx", "parquet"):
    try:
        write_results({"matched": large.head(1), "unmatched": large}, sys.argv[1], format, summary={})
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_a_full_disk_leaves_earlier_results_whole(tmp_path):
    write_results({"matched": ONE, "unmatched": ONE}, tmp_path, summary={})
    before = contents(tmp_path)
    run = subprocess.run([sys.executable, "-B", "-c", FILLS_THE_DISK, tmp_path], capture_output=True, text=True)
    assert (run.stdout.count("Nothing there was changed"), run.stderr) == (3, "")
    assert contents(tmp_path) == before


def test_a_file_that_is_open_elsewhere_leaves_earlier_results_whole(tmp_path, monkeypatch):
    write_results({"matched": ONE, "unmatched": ONE}, tmp_path, summary={})
    before, replace = contents(tmp_path), Path.replace

    def as_on_windows(path, target):
        if path == tmp_path / "unmatched.csv":
            raise PermissionError(13, "The file is being used by another process")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(InputError, match="being used by another process"):
        write_results({"matched": ONE.clear(), "unmatched": ONE.clear()}, tmp_path, summary={})
    assert contents(tmp_path) == before
