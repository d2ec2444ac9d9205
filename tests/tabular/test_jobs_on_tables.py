"""However a table was saved, every job gives the same result."""

import gzip

import polars as pl
import pytest
from typer.testing import CliRunner

import matchwell
from matchwell.cli import app
from tabular.errors import InputError
from tabular.options import Notation, ReadOptions, WriteOptions
from tabular.output import write_output
from tabular.read import read_table

KB = """
format: 1
name: Shops
domains:
  - name: name
  - {name: founded, type: date}
  - {name: sales, type: decimal}
rules:
  - name: Shop
    elements:
      - {domain: name, match: similar, weight: 60}
      - {domain: founded, match: similar, weight: 20, tolerance: 3 days}
      - {domain: sales, match: similar, weight: 20, tolerance: 1%}
"""
SHOPS = pl.DataFrame(
    {
        "code": ["007", "008", "009", "010"],
        "name": ["Crème Bakery", "Quay Motors", "Creme Bakry", "Quay Motors"],
        "founded": ["2021-04-03", "1999-12-25", "2021-04-04", "2005-01-30"],
        "sales": ["1234.5", "80", "1235", "9000"],
    }
)
TYPED = SHOPS.with_columns(pl.col("founded").str.to_date(), pl.col("sales").cast(pl.Float64))
GERMAN = """Läden;;;
;;;
Code;Name ;Founded;Sales
007;Crème Bakery;03.04.2021;1.234,5
008;Quay Motors;25.12.1999;80

009;Creme Bakry;04.04.2021;1.235
010;Quay Motors;30.01.2005;9.000
"""


@pytest.fixture
def kb(tmp_path):
    (tmp_path / "kb.yaml").write_text(KB)
    return tmp_path / "kb.yaml"


def results(source, kb, reading=ReadOptions()):
    return (
        matchwell.match(source, kb, reading=reading).matched.select("RecordId", "ClusterId", "MatchingScore").rows(),
        matchwell.lookup(source, SHOPS, on=["name"], top=2, reading=reading).rows["_Similarity"].to_list(),
        matchwell.group(source, on=["name"], reading=reading).rows.select("_key_out", "_score").rows(),
    )


def saved_in_each_way(folder):
    fixed = "".join(f"{a:5}{b:14}{c:11}{d}\n" for a, b, c, d in [SHOPS.columns, *SHOPS.rows()])
    for content, reading in [
        (GERMAN.encode("cp1252"), ReadOptions()),
        (gzip.compress(SHOPS.write_csv(separator="\t", line_terminator="\r\n").encode("utf-16")), ReadOptions()),
        (fixed.encode(), ReadOptions(widths=(5, 14, 11))),
    ]:
        (folder / "shops.txt").write_bytes(content)
        yield folder / "shops.txt", reading
    for target, table in [(folder / "t.xlsx", None), (folder / "t.parquet", None), (f"sqlite:///{folder}/t.db", "t")]:
        write_output(TYPED, target, WriteOptions(table=table))
        yield target, ReadOptions(table=table)
    yield TYPED.to_pandas(), ReadOptions()
    yield TYPED.to_arrow(), ReadOptions()


def test_every_way_of_saving_gives_the_same_results(tmp_path, kb):
    expected = results(SHOPS, kb)
    assert sorted(record for record, _, _ in expected[0]) == [1000000, 1000002]
    for source, reading in saved_in_each_way(tmp_path):
        assert results(source, kb, reading) == expected, source


def test_a_date_order_that_would_change_the_result_is_asked_for(kb):
    shops = SHOPS.with_columns(founded=pl.Series(["03/04/2021", None, "04/04/2021", None]), sales=None)
    with pytest.raises(InputError, match="day-first or month-first"):
        matchwell.match(shops, kb)
    day_first, month_first = (
        matchwell.match(shops, kb, notation=Notation(order)).matched.filter(pl.col("code") == "009").height
        for order in ("day-first", "month-first")
    )
    assert (day_first, month_first) == (1, 0)


def test_the_command_reads_and_writes_a_database(postgres_url, kb):
    def run(*options):
        arguments = ["match", postgres_url, "--kb", str(kb), "--out", postgres_url, *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).output

    write_output(TYPED, postgres_url, WriteOptions(table="shops"))
    password = postgres_url.split(":")[2].partition("@")[0]
    assert password not in run("--table", "shops", "--out-table", "run")
    assert read_table(postgres_url, ReadOptions(table="run_unmatched")).equals(TYPED[[1, 3]])
    with pytest.raises(InputError, match="already exists"):
        run("--table", "shops", "--out-table", "run")
    with pytest.raises(InputError, match="also an input"):
        run("--query", "SELECT * FROM run_survivors", "--out-table", "run", "--replace")
    run("--table", "shops", "--out-table", "run", "--append")
    assert read_table(postgres_url, ReadOptions(table="run_matched")).height == 4


def test_an_error_in_a_second_table_names_that_tables_options(tmp_path):
    (tmp_path / "ragged.csv").write_text("name,city\nElm,Leeds\nOak,York\nAsh,Hull,UK\n")
    with pytest.raises(matchwell.InputError, match="--reference-separator, --reference-header-row"):
        matchwell.lookup(pl.DataFrame({"name": ["Elm"]}), tmp_path / "ragged.csv", on="name")


@pytest.mark.parametrize("notation", [Notation(), Notation(decimal_mark=",")])
@pytest.mark.parametrize("dtype", [pl.Float64, pl.Decimal(9, 3)])
def test_a_typed_number_has_no_decimal_mark_to_ask_about(notation, dtype):
    rows = pl.DataFrame({"mass": pl.Series(["1.234", "1.235", "2.125"]).cast(dtype)})
    light = {"name": "Light", "conditions": [{"test": "less-than", "value": "2"}]}
    close = {"name": "Close", "elements": [{"domain": "mass", "weight": 100, "tolerance": "0.5"}]}
    kb = {"name": "Parts", "domains": [{"name": "mass", "type": "decimal", "rules": [light]}], "rules": [close]}
    assert matchwell.match(rows, kb, notation=notation).summary["matched"] == 2
    assert matchwell.cleanse(rows, kb, notation=notation).rows["mass_Status"].to_list() == ["New", "New", "Invalid"]
