"""Writing tables to a database, all or none."""

from collections.abc import Iterable, Mapping

import polars as pl

from tabular.errors import InputError
from tabular.options import IfExists


def check_database(names: Iterable[str], url: str, if_exists: IfExists, inputs: Iterable[object] = ()) -> None:
    raise InputError("Matchwell cannot write to a database yet.")


def write_database(tables: Mapping[str, pl.DataFrame], url: str, if_exists: IfExists) -> None:
    check_database(tables, url, if_exists)
