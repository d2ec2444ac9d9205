"""Turning a text file's bytes into UTF-8."""

import codecs

from tabular.errors import InputError

# An unlimited detector misreads small Western files, so any other encoding is the user's explicit choice.
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_WINDOW_BYTES = 64 * 1024
_ADVICE = "Give its encoding (--encoding), or save it as UTF-8."


def to_utf8(data: bytes, encoding: str | None, errors: str = "strict") -> tuple[bytes, str]:
    """The text without a byte-order mark, and its encoding. UTF-8 is passed on unchecked: parsing it checks it."""
    encoding = _known(encoding) if encoding else _detect(data)
    if encoding in ("utf-8", "utf-8-sig"):
        return data.removeprefix(codecs.BOM_UTF8), "utf-8"
    return decode(data, encoding, errors).removeprefix("\ufeff").encode(errors="replace"), encoding


def decode(data: bytes, encoding: str = "utf-8", errors: str = "strict") -> str:
    try:
        return data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(f"Line {line:,} is not valid {encoding.upper()} text. {_ADVICE}") from None


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"'{encoding}' is not an encoding. Examples are utf-8, cp1252 and shift_jis.") from None
    return codecs.lookup(encoding).name


def _detect(data: bytes) -> str:
    # Only where a file stops being plain ASCII is there anything to detect.
    windows = (data[start : start + _WINDOW_BYTES] for start in range(0, len(data), _WINDOW_BYTES))
    start = next((place for place, window in enumerate(windows) if not window.isascii()), None)
    if start is None and b"\0" not in data[:2]:
        return "utf-8"
    import chardet

    start = 0 if b"\0" in data[:2] else (start or 0) * _WINDOW_BYTES
    window = data[start : start + 2 * _WINDOW_BYTES + 1]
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
