"""The matching job: table, map, standardise, candidates, score, cluster."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from kb.document import Document
from kb.standardise import MISSING, Column
from matching.engine.clustering.decisions import Decisions
from matching.engine.clustering.members import Rows, cluster
from matching.engine.fields import Fields, standardise_table
from matching.engine.keys import key_order
from matching.engine.mapping import resolve_mapping
from matching.engine.options import MatchOptions, Side, sides_of
from matching.engine.search.blocks import MAX_ROWS
from matching.engine.search.candidates import find_links
from matching.engine.search.links import Linker, Links
from matching.engine.two_tables import linking_of, stacked
from matching.engine.work import Work
from tabular.errors import InputError
from tabular.gather import rows_at
from tabular.kernels import Ints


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
    """The compared values of the table, or of two, in the order of the keys."""
    sides = sides_of(table, options)
    check_rows(height := sum(side.table.height for side in sides))
    domains, order, filled = _standardised(sides[0], document, work.part(0, 0.7 / len(sides)))
    for side in sides[1:]:
        try:
            others, other_order, other_filled = _standardised(side, document, work.part(0.35, 0.7))
        except InputError as error:
            raise InputError(f"In the second table: {error}") from None
        domains = {name: stacked(name, column, others[name]) for name, column in domains.items()}
        order, filled = np.concatenate([order, other_order]), np.concatenate([filled, other_filled])
    rows = Rows(order, np.arange(height, dtype=np.int32), filled, linking_of(table, options))
    return Fields(document, domains, options.min_score, work.part(0.7, 1)), rows


def check_rows(count: int) -> None:
    if count >= MAX_ROWS:
        raise InputError(f"There are {count:,} rows. Matchwell matches up to {MAX_ROWS - 1:,} in one run.")


def _standardised(side: Side, document: Document, work: Work) -> tuple[dict[str, Column], Ints, Ints]:
    table, options = side.table, side.options
    mapping = resolve_mapping(document, table.columns, options.mapping)
    order = key_order(table, options.key)
    if (np.diff(order) < 0).any():
        table = rows_at(table, order)
    domains = standardise_table(table, document, mapping, options.notation, work)
    filled = _filled(table, {column: domains[name] for name, column in mapping.items() if name in domains})
    return domains, order + side.first_row, filled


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
