"""Saved connections: their secrets, and who may use them."""

import base64
from pathlib import Path
from typing import Literal

import sqlalchemy as sa
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from access import viewer
from access.roles import Role
from matching.models import Connection
from tabular.databases import connect, parse_url, sqlite_file
from tabular.errors import InputError
from tabular.locations import describe, is_database_url

Use = Literal["read", "write"]


def set_url(connection: Connection, url: str, password: str = "") -> None:
    """A password that is given apart needs no percent-encoding."""
    if not is_database_url(url):  # What was typed is not repeated: it may be a connection string, password and all.
        raise InputError("That is not a database URL, such as postgresql://user@host/database.")
    parsed = parse_url(url)
    _refuse_our_own(parsed)
    whole = (parsed.set(password=password) if password else parsed).render_as_string(hide_password=False)
    connection.address, connection.encrypted_url = describe(whole), _cipher().encrypt(whole.encode()).decode()


def granted(use: Use) -> QuerySet[Connection]:
    who = viewer.current()
    if who.has(Role.ADMINISTRATOR):
        return Connection.objects.all()
    return Connection.objects.filter(**{"readers" if use == "read" else "writers": who.user_id or 0})


def require_grant(connection: Connection, use: Use) -> None:
    if not granted(use).filter(pk=connection.pk).exists():
        action = "read from" if use == "read" else "write to"
        raise PermissionDenied(f"You may not {action} the connection “{connection}”. An administrator can grant that.")


def url_for(connection: Connection | None, use: Use) -> str:
    if connection is None:
        raise InputError(f"The connection that this project should {use} has been deleted. Choose another.")
    require_grant(connection, use)
    try:
        return _cipher().decrypt(connection.encrypted_url).decode()
    except InvalidToken:
        raise InputError(
            f"The connection “{connection}” was saved under another secret key. Its URL must be given again."
        ) from None


def try_out(connection: Connection) -> None:
    url = url_for(connection, "read")
    if (file := sqlite_file(parse_url(url))) and not file.is_file():
        raise InputError(f"There is no database file '{file}' yet.")
    with connect(url, "connect to") as opened:
        sa.inspect(opened).get_table_names()


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("connections", "", algorithm="sha256").digest()))


def _refuse_our_own(url: sa.URL) -> None:
    """A grant on it would let anyone past the lists of members."""
    if url.get_backend_name() == "sqlite":
        file = sqlite_file(url)
        if not (file and file.is_absolute()):
            raise InputError("Give the SQLite file's full path, as in sqlite:////srv/sales.db, and no parameters.")
        is_ours = file.resolve().is_relative_to(Path(settings.DATA_DIR).resolve())
    else:
        is_ours = bool(settings.DATABASE_URL) and _place(parse_url(settings.DATABASE_URL)) == _place(url)
    if is_ours:
        raise InputError("That is where Matchwell keeps its own data. Choose another database.")


def _place(url: sa.URL) -> tuple[object, ...]:
    return url.host, url.port or 5432, url.database
