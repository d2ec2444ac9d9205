"""Starting Django, for the commands that need the database."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.db import DatabaseError

from tabular.errors import InputError


def start_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "matchwell.settings"
    django.setup()


@contextmanager
def database_errors_explained() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise InputError(f"Cannot use the database: {str(error).splitlines()[0]}") from None


def has_database() -> bool:
    """Whether a server has made its tables. A missing SQLite file is not opened, as that would create it."""
    from django.conf import settings
    from django.db import connection

    if not (settings.DATABASE_URL or settings.SQLITE_FILE.exists()):
        return False
    with database_errors_explained():
        return "django_migrations" in connection.introspection.table_names()
