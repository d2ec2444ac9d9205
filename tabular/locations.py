"""Telling a database URL from a path, without loading a database library."""

import os
import re
from typing import TypeGuard


def is_database_url(location: object) -> TypeGuard[str]:
    return isinstance(location, str) and re.match(r"[A-Za-z][\w+]+://", location) is not None


def describe(location: object) -> str:
    """A source or target as it may be shown or stored: a URL loses its user, password and parameters."""
    if not is_database_url(location):
        return os.fspath(location) if isinstance(location, str | os.PathLike) else "the table"
    scheme, rest = location.split("://", 1)
    if rest.startswith("/"):
        return f"{scheme}://{rest.partition('?')[0]}"
    # An unescaped password may hold '@' or '?', and a parameter may hold a password. With both, show neither side.
    address, _, parameters = rest.partition("?")
    return f"{scheme}://{'…' if '@' in parameters else address.rpartition('@')[2]}"
