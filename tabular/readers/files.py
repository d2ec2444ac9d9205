"""Opening a file, and telling its kind by its content: names such as `export.xls` often lie."""

import gzip
import io
import os
import stat
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from tabular import limits
from tabular.errors import InputError
from tabular.layout import Kind

BLOCK_BYTES = 1024**2
_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1\x15"


@contextmanager
def open_file(path: Path, text_bytes: int | None = None) -> Iterator[tuple[IO[bytes], Kind]]:
    """The file's unpacked content, ready to be read from its start. Packed text may be cut to `text_bytes`."""
    try:
        with ExitStack() as stack:
            file: IO[bytes]
            file = opened = stack.enter_context(path.open("rb"))
            status = os.fstat(file.fileno())
            limits.check_file_size(status.st_size)
            if not stat.S_ISREG(status.st_mode):  # A pipe can be read only once.
                file = _copy(opened, stack.enter_context(tempfile.TemporaryFile()), limits.FILE_BYTES)
            if peek(file, 2) == _GZIP:
                size, packed = size_of(file), gzip.GzipFile(fileobj=file, mode="rb")
                start = io.BytesIO(packed.read(text_bytes or 0))
                if text_bytes and _kind(start) == "text":
                    file = start
                else:
                    packed.seek(0)
                    file = _copy(packed, stack.enter_context(tempfile.TemporaryFile()), size)
            yield file, _kind(file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("The file is damaged or incomplete, and cannot be unpacked.") from error
    except FileNotFoundError:
        raise InputError("There is no such file.") from None
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror or error}.") from error


def peek(file: IO[bytes], count: int) -> bytes:
    file.seek(0)
    start = file.read(count)
    file.seek(0)
    return start


def size_of(file: IO[bytes]) -> int:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size


def _copy(source: io.BufferedIOBase, target: IO[bytes], packed_size: int) -> IO[bytes]:
    # To disk, so that refusing a file that unpacks too far costs no memory.
    while block := source.read(BLOCK_BYTES):
        limits.check_unpacked_size(target.tell() + len(block), packed_size)
        target.write(block)
    return target


def _kind(file: IO[bytes]) -> Kind:
    start = peek(file, 16)
    if start.startswith(_WORKBOOKS):
        return "workbook"
    if start == b"SQLite format 3\0":
        raise InputError("This is a SQLite database. Give it as a URL, such as sqlite:///data.db, with --table.")
    return "parquet" if start.startswith(_PARQUET) else "text"
