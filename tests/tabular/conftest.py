import pytest

from tabular.options import ReadOptions
from tabular.read import read_table


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file, and gives the header and then the rows."""

    def read(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        frame = read_table(path, ReadOptions(**options))
        return [tuple(frame.columns), *frame.rows()]

    return read
