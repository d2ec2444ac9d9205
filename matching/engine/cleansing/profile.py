"""What a column holds: how complete it is, its commonest values and patterns, and its placeholders."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from kb.words import words
from tabular.values import as_text

SHOWN = 8
PATTERN_ROWS = 20_000
LONGEST_PATTERN = 40
CANDIDATES = 50

# As `words` writes them.
_STOCK = (
    r"unknown|unk|n a|na|none|null|nil|nan|tbd|tba|tbc|test|missing|blank|empty|undefined|unspecified|x{3,}"
    r"|(not|no) (known|available|applicable|given|provided|specified|name|email|phone|address)"
    r"|(no|none|noemail|nomail|unknown|test|na)@\S+|(1900 01 01|1970 01 01|9999 12 31|0001 01 01|01 01 1900|1 1 1900)"
)
_STOCK_DIGITS = "0{3,}|" + "|".join(f"{digit}{{5,}}" for digit in range(1, 10)) + "|0?1234567(8(90?)?)?"


class Count(NamedTuple):
    value: str
    rows: int


@dataclass(frozen=True)
class Profile:
    column: str
    rows: int
    filled: int
    distinct: int
    commonest: list[Count]
    patterns: list[Count]  # A for a letter and 0 for a digit, as in a domain rule. Estimated in a large table.
    placeholders: list[Count]


def profile(cells: pl.Series) -> Profile:
    texts = _filled(cells)
    counts = _counted(texts)
    sample = texts.sample(PATTERN_ROWS, seed=0) if len(texts) > PATTERN_ROWS else texts
    shapes = sample.str.head(LONGEST_PATTERN).str.replace_all(r"\p{L}\p{M}*", "A").str.replace_all(r"\d", "0")
    patterns = [
        Count(shape, round(rows * len(texts) / len(sample))) for shape, rows in _counted(shapes).head(SHOWN).rows()
    ]
    commonest = [Count(*row) for row in counts.head(SHOWN).rows()]
    return Profile(cells.name, len(cells), len(texts), len(counts), commonest, patterns, _placeholders(counts))


def _filled(cells: pl.Series) -> pl.Series:
    texts = as_text(cells).str.strip_chars()
    return texts.filter(texts != "")


def _counted(texts: pl.Series) -> pl.DataFrame:
    return texts.alias("value").value_counts(name="rows").sort("rows", "value", descending=[True, False])


def _placeholders(counts: pl.DataFrame) -> list[Count]:
    """Stock words for no value, and values far too common in a column where most occur once or twice."""
    common = counts.head(CANDIDATES).filter(pl.col("rows") > 1)
    plain = words(common["value"])
    is_stock = plain.str.contains(f"^({_STOCK})$") | plain.str.replace_all(" ", "").str.contains(f"^({_STOCK_DIGITS})$")
    usual = counts["rows"].slice(SHOWN)
    mostly_unique = len(usual) > 0 and usual.sum() <= 2 * len(usual) and 2 * usual.sum() > counts["rows"].sum()
    stands_out = common["rows"] >= (10 * usual[0] if mostly_unique else float("inf"))
    return [Count(*row) for row in common.filter((is_stock | stands_out) & (plain != "")).rows()]
