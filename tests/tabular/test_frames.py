import subprocess
import sys
from datetime import date
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

from tabular.errors import InputError
from tabular.read import read_table
from tabular.readers.typed import typed_series

SHOPS = pl.DataFrame({"code": ["007", "", None], "count": [1, 2, None], "day": [date(2021, 4, 3), None, None]})


@pytest.mark.parametrize(
    "source", [SHOPS, SHOPS.lazy(), SHOPS.to_arrow(), SHOPS.to_pandas(use_pyarrow_extension_array=True)], ids=type
)
def test_a_frame_keeps_its_types_nulls_and_empty_rows(source):
    assert_frame_equal(read_table(source), SHOPS)


def test_parquet_does_too_whatever_its_name(tmp_path):
    SHOPS.write_parquet(tmp_path / "shops.csv")
    assert_frame_equal(read_table(tmp_path / "shops.csv"), SHOPS)


def test_untidy_pandas_and_arrow_tables():
    frame = pd.DataFrame(
        [[41, "a", 1.5], ["K41", None, None]], columns=["x", "x", 3], index=pd.Index([7, 8], name="id")
    )
    assert read_table(frame).to_dict(as_series=False) == {
        "id": [7, 8],
        "x": ["41", "K41"],
        "x_2": ["a", None],
        "3": [1.5, None],
    }
    assert read_table(pa.table([[1], [2]], names=["a", "a"])).to_dicts() == [{"a": 1, "a_2": 2}]


@pytest.mark.parametrize("values", [[2**70, 1], [Decimal("0." + "1" * 30), Decimal("1" * 20)], [2**62 + 1, 0.5]])
def test_what_no_type_holds_exactly_becomes_text(values):
    assert typed_series(values).to_list() == [str(value) for value in values]


def test_column_names_are_never_patterns(read):
    assert read('*,^a.*$,a\n1,"",3\n,,') == [("*_", "^a.*$_", "a"), ("1", None, "3")]


def test_something_else_is_refused():
    with pytest.raises(InputError, match="not list"):
        read_table([1, 2])


def test_a_plain_file_loads_no_library_that_it_does_not_need(tmp_path):
    (tmp_path / "in.csv").write_text('a,b\n1,"x;y"\n')
    script = (
        "import sys; from tabular import output, read; "
        "output.write_output(read.read_table('in.csv'), 'out.csv'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    heavy = {"chardet", "clevercsv", "django", "pandas", "pyarrow", "python_calamine", "sqlalchemy", "xlsxwriter"}
    assert not heavy.intersection(loaded.stdout.split())


def test_extension_types_and_objects_become_plain_columns(tmp_path):
    notes = pa.table({"note": pa.array(['{"a": 1}', None], pa.json_())})
    pq.write_table(notes, tmp_path / "notes.parquet")
    for source in (notes, tmp_path / "notes.parquet"):
        assert read_table(source).equals(pl.DataFrame({"note": ['{"a": 1}', None]}))
    odd = pd.DataFrame({"month": pd.period_range("2020-03", periods=1, freq="M"), "wave": [1j]})
    assert read_table(odd).row(0) == ("2020-03", "1j")
    assert read_table(pl.DataFrame({"path": pl.Series([tmp_path], dtype=pl.Object)})).item() == str(tmp_path)
