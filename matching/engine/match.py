"""The matching job: table, map, standardise, candidates, score, cluster."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
import polars as pl

from kb.document import Document
from kb.standardise import MISSING, Column
from matching.engine.blocks import MAX_ROWS
from matching.engine.candidates import find_links
from matching.engine.clusters import ClusterMode
from matching.engine.decisions import Decisions
from matching.engine.fields import Fields, standardise_table
from matching.engine.keys import key_order
from matching.engine.links import Linker, Links
from matching.engine.mapping import resolve_mapping
from matching.engine.members import Rows, cluster
from matching.engine.work import Work
from tabular.errors import InputError
from tabular.kernels import Ints
from tabular.options import Notation


@dataclass(frozen=True)
class MatchOptions:
    key: str | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)  # Domain to column, where their names differ.
    min_score: float = 0
    clusters: ClusterMode = "bounded"
    exhaustive: bool = False
    notation: Notation = field(default_factory=Notation)

    def __post_init__(self) -> None:
        if self.clusters not in get_args(ClusterMode):
            raise InputError(f"Clusters are bounded, chained or overlapping, not {self.clusters!r}.")
        if self.min_score and not 50 <= self.min_score <= 100:
            raise InputError(f"The minimum score is from 50 to 100, not {self.min_score:g}.")


@dataclass(frozen=True)
class Matching:
    options: MatchOptions
    fields: Fields
    rows: Rows
    links: list[Links]  # For each rule.
    members: pl.DataFrame  # As `members.cluster` describes it.

    def unparsed(self) -> dict[str, int]:
        """For each domain that has any, how many cells did not parse as its type and were compared as text."""
        return {name: count for name, column in self.fields.domains.items() if (count := column.unparsed())}


def match_table(
    table: pl.DataFrame,
    document: Document,
    options: MatchOptions = MatchOptions(),
    decisions: Decisions = Decisions(),
    work: Work = Work(),
) -> Matching:
    fields, rows = prepare(table, document, options, work.part(0, 0.2, "Standardising"))
    links = []
    for position, (rule, elements) in enumerate(zip(document.rules, fields.rules, strict=True)):
        share = 0.7 / len(document.rules)
        part = work.part(0.2 + share * position, 0.2 + share * (position + 1), f"Comparing by '{rule.name}'")
        links.append(find_links(Linker(fields, elements, rule.name), options.exhaustive, part))
    members = cluster(fields, links, rows, options.clusters, decisions, work.part(0.9, 1, "Clustering"))
    return Matching(options, fields, rows, links, members)


def prepare(table: pl.DataFrame, document: Document, options: MatchOptions, work: Work = Work()) -> tuple[Fields, Rows]:
    """The table's compared values, in the order of its keys."""
    if table.height >= MAX_ROWS:
        raise InputError(f"The table has {table.height:,} rows. Matchwell matches up to {MAX_ROWS - 1:,} in one run.")
    mapping = resolve_mapping(document, table.columns, options.mapping)
    order = key_order(table, options.key)
    ranks = np.arange(table.height, dtype=np.int32)
    if not np.array_equal(order, ranks):
        table = table[order]
    domains = standardise_table(table, document, mapping, options.notation, work.part(0, 0.7))
    filled = _filled(table, {column: domains[name] for name, column in mapping.items() if name in domains})
    return Fields(document, domains, options.min_score, work.part(0.7, 1)), Rows(order, ranks, filled)


def _filled(table: pl.DataFrame, standardised: Mapping[str, Column]) -> Ints:
    """How many of each row's cells have a value. In a compared column, a placeholder is none."""
    filled = np.zeros(table.height, np.int32)
    for cells in table:
        if cells.name in standardised:
            filled += standardised[cells.name].codes != MISSING
        elif cells.dtype == pl.String:
            filled += (cells.str.strip_chars_start().str.len_bytes() > 0).fill_null(False).to_numpy()
        else:
            filled += (cells.fill_nan(None) if cells.dtype.is_float() else cells).is_not_null().to_numpy()
    return filled
