"""Check a run's search for candidates: compare sampled rows with every row, and see which pairs the run had."""

from dataclasses import dataclass

import numpy as np

from matching.engine.candidates import find_links
from matching.engine.links import Linker, Links
from matching.engine.match import Matching
from matching.engine.work import Work
from tabular.kernels import Ints, Longs

SAMPLED_ROWS = 2000


@dataclass(frozen=True)
class Audit:
    sampled_rows: int
    passing: int  # Pairs of a sampled row and any other. Rows that a rule sees as equal count as one row.
    found: int

    @property
    def share(self) -> float:
        return self.found / self.passing if self.passing else 1.0


def audit(matching: Matching, work: Work = Work(), size: int = SAMPLED_ROWS) -> Audit:
    fields = matching.fields
    sample = sample_rows(fields.rows, size)
    passing = found = 0
    for position, (rule, links) in enumerate(zip(fields.rules, matching.links, strict=True)):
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


def _pairs(links: Links) -> Longs:
    return np.compress(links.left != links.right, links.left.astype(np.int64) << 32 | links.right)
