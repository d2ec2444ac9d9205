"""Dates in their usual spellings."""

from dataclasses import dataclass

import polars as pl

from tabular.options import DateOrder, Notation
from tabular.readings import SLIP_RATE, choose_reading

# English, German, French, Spanish, Italian, Dutch and Portuguese. Any start of three letters or more that fits one
# month names it.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février fevrier febrero febbraio februari fevereiro",
    "march märz maerz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: str(month)
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # June or July.
}
_FIRST_SHORT_YEAR_OF_1900S = 30  # As in Excel.
_FIRST_SERIAL, _SERIAL_OF_1970, _LAST_SERIAL = 61, 25_569, 73_050  # From March 1900 to the end of 2099.

_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+"
_TIME = r"(t|,?\s+)[0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.,:][0-9]+)?)?\s*([ap]\.?m\.?)?\s*(z|utc|gmt)?([-+][0-9:]{2,5})?$"
_GAP = r"(?:\s*[-/.]\s*|\s+)"
_WORD_GAP = r"(?:\s+(?:de|of)\s+|[-/.,\s]*)"
_DAY = r"(?<day>[0-9]{1,2})(?:st|nd|rd|th|er)?"
_MONTH = r"(?<month>[0-9]{1,2})"
_NAMED_MONTH = r"(?<month>\p{L}{3,})"
_YEAR = r"(?<year>[0-9]{4})"
_ANY_YEAR = r"'?(?<year>[0-9]{4}|[0-9]{2})"
_CERTAIN = (
    rf"{_YEAR}{_GAP}{_MONTH}{_GAP}{_DAY}\.?",
    r"(?<year>[12][0-9]{3})(?<month>[0-9]{2})(?<day>[0-9]{2})(?:t?[0-9]{6}z?)?",
    rf"{_YEAR}\s*[年년]\s*{_MONTH}\s*[月월]\s*{_DAY}\s*[日일]",
    rf"{_DAY}{_WORD_GAP}{_NAMED_MONTH}{_WORD_GAP}{_ANY_YEAR}",
    rf"{_NAMED_MONTH}{_WORD_GAP}{_DAY}[-/.,\s]+{_ANY_YEAR}",
    rf"{_YEAR}{_WORD_GAP}{_NAMED_MONTH}{_WORD_GAP}{_DAY}",
)
_EITHER_ORDER: dict[DateOrder, str] = {
    "day-first": rf"{_DAY}{_GAP}{_MONTH}{_GAP}{_ANY_YEAR}",
    "month-first": rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_ANY_YEAR}",
}


@dataclass(frozen=True)
class ParsedDates:
    dates: pl.Series  # Null where a cell is no date.
    ambiguous: str | None = None  # An example cell, when the order of day and month had to be assumed.
    mixed: bool = False  # Beside such cells, the column holds dates that can be read only one way.


def parse_dates(texts: pl.Series, notation: Notation) -> ParsedDates:
    if isinstance(texts.dtype, pl.Date | pl.Datetime):
        return ParsedDates(texts.dt.date())
    texts = texts.cast(pl.String)
    is_iso = texts.str.contains("^[0-9]{4}-[0-9]{2}-[0-9]{2}$")
    dates = _iso_dates(texts.set(~is_iso, None))
    positions = (~is_iso).arg_true()
    if positions.is_empty():
        return ParsedDates(dates)

    others = texts.gather(positions)
    bare = others.str.to_lowercase().str.strip_chars().str.replace(_WEEKDAY, "").str.replace(_TIME, "")
    readings = {order: _read(bare, pattern) for order, pattern in _EITHER_ORDER.items()}
    order = choose_reading(readings, notation.date_order)
    day_first, month_first = readings.values()
    found = month_first.fill_null(day_first) if order == "month-first" else day_first.fill_null(month_first)
    for pattern in _CERTAIN:
        if found.has_nulls():
            found = found.fill_null(_read(bare, pattern))
    if found.has_nulls():
        found = found.fill_null(_serial_dates(bare))
    dates = dates.scatter(positions, found)

    either_way = others.filter(day_first != month_first)
    if order or either_way.is_empty():
        return ParsedDates(dates)
    # 04/04/2021 is the same either way, so it is not a second spelling.
    return ParsedDates(
        dates, either_way[0], dates.count() > (day_first.is_not_null() & month_first.is_not_null()).sum()
    )


def _read(texts: pl.Series, pattern: str) -> pl.Series:
    parts = texts.str.extract_groups(f"^{pattern}$").struct.unnest()
    year = pl.col("year").cast(pl.Int32)
    century = pl.when(year < _FIRST_SHORT_YEAR_OF_1900S).then(2000).otherwise(1900)
    year = pl.when(pl.col("year").str.len_bytes() == 2).then((year + century).cast(pl.String)).otherwise("year")
    month = pl.col("month").replace(_MONTHS) if _NAMED_MONTH in pattern else pl.col("month")
    iso = pl.concat_str(year, month.str.zfill(2), pl.col("day").str.zfill(2), separator="-")
    return _iso_dates(parts.select(iso.alias(texts.name)).to_series())


def _serial_dates(texts: pl.Series) -> pl.Series:
    """Dates that lost their format in a spreadsheet, and show as its count of days."""
    whole = texts.str.extract(r"^([1-9][0-9]{0,5})(?:[.,][0-9]+)?$").cast(pl.Int32)
    five_digits, six_digits = whole.is_between(10_000, 99_999).sum(), (whole > 99_999).sum()
    # Beside six-digit numbers, 40321 is 04-03-21. Shorter ones are years, unless serials are the rule here.
    first = _FIRST_SERIAL if five_digits * 2 > whole.count() else 10_000
    usable = whole.is_between(first, _LAST_SERIAL) & (six_digits * SLIP_RATE <= five_digits)
    return (whole.set(~usable, None) - _SERIAL_OF_1970).cast(pl.Date)


def _iso_dates(texts: pl.Series) -> pl.Series:
    # Python has no year 0, which old systems write for "no date".
    return texts.set(texts.str.starts_with("0000"), None).str.to_date("%Y-%m-%d", strict=False, cache=False)
