import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, date, datetime, time
from decimal import Decimal

import polars as pl
import pytest
import sqlalchemy as sa
from polars.testing import assert_frame_equal
from sqlalchemy.dialects import mssql

from tabular.database_writer import define_table
from tabular.errors import InputError
from tabular.locations import describe
from tabular.options import ReadOptions, WriteOptions
from tabular.output import check_output, check_results, write_output, write_results
from tabular.read import read_table
from tabular.readers import database

SHOPS = pl.DataFrame(
    {
        "Code": ["00710", "", None],
        'name "%s" :x (100%)': ["北风书店 👍", "=6*7'; DROP TABLE t; --", "a\tb\r\n\\N"],
        "count": [2**63 - 1, -1, None],
        "share": [0.1 + 0.2, 1.0, None],
        "open": [True, False, None],
        "founded": [date(1887, 4, 3), date(2021, 12, 31), None],
        "seen": [datetime(2021, 4, 3, 9, 30, 0, 123456), datetime(2021, 4, 3), None],
        "opens": [time(9, 30), time(0, 0, 1, 5), None],
        "logo": [b"\0\xff", b"", None],
        "unset": pl.Series([None] * 3, dtype=pl.Int64),
    }
)


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    return f"sqlite:///{tmp_path}/data.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


def run(url, *statements):
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)


def table(url, name):
    return read_table(url, ReadOptions(table=name))


@pytest.mark.parametrize("rows", [3, 0])
def test_types_and_nulls_survive(url, rows):
    write_output(SHOPS.head(rows), url, WriteOptions(table="Our shops"))
    assert_frame_equal(table(url, "our_shops"), SHOPS.head(rows), check_exact=True)


def test_what_a_column_type_would_round_is_written_exactly(url):
    frame = pl.DataFrame(
        {
            "price": [Decimal("12345678901234567890.10")],
            "huge": pl.Series([2**64 - 1], dtype=pl.UInt64),
            "instant": pl.Series([1], dtype=pl.Datetime("ns")),
            "zoned": [datetime(2021, 4, 3, 9, tzinfo=UTC)],
            "tags": [["a", "é"]],
        }
    )
    write_output(frame, url, WriteOptions(table="t"))
    price, huge, instant, zoned, tags = table(url, "t").row(0)
    assert (str(price), huge, tags) == ("12345678901234567890.10", str(2**64 - 1), '["a", "é"]')
    assert instant == "1970-01-01T00:00:00.000000001"
    assert zoned in (frame["zoned"][0], "2021-04-03T09:00:00+00:00")


def test_views_queries_and_key_order(url):
    run(
        url,
        "CREATE TABLE shops (code varchar(9) PRIMARY KEY, name text)",
        "INSERT INTO shops VALUES ('b', 'Oak'), ('a', 'Elm')",
        "CREATE VIEW elms AS SELECT name FROM shops WHERE code = 'a'",
    )
    assert table(url, "shops").rows() == [("a", "Elm"), ("b", "Oak")]
    assert table(url, "elms").rows() == [("Elm",)]
    found = read_table(url, ReadOptions(query="SELECT name, name, ':x' AS t FROM shops WHERE name LIKE 'E%';"))
    assert found.to_dicts() == [{"name": "Elm", "name_2": "Elm", "t": ":x"}]
    for options, message in [
        (ReadOptions(), "Give a table .* has 'elms', 'shops'"),
        (ReadOptions(table="shops; DROP TABLE shops"), "no table or view"),
        (ReadOptions(query="SELECT nothing FROM shops"), "Could not read.*nothing"),
        (ReadOptions(query="DELETE FROM shops RETURNING code"), "Could not read"),
        (ReadOptions(query="DROP VIEW elms"), "Could not read"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(url, options)
    assert table(url, "elms").height == 1
    with pytest.raises(InputError, match="is a view"):
        write_output(SHOPS, url, WriteOptions(table="elms", if_exists="replace"))


def test_an_existing_table_needs_append_or_replace(url):
    one = pl.DataFrame({"a": ["x"], "b": [1]})
    write_output(one, url, WriteOptions(table="t"))
    with pytest.raises(InputError, match="--append or --replace"):
        check_output(url, WriteOptions(table="t"))
    with pytest.raises(InputError, match="--append or --replace"):
        write_output(one, url, WriteOptions(table="t"))
    write_output(pl.DataFrame({"B": [2], "a": ["y"]}), url, WriteOptions(table="t", if_exists="append"))
    assert table(url, "t").rows() == [("x", 1), ("y", 2)]
    with pytest.raises(InputError, match="has no column 'c'"):
        write_output(pl.DataFrame({"c": [2]}), url, WriteOptions(table="t", if_exists="append"))
    write_output(pl.DataFrame({"c": [2]}), url, WriteOptions(table="t", if_exists="replace"))
    assert table(url, "t").to_dicts() == [{"c": 2}]


@pytest.mark.parametrize("if_exists", ["append", "replace"])
def test_several_tables_are_written_all_or_none(url, if_exists):
    first = {"matched": pl.DataFrame({"a": [1]}), "unmatched": pl.DataFrame({"a": [2]})}
    write_results(first, url, writing=WriteOptions(table="run"), summary={})
    # PostgreSQL holds no NUL, and SQLite no two names that differ only in case.
    broken = {"matched": pl.DataFrame({"a": [3]}), "other": pl.DataFrame({"a": ["\0"], "A": ["x"]})}
    with pytest.raises(InputError, match="Could not write"):
        write_results(broken, url, writing=WriteOptions(table="run", if_exists=if_exists), summary={})
    assert table(url, "run_matched").rows() == [(1,)]
    with pytest.raises(InputError, match=r"has 'run_matched', 'run_unmatched'\."):
        table(url, "run_other")


@pytest.mark.parametrize("reading", [ReadOptions(table="Matched"), ReadOptions(query='SELECT * FROM "matched" m')])
def test_an_output_that_is_an_input_is_refused(url, reading):
    with pytest.raises(InputError, match="also an input"):
        check_results(url, ["matched"], writing=WriteOptions(if_exists="replace"), inputs=[(url, reading)])
    check_results(url, ["unmatched"], inputs=[(url, reading)])


def test_postgresql_schemas_and_its_own_types(postgres_url):
    key = uuid.uuid4()
    run(
        postgres_url,
        "CREATE SCHEMA sales",
        "CREATE TABLE sales.t (id uuid, doc jsonb, price numeric(6, 2), odd numeric)",
        f"""INSERT INTO sales.t VALUES ('{key}', '{{"a": 1}}', 1.5, 'NaN')""",
    )
    frame = table(postgres_url, "sales.t")
    assert frame.rows() == [(str(key), '{"a": 1}', Decimal("1.50"), "NaN")]
    write_output(frame, postgres_url, WriteOptions(table="[sales].[copy]"))
    assert_frame_equal(table(postgres_url, "sales.copy"), frame)
    with pytest.raises(InputError, match="longer than this database allows"):
        write_output(pl.DataFrame({"é" * 32: [1]}), postgres_url, WriteOptions(table="long"))


def test_a_column_of_mixed_types_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_BATCH_ROWS", 2)
    with closing(sqlite3.connect(tmp_path / "data.db")) as connection, connection:
        connection.execute("CREATE TABLE t (code, day DATE, late)")
        rows = [(2**62 + 1, "2021-04-03", None), (2.5, "soon", None), ("K41", None, 7)]
        connection.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    expected = [(str(2**62 + 1), "2021-04-03", None), ("2.5", "soon", None), ("K41", None, 7)]
    assert table(f"sqlite:///{tmp_path}/data.db", "t").rows() == expected


def test_a_failure_leaves_no_sqlite_file(tmp_path):
    url = f"sqlite:///{tmp_path}/data.db"
    with pytest.raises(InputError, match="no database file"):
        table(url, "t")
    check_output(url, WriteOptions(table="t"))
    with pytest.raises(InputError, match="duplicate column"):
        write_output(pl.DataFrame({"a": [1], "A": [2]}), url, WriteOptions(table="t"))
    assert not list(tmp_path.iterdir())


def test_a_wrong_password_is_not_shown(postgres_url):
    wrong = sa.make_url(postgres_url).set(password="hunter2").render_as_string(hide_password=False)
    with pytest.raises(InputError, match="authentication failed") as refusal:
        table(wrong, "t")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "rest", ["u:hunter2@h/d", "u:a@hunter2@h/d", "u:hunter2?x@h/d", "h/d?pwd=a@hunter2", "/?c=hunter2"]
)
def test_a_url_is_described_without_its_password(rest):
    assert "hunter2" not in describe(f"mssql://{rest}")


@pytest.mark.parametrize(
    ("target", "name", "message"),
    [
        ("nosuchdb://x/y", "t", "not a database URL"),
        ("sqlite://", "t", "needs a file"),
        ("sqlite:///x", None, "--out-table"),
    ],
)
def test_an_unusable_target_is_named(target, name, message):
    with pytest.raises(InputError, match=message):
        check_output(target, WriteOptions(table=name))


def test_sql_server_gets_unicode_and_exact_types():
    frame = SHOPS.head(1).with_columns(
        pl.lit("é" * 4001).alias("long]"), price=Decimal("1.50"), zoned=datetime(2021, 4, 3, tzinfo=UTC)
    )
    definition, _ = define_table("dbo.Matched rows", frame, dialect := mssql.pyodbc.dialect())
    assert " ".join(str(sa.schema.CreateTable(definition).compile(dialect=dialect)).split()) == (
        'CREATE TABLE dbo.[Matched rows] ( [Code] NVARCHAR(4000) NULL, [name "%s" :x (100%)] NVARCHAR(4000) NULL, '
        "[count] BIGINT NULL, [share] DOUBLE PRECISION NULL, [open] BIT NULL, [founded] DATE NULL, "
        "[seen] DATETIME2 NULL, [opens] TIME NULL, [logo] VARBINARY(max) NULL, [unset] BIGINT NULL, "
        "[long]]] NVARCHAR(max) NULL, [price] NUMERIC(38, 2) NULL, [zoned] DATETIMEOFFSET NULL )"
    )
    assert str(definition.insert().compile(dialect=dialect)).count("[") == frame.width + 1
