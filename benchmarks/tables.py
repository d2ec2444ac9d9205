"""Reading and writing tables, beside the bare libraries that do the parsing.

python benchmarks/tables.py [--csv-rows 1000000] [--workbook-rows 200000]
"""

import argparse
import random
import string
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
import xlsxwriter
from python_calamine import CalamineWorkbook

from tabular.output import write_output
from tabular.read import read_table

Job = Callable[[], object]


def customers(rows: int) -> pl.DataFrame:
    """Ten text columns, about 100 bytes a row."""
    chance = random.Random(1)
    words = pl.Series(["".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(20_000)])

    def word(seed: int) -> pl.Expr:
        return pl.lit(words.sample(rows, with_replacement=True, seed=seed))

    def digits(seed: int, count: int) -> pl.Expr:
        return (pl.int_range(rows).hash(seed) % 10**count).cast(pl.String).str.zfill(count)

    return pl.select(
        id=pl.int_range(rows).cast(pl.String),
        first_name=word(1),
        last_name=word(2),
        born="19" + digits(3, 2) + "-04-1" + digits(4, 1),
        street=digits(5, 3) + " " + word(6) + " road",
        city=word(7),
        state=word(8).str.head(2),
        postcode=digits(9, 5),
        phone=digits(10, 10),
        email=word(11) + "@" + word(12) + ".example",
    )


def compare(title: str, ours: Job, bare: Job, runs: int) -> None:
    """Each side's best time, from runs taken in turn."""
    times = [[seconds(job) for job in (ours, bare)] for _ in range(runs)]
    our_best, bare_best = map(min, zip(*times, strict=True))
    print(f"| {title} | {our_best:.3f} s | {bare_best:.3f} s | {our_best / bare_best:.2f} |", flush=True)


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def time_csv(folder: Path, rows: int) -> None:
    plain, path = customers(rows), folder / "customers.csv"
    accented = plain.with_columns(pl.col("city").str.replace("e", "é"), pl.col("street").str.replace(" a", ", a"))
    for title, frame, options in [
        ("plain", plain, {}),
        ("accents, some quotes, CRLF and a mark", accented, {"line_terminator": "\r\n", "include_bom": True}),
        ("every cell quoted", plain, {"quote_style": "always"}),
    ]:
        frame.write_csv(path, **options)
        assert read_table(path).equals(frame)
        compare(f"Read {rows:,} rows of CSV: {title}", lambda: read_table(path), lambda: bare_csv(path), runs=7)


def bare_csv(path: Path) -> None:
    pl.read_csv(path, infer_schema=False)


def time_workbook(folder: Path, rows: int) -> None:
    source, copy = folder / "customers.xlsx", folder / "copy.xlsx"
    frame = customers(rows).with_columns(pl.col("id").cast(pl.Int64), pl.col("born").str.to_date())
    write_output(frame, source)

    def bare() -> None:
        sheet = CalamineWorkbook.from_path(source).get_sheet_by_index(0, load_merged_cells=False)
        with xlsxwriter.Workbook(copy, {"constant_memory": True, "strings_to_urls": False}) as book:
            target = book.add_worksheet()
            for row, cells in enumerate(sheet.to_python()):
                target.write_row(row, 0, cells)

    compare(f"Read and write {rows:,} rows of XLSX", lambda: write_output(read_table(source), copy), bare, runs=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv-rows", type=int, default=1_000_000)
    parser.add_argument("--workbook-rows", type=int, default=200_000)
    arguments = parser.parse_args()
    print("| Job | Matchwell | Bare libraries | Ratio |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.csv_rows:
            time_csv(Path(folder), arguments.csv_rows)
        if arguments.workbook_rows:
            time_workbook(Path(folder), arguments.workbook_rows)


if __name__ == "__main__":
    main()
