"""Turning a text file into UTF-8."""

import codecs
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from tabular.errors import InputError
from tabular.readers.files import BLOCK_BYTES, peek

# An unlimited detector misreads small Western files, so any other encoding is the user's explicit choice.
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_WINDOW_BYTES = 64 * 1024
_ADVICE = "Give its encoding (--encoding), or save it as UTF-8."


class WrongEncoding(InputError):  # noqa: N818
    pass


def starts_as_ascii(file: IO[bytes]) -> bool:
    start = peek(file, _WINDOW_BYTES)
    return start.isascii() and b"\0" not in start[:2]


def find_encoding(file: IO[bytes], given: str | None) -> str:
    encoding = _known(given) if given else _detect(file)
    return "utf-8" if encoding == "utf-8-sig" else encoding


@contextmanager
def as_utf8(file: IO[bytes], encoding: str) -> Iterator[IO[bytes]]:
    """The file or a converted copy. UTF-8 is passed on unchecked, because parsing it checks it."""
    if encoding == "utf-8":
        try:
            yield file
        except UnicodeDecodeError:
            for _ in _decoded(file, encoding):  # Only to find the line.
                pass
            raise
        return
    with tempfile.TemporaryFile() as copy:
        copy.writelines(text.encode(errors="replace") for text in _decoded(file, encoding))
        copy.seek(0)
        yield copy


def _decoded(file: IO[bytes], encoding: str) -> Iterator[str]:
    file.seek(0)
    decoder, line, block = codecs.getincrementaldecoder(encoding)(), 1, b"start"
    try:
        while block:
            block = file.read(BLOCK_BYTES)
            yield (text := decoder.decode(block, final=not block))
            line += text.count("\n")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(encoding, "replace").count("\n")
        raise WrongEncoding(f"Line {line:,} is not valid {encoding.upper()} text. {_ADVICE}") from None


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError, ValueError:
        raise InputError(f"'{encoding}' is not an encoding. Examples are utf-8, cp1252 and shift_jis.") from None
    return codecs.lookup(encoding).name


def _detect(file: IO[bytes]) -> str:
    # Only where a file stops being plain ASCII is there anything to detect. UTF-16 does so at once.
    may_be_utf16 = b"\0" in peek(file, 2)
    while (window := file.read(_WINDOW_BYTES)).isascii() and not may_be_utf16:
        if not window:
            return "utf-8"
    import chardet

    window += file.read(_WINDOW_BYTES + 1)  # The extra byte tells chardet that a last character may be cut.
    found = chardet.detect(
        window, max_bytes=2 * _WINDOW_BYTES, include_encodings=_DETECTED, compat_names=False, no_match_encoding=None
    )["encoding"]
    if found is None:
        raise InputError(f"This is not a table, or not text in UTF-8, UTF-16 or Windows-1252. {_ADVICE}")
    if found == "cp1252" and _is_mostly_utf8(window):
        return "utf-8"  # So that the stray line is reported, instead of every other accent being garbled.
    return found


def _is_mostly_utf8(window: bytes) -> bool:
    text = window.decode(errors="replace")
    broken = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - broken >= broken
