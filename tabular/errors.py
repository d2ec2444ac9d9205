"""The one error that Matchwell shows to its user."""

import re
from collections.abc import Sequence


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and is shown as it stands."""


def require_choice(what: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        *others, last = map(repr, choices)
        raise InputError(f"The {what} must be {', '.join(others)} or {last}, not {value!r}.")


def without_flags(error: InputError) -> str:
    """For a page, whose reader has no use for a command's options."""
    return re.sub(r" \(--[^)]*\)", "", str(error))
