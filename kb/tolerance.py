"""How far apart two numbers or dates may be and still count as the same."""

import re
from typing import Literal, NamedTuple

Unit = Literal["amount", "percent", "days", "months"]

_SPELLING = re.compile(r"(\d+(?:\.\d+)?) *(%|day|week|month|year|)s?")
_UNITS: dict[str, tuple[Unit, int]] = {
    "": ("amount", 1),
    "%": ("percent", 1),
    "day": ("days", 1),
    "week": ("days", 7),
    "month": ("months", 1),
    "year": ("months", 12),
}


class Tolerance(NamedTuple):
    size: float
    unit: Unit


def parse_tolerance(text: str, *, for_dates: bool) -> Tolerance:
    """Read `5`, `10%`, `3 days`, `2 months` or `1 year`. A bare number counts days between dates."""
    if found := _SPELLING.fullmatch(text.strip().lower()):
        unit, factor = _UNITS[found[2] or ("day" if for_dates else "")]
        size = float(found[1]) * factor
        if for_dates == (unit in ("days", "months")) and (size.is_integer() or not for_dates):
            return Tolerance(size, unit)
    examples = "3 days, 2 months or 1 year" if for_dates else "5, 0.5 or 10%"
    raise ValueError(f"the tolerance '{text}' is not understood; write it like {examples}")
