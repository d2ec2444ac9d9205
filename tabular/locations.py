"""Telling a database URL from a path, without loading a database library."""

import re
from typing import TypeGuard


def is_database_url(location: object) -> TypeGuard[str]:
    return isinstance(location, str) and re.match(r"[A-Za-z][\w+]+://", location) is not None
