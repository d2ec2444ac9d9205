"""Turn a column's cells into the values that are compared. Every job applies a domain's knowledge here."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kb.document import Domain
from kb.words import Spelling, words
from tabular.distinct import distinct
from tabular.kernels import Floats, Ints
from tabular.options import Notation
from tabular.values import as_text, parse_dates, parse_numbers

MISSING = -1


@dataclass(frozen=True)
class Column:
    """A standardised column: each row's code, or MISSING, and what each code stands for."""

    codes: Ints
    texts: pl.Series
    numbers: Floats | None = None  # For numbers, and dates as days; NaN where the text did not parse.
    assumed_date: str | None = None  # A cell whose order of day and month had to be assumed.
    mixed_dates: bool = False  # Other cells have a certain order, so the assumption decides what is equal.

    def values(self) -> pl.Series:
        """Each row's text, null where it is missing."""
        return self.texts.gather(pl.Series(self.codes).replace(MISSING, None))

    def unparsed(self) -> int:
        return 0 if self.numbers is None else int(np.isnan(self.numbers[self.codes[self.codes != MISSING]]).sum())


@dataclass(frozen=True)
class Knowledge:
    """A domain's lists, spelt as the values they are applied to."""

    missing: list[str]
    terms: dict[str, str]
    leaders: dict[str, str]


def standardise(
    cells: pl.Series, domain: Domain, notation: Notation = Notation(), spelling: Spelling = Spelling()
) -> Column:
    codes, spellings = distinct(cells)
    spellings = as_text(spellings)
    plain = words(spellings, spelling)
    texts = _apply(knowledge_of(domain, spelling), plain)
    if domain.type == "text":
        return _merge_equal(codes, texts)
    # Rewritten cells are parsed as rewritten, and missing ones not at all: a placeholder is no evidence of a notation.
    return _parse(codes, spellings.zip_with(texts == plain, texts), texts, domain, notation)


def from_values(texts: pl.Series, numbers: pl.Series | None = None) -> Column:
    """The column whose rows hold these texts, already standardised."""
    return _merge_equal(np.arange(len(texts), dtype=np.int32), texts.fill_null(""), numbers)


def knowledge_of(domain: Domain, spelling: Spelling = Spelling()) -> Knowledge:
    """Raises ValueError where one spelling is given two meanings."""

    def spelt(values: list[str]) -> pl.Series:
        series = pl.Series(values, dtype=pl.String)
        return words(series, spelling) if values else series

    terms: dict[str, str] = {}
    for typed, old, new in zip(domain.terms, spelt([*domain.terms]), spelt([*domain.terms.values()]), strict=True):
        if not old:
            raise ValueError(f"the term '{typed}' has no letter or digit, so no word can equal it")
        if terms.setdefault(old, new) != new:
            raise ValueError(f"the term '{typed}' is listed twice, with different replacements")

    pairs = [(other, leader) for leader, others in domain.synonyms.items() for other in (leader, *others)]
    olds, news = (_rewrite_terms(spelt([pair[side] for pair in pairs]), terms) for side in (0, 1))
    leaders: dict[str, str] = {}
    typed_leaders: dict[str, str] = {}
    for (other, leader), old, new in zip(pairs, olds, news, strict=True):
        if not old:
            raise ValueError(f"the value '{other}' has no letter or digit, so it cannot have or be a synonym")
        if leaders.setdefault(old, new) != new:
            raise ValueError(f"'{other}' is listed under both '{typed_leaders[old]}' and '{leader}'")
        typed_leaders[old] = leader
    return Knowledge(spelt(domain.missing).to_list(), terms, leaders)


def _apply(knowledge: Knowledge, plain: pl.Series) -> pl.Series:
    texts = _rewrite_terms(plain, knowledge.terms)
    if knowledge.leaders:
        texts = texts.replace(knowledge.leaders)
    if knowledge.missing:
        texts = texts.set(plain.is_in(knowledge.missing) | texts.is_in(knowledge.missing), "")
    return texts


def _rewrite_terms(texts: pl.Series, terms: dict[str, str]) -> pl.Series:
    if not terms:
        return texts
    # Each word gets a space of its own on both sides, so that whole words match and neighbours do not overlap.
    longest_first = sorted(terms, key=len, reverse=True)
    olds = [f" {old.replace(' ', '  ')} " for old in longest_first]
    news = [f" {terms[old]} " for old in longest_first]
    padded = " " + texts.str.replace_all(" ", "  ", literal=True) + " "
    return padded.str.replace_many(olds, news, leftmost=True).str.replace_all(" {2,}", " ").str.strip_chars(" ")


def _parse(codes: Ints, spellings: pl.Series, texts: pl.Series, domain: Domain, notation: Notation) -> Column:
    assumed, mixed = None, False
    if domain.type == "date":
        parsed = parse_dates(spellings, notation)
        assumed, mixed = parsed.ambiguous, parsed.mixed
        numbers, written = parsed.dates.cast(pl.Int32).cast(pl.Float64), parsed.dates.dt.to_string("%Y %m %d")
        placeholders = parse_dates(pl.Series(domain.missing, dtype=pl.String), notation).dates.cast(pl.Int32)
    else:
        numbers = parse_numbers(spellings, notation)
        if domain.type == "integer":
            numbers = numbers.set((numbers != numbers.floor()).fill_null(False), None)
        written = _write_numbers(numbers, texts)
        placeholders = pl.Series(domain.missing, dtype=pl.String).cast(pl.Float64, strict=False)
    is_placeholder = numbers.is_in(placeholders.cast(pl.Float64).drop_nulls().implode()).fill_null(False)
    merged = _merge_equal(codes, written.fill_null(texts).set(is_placeholder, ""), numbers)
    return Column(merged.codes, merged.texts, merged.numbers, assumed, mixed)


def _write_numbers(numbers: pl.Series, texts: pl.Series) -> pl.Series:
    """One spelling for each number. Those too long for a float keep their own digits, so that they stay distinct."""
    written = numbers.cast(pl.String).str.strip_suffix(".0").replace("-0", "0")
    digits = texts.str.replace_all(" ", "", literal=True).str.strip_chars_start("+0")
    return digits.zip_with((numbers.abs() >= 1e15).fill_null(False), written)


def _merge_equal(codes: Ints, texts: pl.Series, numbers: pl.Series | None = None) -> Column:
    """Give spellings that standardise alike one code. `codes` point into `texts`, where an empty text is missing."""
    merged, values = distinct(pl.concat([pl.Series([""]), texts], rechunk=True))
    merged = merged[1:] - 1
    if numbers is None:
        return Column(merged[codes], values[1:])
    parsed = np.full(len(values), np.nan)
    np.fmax.at(parsed, merged + 1, numbers.to_numpy())
    return Column(merged[codes], values[1:], parsed[1:])
