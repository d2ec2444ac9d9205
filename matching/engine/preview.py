"""What a rule would do on a table, quickly enough to show while it is edited."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from kb.document import Document
from matching.engine.compare.rules import with_minimum
from matching.engine.explain import RuleScore, explain
from matching.engine.mapping import needed_domains
from matching.engine.match import prepare
from matching.engine.options import MatchOptions
from matching.engine.search.audit import sample_rows
from matching.engine.search.candidates import find_links
from matching.engine.search.links import Linker, still_passing
from tabular.options import Notation

LOWEST_SHOWN = 50
EXAMPLES = 4
SAMPLED_ROWS = 2000


@dataclass(frozen=True)
class Example:
    left: int  # Positions in the table.
    right: int
    explanation: RuleScore


@dataclass(frozen=True)
class Preview:
    rows: int
    sampled_rows: int  # Matched against the whole table. Where they are not all of it, the counts are estimates.
    minimum: float
    matches: int  # Pairs of rows.
    matched_rows: int
    histogram: dict[int, int]  # Pairs by whole score, from LOWEST_SHOWN to 100.
    passing: list[Example]  # The closest to the minimum on each side, closest first.
    failing: list[Example]


def preview_rule(
    table: pl.DataFrame, document: Document, mapping: Mapping[str, str] = {}, notation: Notation = Notation()
) -> Preview:
    """For the document's first rule."""
    fields, _ = prepare(table, document, MatchOptions(mapping=mapping, notation=notation))
    rule = fields.rules[0]
    sample = sample_rows(fields.rows, SAMPLED_ROWS)
    profile, firsts = fields.profiles(rule)
    # Where blanks always score 50, so do most pairs that have nothing in common.
    has_unknowns = any(element.if_missing == "unknown" for element in document.rules[0].elements)
    lowest = (LOWEST_SHOWN + document.rules[0].min_score) / 2 if has_unknowns else LOWEST_SHOWN
    linker = Linker(fields, with_minimum(rule, lowest), document.rules[0].name, focus=firsts[profile[sample]])
    links = find_links(linker)
    left, right = profile[links.left], profile[links.right]
    rows, sampled = (np.bincount(codes, minlength=len(firsts)) for codes in (profile, profile[sample]))
    scale = fields.rows / max(len(sample), 1)
    from_each_end = sampled[left] * (rows[right] - (left == right)) + (left != right) * sampled[right] * rows[left]
    pairs = from_each_end * scale / 2

    minimum, passes = document.rules[0].min_score, still_passing(links, fields.values, rule)
    matched = np.union1d(left[passes], right[passes])
    scores = np.where(passes, links.score, np.minimum(links.score, minimum * 100 - 1)).astype(np.int64)
    counts = np.bincount(scores // 100, pairs, 101)

    def examples(side: np.ndarray) -> list[Example]:
        shown = np.flatnonzero(side & (pairs > 0))
        found = []
        for link in shown[np.argsort(np.abs(links.score[shown] - minimum * 100), kind="stable")[:EXAMPLES]]:
            a, b = int(links.left[link]), int(links.right[link])
            b = int(np.flatnonzero(profile == profile[a])[1]) if a == b else b
            found.append(Example(a, b, explain(fields, a, b)[0]))
        return found

    histogram = {score: round(counts[score]) for score in range(LOWEST_SHOWN, 101)}
    matches, matched_rows = round(pairs[passes].sum()), round(sampled[matched].sum() * scale)
    return Preview(
        fields.rows, len(sample), minimum, matches, matched_rows, histogram, examples(passes), examples(~passes)
    )


def try_values(
    document: Document, left: Mapping[str, str], right: Mapping[str, str], notation: Notation = Notation()
) -> list[RuleScore]:
    """Score two typed rows, each given as domain to value. With no table around them, no value is common."""
    cells = {name: [left.get(name), right.get(name)] for name in needed_domains(document)}
    table = pl.DataFrame(cells, dict.fromkeys(cells, pl.String))
    return explain(prepare(table, document, MatchOptions(notation=notation))[0], 0, 1)
