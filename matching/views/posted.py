"""Reading what a page sends."""

from django.core.exceptions import BadRequest


def number(text: str) -> int:
    """One that the page itself wrote, such as a row or an id."""
    if not (text.isdecimal() and len(text) < 19):
        raise BadRequest
    return int(text)
