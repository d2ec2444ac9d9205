"""Connecting to a user's database through a SQLAlchemy URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from tabular.errors import InputError
from tabular.locations import describe

_EXTRAS: dict[str | None, str] = {"psycopg": "postgresql", "pyodbc": "sqlserver"}
_EXAMPLES = "sqlite:///data.db or postgresql://user:password@host/database"


def parse_url(url: str) -> sa.URL:
    try:
        parsed = sa.make_url("postgresql" + url.removeprefix("postgres") if url.startswith("postgres://") else url)
        parsed.get_dialect()
    except sa.exc.ArgumentError, ValueError:
        raise InputError(f"'{describe(url)}' is not a database URL, such as {_EXAMPLES}.") from None
    if "@" in (parsed.host or ""):  # The driver's error would show the rest of the password as the host's name.
        raise InputError("In a database URL, write an '@' in the password as %40.")
    if parsed.get_backend_name() == "sqlite" and parsed.database in (None, "", ":memory:"):
        raise InputError("A SQLite URL needs a file, as in sqlite:///data.db.")
    return parsed


def sqlite_file(url: sa.URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" and "uri" not in url.query else None


@contextmanager
def connect(url: str, action: str) -> Iterator[sa.Connection]:
    """A connection in a transaction, which is rolled back unless the caller commits it."""
    engine = _engine(parse_url(url))
    try:
        with engine.connect() as connection:
            if engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN")  # Its driver would leave CREATE and DROP outside the transaction.
            yield connection
    except (sa.exc.SQLAlchemyError, engine.dialect.loaded_dbapi.Error) as error:
        # The driver's own words: SQLAlchemy's add the statement and its cells.
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"Could not {action} {describe(url)}: {cause}.") from None
    finally:
        engine.dispose()


def split_name(name: str) -> tuple[str | None, str]:
    """The schema, if any, and the table of `sales.Customers` or `[sales].[Customers]`."""
    schema, _, table = name.rpartition(".")
    return schema.strip('[]"') or None, table.strip('[]"')


def _engine(url: sa.URL) -> sa.Engine:
    options = (
        {"fast_executemany": True} if (url.get_backend_name(), url.get_driver_name()) == ("mssql", "pyodbc") else {}
    )
    try:
        return sa.create_engine(url, poolclass=sa.NullPool, **options)
    except ImportError as error:
        extra = _EXTRAS.get(error.name) if isinstance(error, ModuleNotFoundError) else None
        advice = f" Install it with: pip install 'matchwell[{extra}]'" if extra else ""
        raise InputError(f"The driver for this database cannot be loaded: {error}.{advice}") from None
    except sa.exc.ArgumentError, ValueError:
        raise InputError(f"'{describe(str(url))}' is not a database URL, such as {_EXAMPLES}.") from None
