"""Numbers as people write them: with a decimal point or comma, thousands marks, signs and currency symbols."""

import polars as pl

from tabular.errors import InputError
from tabular.options import DecimalMark, Notation
from tabular.readings import choose_reading

_CURRENCY = r"\p{Sc}"


def parse_numbers(texts: pl.Series, notation: Notation) -> pl.Series:
    """A column's cells as Float64, null where a cell is no number."""
    if texts.dtype.is_numeric():
        return _finite(texts.cast(pl.Float64))
    texts = texts.cast(pl.String)
    if not texts.str.contains("[^0-9]").any():
        return _finite(texts.cast(pl.Float64, strict=False))

    bare = _without_decoration(texts)
    point, comma = _read(bare, ".", ","), _read(bare, ",", ".")
    readings: dict[DecimalMark, pl.Series] = {".": point, ",": comma}
    mark = choose_reading(readings, notation.decimal_mark)
    either_way = texts.filter(point != comma)
    if mark is None and len(either_way):
        raise InputError(
            f"The mark in '{either_way[0]}' could be a decimal mark or a thousands mark. "
            "Say whether the decimal mark is '.' or ',' (--decimal-mark)."
        )
    return comma.fill_null(point) if mark == "," else point.fill_null(comma)


def _without_decoration(texts: pl.Series) -> pl.Series:
    # Amounts in different currencies are not comparable, so they stay text.
    if texts.str.extract(_CURRENCY, 0).drop_nulls().n_unique() == 1:
        texts = texts.str.replace(rf"^(\s*[-+−(]?)\s*{_CURRENCY}\s*|\s*{_CURRENCY}\s*$", "${1}")
    return texts.str.strip_chars().str.replace(r"^\((.+)\)$|^(.+)-$|^[−–](.+)$", "-${1}${2}${3}")


def _read(texts: pl.Series, decimal: str, thousands: str) -> pl.Series:
    group = rf"[{thousands}'’\p{{Zs}}]"
    western = rf"[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+"
    indian = rf"[1-9][0-9]?([{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    fits = texts.str.contains(rf"^[-+]?([0-9]+|{western}|{indian})?([{decimal}][0-9]*)?([eE][-+]?[0-9]+)?$")
    plain = texts.str.replace_all(group, "").str.replace(decimal, ".", literal=True)
    return _finite(plain.cast(pl.Float64, strict=False).set(~fits, None))


def _finite(numbers: pl.Series) -> pl.Series:
    return numbers.set(~numbers.is_finite(), None)
