"""A finished grouping as its pages see it: under the threshold and the decisions as they stand."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from matching.engine.fuzzy.decisions import plain
from matching.engine.fuzzy.grouping import Grouping, group
from matching.engine.fuzzy.spellings import Spellings, find_spellings
from matching.fuzzy.log import Revision, lines_at, revision_of
from matching.fuzzy.memory import remembered
from matching.fuzzy.settings import comparison_of
from matching.fuzzy.threshold import keep_summary
from matching.models import Run
from tabular.kernels import Ints, Longs

LINKS = "links.parquet"


@dataclass(frozen=True)
class State:
    """A spelling is known by its number, and a group by that of its canonical spelling: its head."""

    spellings: Spellings
    grouping: Grouping
    lines: pl.DataFrame

    @property
    def canonical(self) -> Ints:
        return self.grouping.reviewed.canonical

    def clean(self, head: int) -> str:
        return self.grouping.reviewed.typed.get(head) or str(self.spellings.values[head])

    def members(self, head: int) -> Longs:
        """The canonical spelling, and then the most frequent."""
        members = np.flatnonzero(self.canonical == head)
        return members[np.lexsort((-self.spellings.counts[members], members != head))]

    @cached_property
    def groups(self) -> pl.DataFrame:
        """Each group's `head`, `rows`, `spellings` and `lowest` score, and whether anything is `decided` about it."""
        canonical, size = self.canonical, len(self.canonical)
        lowest, decided = np.ones(size), np.zeros(size, bool)
        np.minimum.at(lowest, canonical, self.grouping.scores)
        if len(self.lines):
            named = plain(pl.concat([self.lines["left"], self.lines["right"]]), self.spellings.comparison)
            decided[canonical[self.spellings.names.is_in(named.implode()).to_numpy()]] = True
        rows = np.bincount(canonical, self.spellings.counts, size).astype(np.int64)
        columns = {"rows": rows, "spellings": np.bincount(canonical, minlength=size), "lowest": lowest}
        return pl.DataFrame({"head": np.arange(size), **columns, "decided": decided}).filter(pl.col("spellings") > 0)


def current(run: Run) -> State:
    return _state(run, revision_of(run), run.settings["threshold"])


def settle(run: Run) -> State:
    state = current(run)
    keep_summary(run, state.grouping.summary())
    return state


def corrections(run: Run) -> pl.DataFrame:
    """Each spelling that changes (`left`), with its canonical value (`right`)."""
    return current(run).grouping.corrections()


def canonical_path(run: Run, threshold: float) -> Path:
    return run.folder / f"canonical-{float(threshold)}.npy"


@remembered(2)
def spellings_of(run: Run) -> Spellings:
    options = {"exhaustive": run.settings["exhaustive"], "notation": run.table.notation}
    links = pl.read_parquet(run.folder / LINKS, glob=False)
    return find_spellings(run.table.table(), comparison_of(run), **options, links=links)


@remembered(2)
def _unreviewed(run: Run, threshold: float) -> Grouping:
    return group(spellings_of(run), threshold, canonical=np.load(canonical_path(run, threshold)))


@remembered(3)
def _state(run: Run, revision: Revision, threshold: float) -> State:
    grouping, lines = _unreviewed(run, threshold), lines_at(run, revision)
    return State(grouping.spellings, grouping.decided(lines) if len(lines) else grouping, lines)
