"""The private folder that holds a server's database, secret key, uploads and results."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from tabular.errors import InputError

KEY_FILE = "secret-key"


def location() -> Path:
    chosen = os.environ.get("MATCHWELL_DATA_DIR") or user_data_path("matchwell", appauthor=False)
    return Path(chosen).expanduser().resolve()


def prepare() -> Path:
    """Make the folder and its key, and keep all that this process writes from the machine's other users."""
    folder = location()
    os.umask(0o077)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _make_key(folder / KEY_FILE)
    except OSError as error:
        raise InputError(f"Cannot use {folder} as the data folder: {error.strerror}.") from None
    return folder


def key() -> str:
    """The secret key, or nothing before a server has made it."""
    path = location() / KEY_FILE
    return path.read_text() if path.exists() else ""


def _make_key(path: Path) -> None:
    # Under a lock, so processes that start together all read the same, whole key.
    with FileLock(path.with_suffix(".lock")):
        if not key():
            path.write_text(secrets.token_urlsafe(50))
