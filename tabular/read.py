"""The one reader."""

import os
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from tabular.columns import name_columns
from tabular.errors import InputError
from tabular.options import ReadOptions

Source: TypeAlias = str | os.PathLike[str] | pl.DataFrame | Any


def read_table(source: Source, options: ReadOptions = ReadOptions()) -> pl.DataFrame:
    if not isinstance(source, str | os.PathLike):
        frame = pl.DataFrame(source)
    elif not (path := Path(source)).is_file():
        raise InputError(f"There is no file '{path}'.")
    elif path.suffix == ".parquet":
        frame = pl.read_parquet(path)
    elif path.suffix == ".xlsx":
        from python_calamine import CalamineWorkbook

        header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
        cells = [[str(cell) or None for cell in row] for row in rows]
        frame = pl.DataFrame(cells, dict.fromkeys(name_columns(map(str, header)), pl.String), orient="row")
    else:
        frame = pl.read_csv(path, infer_schema=False)
    return frame.rename(dict(zip(frame.columns, name_columns(frame.columns), strict=True)))
