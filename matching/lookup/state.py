"""A finished lookup as its pages see it: under the threshold and the decisions as they stand."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from matching.engine.fuzzy.decisions import Naming, namings
from matching.engine.fuzzy.index import SIMILARITY, Index, build_index
from matching.engine.fuzzy.lookup import KINDS, MATCH, REVIEWED, Lookup
from matching.engine.fuzzy.options import Comparison, Cut
from matching.engine.fuzzy.review import review
from matching.fuzzy.log import Revision, lines_at, revision_of
from matching.fuzzy.memory import remembered
from matching.fuzzy.settings import comparison_of
from matching.fuzzy.threshold import keep_summary
from matching.lookup import indexes
from matching.models import Run, StoredIndex
from tabular.errors import InputError

MATCHES = "matches.parquet"


@dataclass(frozen=True)
class Found:
    """What the run found, before any review."""

    result: Lookup
    comparison: Comparison
    left: Naming
    right: Naming

    @cached_property
    def values(self) -> pl.DataFrame:
        """For each input row: the `first` row of its name, and how many `rows` have that name."""
        named = pl.DataFrame({"name": self.left.names}).with_row_index("row")
        return named.with_columns(first=pl.first("row").over("name"), rows=pl.len().over("name"))

    @cached_property
    def equal_rows(self) -> pl.Series:
        """For each row of the reference, how many have its name."""
        return pl.DataFrame({"name": self.right.names}).select(pl.len().over("name")).to_series()


@dataclass(frozen=True)
class State:
    found: Found
    result: Lookup
    lines: pl.DataFrame  # With each side's name, as `left_name` and `right_name`.

    @cached_property
    def best(self) -> pl.DataFrame:
        """Each input row's best match, in order."""
        return self.result.kept().filter(pl.col("row").is_first_distinct())

    def undecided(self) -> Lookup:
        """Without the rows whose match was accepted, which no threshold affects."""
        matches = self.result.matches
        if REVIEWED in matches.columns:
            matches = matches.filter(~pl.col("row").is_in(pl.col("row").filter(REVIEWED).implode()))
        return replace(self.result, matches=matches)

    @cached_property
    def counts(self) -> dict[str, int]:
        return dict.fromkeys(KINDS, 0) | dict(self.best[MATCH].value_counts().rows())

    @cached_property
    def values(self) -> pl.DataFrame:
        """One row for each name, with its kind of match, and its `nearest` similarity whatever the threshold."""
        nearest = self.result.best().select("row", nearest=SIMILARITY)
        values = self.found.values.with_columns(self.best[MATCH]).filter(pl.col("row") == pl.col("first"))
        return values.join(nearest, on="row", how="left", maintain_order="left").with_columns(
            pl.col("nearest").fill_null(0), decided=pl.col("name").is_in(self.lines["left_name"].implode())
        )


def current(run: Run) -> State:
    return _state(run, revision_of(run), run.settings["threshold"])


def cut_of(run: Run) -> Cut:
    settings = run.settings
    limits = {name: settings[name] for name in ("threshold", "top", "similar_from", "confident_above")}
    return Cut(**limits, keep=tuple(settings["keep"]) if settings["copied"] == "chosen" else None)


@remembered(2)
def found_by(run: Run) -> Found:
    assert run.other_table
    table, reference, comparison = run.table.table(), run.other_table.table(), comparison_of(run)
    matches = pl.read_parquet(run.folder / MATCHES, glob=False)
    sides = namings(table, reference, comparison, run.key or None, run.settings["reference_key"] or None)
    return Found(Lookup(table, reference, matches, cut_of(run), run.summary["match_share"]), comparison, *sides)


@remembered(2)
def index_of(run: Run) -> Index:
    """The stored index while it is still this run's. Otherwise, it is built again in memory."""
    assert run.other_table
    found = found_by(run)
    if run.summary["index"]:
        with suppress(InputError):
            return indexes.opened(StoredIndex(name=run.settings["index_name"]), run.other_table, found.comparison)
    return build_index(found.result.reference, found.comparison, run.other_table.notation)


@remembered(4)
def _state(run: Run, revision: Revision, threshold: float) -> State:
    found, lines = found_by(run), lines_at(run, revision)
    named = lines.with_columns(left_name=found.left.named(lines["left"]), right_name=found.right.named(lines["right"]))
    return State(found, _reviewed(run, revision).at(threshold), named)


@remembered(4)
def _reviewed(run: Run, revision: Revision) -> Lookup:
    found, lines = found_by(run), lines_at(run, revision)
    if lines.is_empty():
        return found.result
    return review(
        found.result,
        index_of(run),
        lines,
        named_by=(found.left, found.right),
        exhaustive=run.settings["exhaustive"],
        notation=run.table.notation,
    )


def settle(run: Run) -> State:
    state = current(run)
    keep_summary(run, state.counts)
    return state
