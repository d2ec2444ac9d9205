"""A table as the rules see it: its rows in key order, each reduced to standardised values."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from kb.cross_rules import corrected
from kb.document import Document
from kb.standardise import MISSING, Column, from_values, standardise
from matching.engine.compare.comparers import Values
from matching.engine.compare.fragments import BUCKETS, fragment_weights
from matching.engine.compare.marks import ABSENT, OPAQUE, marks_of
from matching.engine.compare.rarity import Rarities, rarity_of_rows
from matching.engine.compare.rules import FRAGMENTS, Elements, compile_rule
from matching.engine.compare.texts import Texts, pack
from matching.engine.mapping import mapped_cells, needed_domains
from matching.engine.work import Work, slices
from tabular.distinct import distinct_rows
from tabular.errors import InputError
from tabular.kernels import Bits, Floats, Ints
from tabular.options import Notation


class Fields:
    """`domains` holds the standardised column of each domain that the rules need. Rows are numbered by their place.

    Where these are only some of a table's rows, `rarities` are theirs in the whole table.
    """

    def __init__(
        self,
        document: Document,
        domains: Mapping[str, Column],
        min_score: float = 0,
        work: Work = Work(),
        rarities: Rarities | None = None,
    ):
        self.document = document
        self.domains = domains
        self.columns: list[Column] = []
        self._places: dict[tuple[str, bool], int] = {}
        self._profiles: dict[frozenset[int], tuple[Ints, Ints]] = {}
        self.rules = [compile_rule(rule, document, self._place, min_score) for rule in document.rules]
        self.must_agree = [self._place(name, False) for name in document.must_agree]
        self.rows = len(self.columns[0].codes)
        self.first_value = np.cumsum([0, *(len(column.texts) for column in self.columns)], dtype=np.int32)
        elements = np.concatenate(self.rules)
        by_rarity = np.unique(elements["spelling"][elements["rarity"]])
        by_fragments = np.unique(elements["field"][elements["comparison"] == FRAGMENTS])
        texts, _ = work.both(lambda: pack(pl.concat([column.texts for column in self.columns])), self.profiles)
        ids, marks, numbers = _values(self.columns, texts, self.first_value, work)
        self.rarities = rarities or self._count(texts, by_rarity, by_fragments)
        slots, tables = (
            np.searchsorted(some, range(len(self.columns))).astype(np.int32) for some in (by_rarity, by_fragments)
        )
        self.values = Values(ids, marks, texts, numbers, self.rarities.values, slots, self.rarities.fragments, tables)

    def profiles(self, rule: Elements | None = None) -> tuple[Ints, Ints]:
        """Rows that are equal in a rule's fields, or in all, share a profile: each row's, and each one's first row."""
        fields = range(len(self.columns)) if rule is None else {*rule["field"].tolist(), *rule["spelling"].tolist()}
        key = frozenset(fields)
        if key not in self._profiles:
            self._profiles[key] = distinct_rows([self.columns[field].codes for field in sorted(key)])
        return self._profiles[key]

    def _count(self, texts: Texts, by_rarity: Ints, by_fragments: Ints) -> Rarities:
        values = np.empty((self.rows, len(by_rarity)), np.float32)
        fragments = np.empty((len(by_fragments), BUCKETS), np.uint8)
        for place, field in enumerate(by_rarity):
            values[:, place] = rarity_of_rows(self.columns[field])
        for place, field in enumerate(by_fragments):
            fragments[place] = fragment_weights(texts, int(self.first_value[field]), int(self.first_value[field + 1]))
        return Rarities(values, fragments)

    def _place(self, name: str, by_sound: bool) -> int:
        if (name, by_sound) not in self._places:
            if by_sound:
                column = _sounds(self.columns[self._place(name, False)])
            elif name in self.domains:
                column = self.domains[name]
            else:
                members = [self.domains[member].values().alias(member) for member in self.document.members(name)]
                column = from_values(pl.select(pl.concat_str(members, separator=" ", ignore_nulls=True)).to_series())
            self._places[name, by_sound] = len(self.columns)
            self.columns.append(column)
        return self._places[name, by_sound]


def standardise_table(
    table: pl.DataFrame, document: Document, mapping: Mapping[str, str], notation: Notation, work: Work = Work()
) -> dict[str, Column]:
    mapped = corrected(mapped_cells(table, document, mapping), document, notation)
    cells = {name: mapped[name] for name in needed_domains(document)}
    domains = {domain.name: domain for domain in document.domains}
    columns = dict(
        zip(cells, work.map(lambda name: standardise(cells[name], domains[name], notation), cells), strict=True)
    )
    for name, column in columns.items():
        if column.assumed_date and (column.mixed_dates or _has_tolerance(document, name)):
            raise InputError(
                f"The dates for '{name}' could be day-first or month-first (such as {column.assumed_date}), "
                "and that changes which rows match. Set the date order (--date-order)."
            )
    return columns


def _has_tolerance(document: Document, name: str) -> bool:
    return any(element.domain == name and element.tolerance for rule in document.rules for element in rule.elements)


def _sounds(column: Column) -> Column:
    import jellyfish

    words = column.texts.str.split(" ")
    # Metaphone knows English spelling only, and drops whatever else it meets.
    known = words.explode().unique().drop_nulls()
    known = known.filter(known.str.contains("^[a-z]+$"))
    codes = {word: jellyfish.metaphone(word) or word for word in known}
    sounds = words.list.eval(pl.element().replace(codes)).list.join(" ")
    return from_values(Column(column.codes, sounds).values())


def _values(columns: list[Column], texts: Texts, offsets: Ints, work: Work) -> tuple[Ints, Bits, Floats]:
    numbers = np.full(offsets[-1], np.nan)
    value_marks = np.full(offsets[-1] + 1, ABSENT)  # The last is for the id of a missing value, -1.

    def mark(field: int) -> None:
        own, parsed = slice(offsets[field], offsets[field + 1]), columns[field].numbers
        value_marks[own] = marks_of(texts, own.start, own.stop)
        if parsed is not None:
            numbers[own] = parsed
            value_marks[own][np.isnan(parsed)] = OPAQUE

    ids = np.empty((len(columns[0].codes), len(columns)), np.int32)
    marks = np.empty(ids.shape, np.uint64)

    def fill(rows: slice) -> None:
        for field, column in enumerate(columns):
            ids[rows, field] = np.where(column.codes[rows] == MISSING, -1, column.codes[rows] + offsets[field])
        value_marks.take(ids[rows], out=marks[rows], mode="wrap")

    work.run(mark, range(len(columns)))
    work.run(fill, slices(len(ids), 1 << 15))
    return ids, marks, numbers
