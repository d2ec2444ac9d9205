"""Reading settings from the environment. A value that cannot be used is refused by its variable's name."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal

from tabular.errors import InputError


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def count(name: str, default: int) -> int:
    if not (value := text(name)):
        return default
    if not value.isdecimal() or int(value) < 1:
        raise InputError(f"{name} is '{value}'; it must be a whole number from 1.")
    return int(value)


def choice(name: str, choices: Sequence[str]) -> str:
    """The first choice is the default."""
    value = text(name) or choices[0]
    if value.lower() not in choices:
        raise InputError(f"{name} is '{value}'; it must be one of {', '.join(choices)}.")
    return value.lower()


def time_zone(name: str) -> str:
    value = text(name)
    try:
        return ZoneInfo(value or tzlocal.get_localzone_name() or "UTC").key
    except ZoneInfoNotFoundError, ValueError, OSError:
        if value:
            raise InputError(f"{name} is '{value}'; it must name a time zone, such as Europe/London.") from None
        return "UTC"


def site_url(name: str) -> str:
    value = _url(name, ["http", "https"]).rstrip("/").lower()
    if value and (urlsplit(value).path or not urlsplit(value).hostname):
        raise InputError(f"{name} is '{value}'; it must be a host with no path, such as https://match.example.com.")
    return value


def service_url(name: str, schemes: Sequence[str], library: str) -> str:
    value = _url(name, schemes)
    if value and not find_spec(library):
        raise InputError(f"{name} needs the {library} library: install Matchwell with its `team` extra.")
    return value


def _url(name: str, schemes: Sequence[str]) -> str:
    # These messages leave the value out, as it may hold a password.
    value = text(name)
    try:
        parts = urlsplit(value)
        _ = parts.port
    except ValueError:
        raise InputError(f"{name} is not a valid URL. Percent-encode any / ? # [ or ] in its password.") from None
    if value and parts.scheme not in schemes:
        raise InputError(f"{name} must begin with {' or '.join(f'{scheme}://' for scheme in schemes)}")
    return value
