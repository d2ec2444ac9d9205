"""What a domain makes of each spelling. Comparing, cleansing, parsing and discovery all apply knowledge here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from kb.conditions import Subject, holds
from kb.document import Condition, Domain
from kb.knowledge import Knowledge, knowledge_of
from kb.terms import rewrite_as_typed
from kb.typed import LIST_NOTATION, parse
from kb.words import Spelling, words
from tabular.options import Notation


@dataclass(frozen=True)
class Recognised:
    """Every series has one item for each of the `spellings`."""

    domain: Domain
    knowledge: Knowledge
    notation: Notation
    spellings: pl.Series
    texts: pl.Series  # After terms, the kind and the lists; empty for a missing value.
    places: pl.Series | None  # In the knowledge's entries; null for a spelling that is not listed.
    numbers: pl.Series | None = None
    assumed_date: str | None = None
    mixed_dates: bool = False

    def listed(self, column: str) -> pl.Series:
        """A column of each spelling's entry."""
        if self.knowledge.entries is None or self.places is None:
            return pl.repeat(None, len(self.texts), dtype=pl.String, eager=True).alias(column)
        return self.knowledge.entries[column].gather(self.places)

    @cached_property
    def trimmed(self) -> pl.Series:
        return self.spellings.str.strip_chars()

    @cached_property
    def with_terms(self) -> pl.Series:
        return rewrite_as_typed(self.trimmed, self.domain.terms)

    @cached_property
    def outputs(self) -> pl.Series:
        """The value as it should be written: its leading value, or else the cell with the terms applied."""
        outputs = self.listed("leader").fill_null(self.with_terms)
        if self.domain.values:
            # `St. John` and `St John` may both be listed, and then neither replaces the other.
            as_listed = (self.listed("status") == "correct") & self.spellings.is_in(self.domain.values)
            outputs = self.spellings.zip_with(as_listed.fill_null(False), outputs)
        return outputs.set(self.texts == "", None)

    @cached_property
    def _subject(self) -> Subject:
        return Subject(self.outputs, self.notation, self.domain.type, self.numbers, self.assumed_date)

    def meets(self, conditions: Sequence[Condition]) -> pl.Series:
        """Whether each value meets the conditions; null where it is missing."""
        return holds([self._in_leading_values(condition) for condition in conditions], self._subject)

    def broken_rules(self) -> pl.Series:
        """The name of the first of the domain's rules that each value breaks, or null."""
        broken = [pl.when(~self.meets(rule.conditions)).then(pl.lit(rule.name)) for rule in self.domain.rules]
        return pl.select(pl.coalesce(*broken, pl.repeat(None, len(self.texts), dtype=pl.String))).to_series()

    def misshapen(self) -> pl.Series:
        """Whether each value fails to be of the domain's type or kind, without being listed."""
        if self.numbers is not None:
            fits = self.numbers.is_not_null()
        else:
            fits = self.outputs.str.contains(self.knowledge.kind.shape).fill_null(True)
        return ~fits & (self.texts != "") & self.listed("status").is_null()

    def compared(self) -> pl.Series:
        """The texts that are compared. An invalid value is no evidence, so it counts as missing."""
        texts = self.knowledge.kind.loosen(self.texts)
        if self.domain.invalid:
            texts = texts.set(self.listed("status").eq_missing("invalid"), "")
        return texts.set(self.broken_rules().is_not_null(), "") if self.domain.rules else texts

    def _in_leading_values(self, condition: Condition) -> Condition:
        """Values are tested as they should be written, so `equal to UK` must also hold for `United Kingdom`."""
        if not condition.test.endswith(("equal", "in-list")) or condition.test.startswith("length"):
            return condition
        given = pl.Series(condition.values or [condition.value])
        leading = recognise(given, self.domain, LIST_NOTATION, knowledge=self.knowledge).outputs.fill_null(given)
        return condition.model_copy(update={"values": leading.to_list()})


def recognise(
    spellings: pl.Series,
    domain: Domain,
    notation: Notation = Notation(),
    spelling: Spelling = Spelling(),
    knowledge: Knowledge | None = None,
) -> Recognised:
    """Give `knowledge` to save building it again for each of several calls."""
    knowledge = knowledge or knowledge_of(domain, spelling)
    plain = words(spellings, spelling)
    texts = _without_missing(knowledge.spell(plain), plain, knowledge)
    places = _find(texts, knowledge)
    numbers, assumed, mixed = None, None, False
    if domain.type != "text":
        # Missing and listed cells are not parsed: a placeholder is no evidence of a notation.
        unknown = texts != "" if places is None else (texts != "") & places.is_null()
        cells = rewrite_as_typed(spellings, domain.terms).set(~unknown, None)
        texts, numbers, assumed, mixed = parse(cells, texts, domain.type, notation)
        places = _find(texts, knowledge)
    if knowledge.entries is not None and places is not None:
        texts = knowledge.entries["text"].gather(places).fill_null(texts)
        numbers = None if numbers is None else knowledge.entries["number"].gather(places).fill_null(numbers)
    if places is not None or numbers is not None:
        texts = _without_missing(texts, texts, knowledge)
    return Recognised(domain, knowledge, notation, spellings, texts, places, numbers, assumed, mixed)


def _without_missing(texts: pl.Series, plain: pl.Series, knowledge: Knowledge) -> pl.Series:
    if not knowledge.missing:
        return texts
    return texts.set(plain.is_in(knowledge.missing) | texts.is_in(knowledge.missing), "")


def _find(texts: pl.Series, knowledge: Knowledge) -> pl.Series | None:
    if knowledge.entries is None:
        return None
    keys = knowledge.entries.select("key").with_row_index("place").filter(pl.col("key") != "")
    return texts.to_frame("key").join(keys, on="key", how="left", maintain_order="left")["place"]
