"""Check a run's search for candidates: compare sampled rows with every row, and see which pairs the run had."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from matching.engine.compare.rules import Elements
from matching.engine.compare.screening import screen
from matching.engine.fields import Fields
from matching.engine.search.candidates import find_links
from matching.engine.search.links import Linker, Links
from matching.engine.search.sweeps import all_pairs
from matching.engine.work import Work
from tabular.kernels import Ints, Longs

FEWEST_SAMPLED, MOST_SAMPLED = 20, 2000
EFFORT = 1e10  # Letters compared: about half a minute on one core.


@dataclass(frozen=True)
class Audit:
    sampled_rows: int
    passing: int  # Pairs of a sampled row and any other. Rows that a rule sees as equal count as one row.
    found: int

    @property
    def share(self) -> float:
        return self.found / self.passing if self.passing else 1.0


def audit(fields: Fields, run_links: Sequence[Links], work: Work = Work()) -> Audit:
    affordable = EFFORT / max(fields.rows * sum(_effort_per_pair(fields, rule) for rule in fields.rules), 1)
    sample = sample_rows(fields.rows, int(np.clip(affordable, FEWEST_SAMPLED, MOST_SAMPLED)))
    passing = found = 0
    for position, (rule, links) in enumerate(zip(fields.rules, run_links, strict=True)):
        profile, firsts = fields.profiles(rule)
        linker = Linker(fields, rule, fields.document.rules[position].name, focus=firsts[profile[sample]])
        part = work.part(position / len(fields.rules), (position + 1) / len(fields.rules), "Auditing")
        expected = _pairs(find_links(linker, exhaustive=True, work=part))
        passing += len(expected)
        found += int(np.isin(expected, _pairs(links), assume_unique=True).sum())
    return Audit(len(sample), passing, found)


def sample_rows(rows: int, size: int) -> Ints:
    """The same rows every time, so that a figure never changes by chance."""
    return np.random.default_rng(0).choice(rows, min(size, rows), replace=False).astype(np.int32)


def _effort_per_pair(fields: Fields, rule: Elements) -> float:
    """Long values cost more to compare, and their marks rule fewer pairs out."""
    rows, seen = sample_rows(fields.rows, 200), np.zeros(1, np.int64)
    hopeful = sum(len(screen(fields.values, rule, *sweep, seen)[0]) for sweep in all_pairs(rows))
    letters = sum(
        fields.columns[field].texts.str.len_chars().to_numpy().sum() / max(len(fields.columns[field].texts), 1)
        for field in rule["field"]
    )
    return float(len(rule) / 8 + hopeful / max(len(rows) ** 2 / 2, 1) * letters)


def _pairs(links: Links) -> Longs:
    return np.compress(links.left != links.right, links.left.astype(np.int64) << 32 | links.right)
