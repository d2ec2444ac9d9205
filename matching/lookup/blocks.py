"""An input value with its candidates, ready to be shown."""

from dataclasses import dataclass
from itertools import zip_longest

import polars as pl
from django.utils.safestring import SafeString

from matching.engine.fuzzy.index import CONFIDENCE, SIMILARITY, Index
from matching.engine.fuzzy.lookup import MATCH, REVIEWED, kept_columns, lookup
from matching.engine.fuzzy.options import Cut
from matching.lookup.state import Found, State, index_of
from matching.models import Run
from matching.review.differences import highlighted
from tabular.options import Notation
from tabular.values import as_text

CANDIDATES = 3
SEARCHED = 10  # More than are shown, since equal reference rows count once.
MOST_OTHER_COLUMNS = 6
MARKED_FROM = 0.7  # In a weaker candidate nearly everything would be marked as different.


@dataclass(frozen=True)
class Candidate:
    row: int  # In the reference.
    similarity: float
    confidence: float
    cells: list[SafeString]
    is_match: bool = False
    verdict: str | None = None  # Same or different.


@dataclass(frozen=True)
class Block:
    row: int
    rows: int
    kind: str
    is_decided: bool
    cells: list[SafeString]
    candidates: list[Candidate]
    equal_rows: int  # How many rows of the reference its first candidate stands for.

    @property
    def open_rows(self) -> list[int]:
        return [each.row for each in self.candidates if each.verdict != "different"]


def shown_columns(found: Found) -> list[str]:
    """The reference's compared columns, then the first of the others that are copied."""
    key = [found.right.key] if found.right.key else []
    return _columns(found.right.columns, [*key, *kept_columns(found.result.cut, found.result.reference)])


def blocks_of(run: Run, state: State, rows: list[int]) -> list[Block]:
    if not rows:
        return []
    found, among = state.found, pl.col("row").is_in(rows)
    values = {value["row"]: value for value in state.values.filter(among).to_dicts()}
    searched = _search(index_of(run), found.left.table[rows], found.result.match_share, run.table.notation)
    searched = searched.with_columns(row=pl.Series(rows, dtype=pl.UInt32).gather(searched["row"]))
    # The run's own matches come first, so that a block shows what the downloads hold.
    matches = pl.concat([state.result.matches.filter(among), searched], how="diagonal")
    matches = matches.with_columns(
        name=found.right.names.gather(matches["reference_row"]), left_name=found.left.names.gather(matches["row"])
    ).unique(["row", "name"], keep="first", maintain_order=True)
    verdicts = state.lines.select("left_name", name="right_name", verdict="decision").unique(["left_name", "name"])
    matches = matches.join(verdicts, on=["left_name", "name"], how="left", maintain_order="left")
    columns, is_rejected = shown_columns(found), pl.col("verdict").eq_missing("different")
    matches = matches.sort(is_rejected, maintain_order=True)
    matches = matches.filter(is_rejected | (pl.int_range(pl.len()).over("row") < CANDIDATES))
    by_row, equal_rows = matches.partition_by("row", as_dict=True), found.equal_rows
    blocks = []
    for row, own in zip(rows, _texts(found.left.table, found.left.columns, rows), strict=True):
        value, theirs = values[row], by_row.get((row,), matches.clear())
        candidates = _candidates(found.right.table, columns, own, theirs, has_match=value[MATCH] != "none")
        kind = "accepted" if state.best.row(row, named=True).get(REVIEWED) else value[MATCH]
        cells = [highlighted(cell, None) for cell in own]
        equal = equal_rows[candidates[0].row] if candidates else 0
        blocks.append(Block(row, value["rows"], kind, value["decided"], cells, candidates, equal))
    return blocks


def matches_in(index: Index, typed: list[str], match_share: float | None = None) -> tuple[list[str], list[Candidate]]:
    """The columns to show, and the reference's best rows for what was typed in the compared columns."""
    table = pl.DataFrame([typed], [each.column for each in index.comparison.columns], orient="row")
    columns = _columns([each.reference_name for each in index.comparison.columns], index.table.columns)
    matches = _search(index, table, match_share, index.notation)
    return columns, _candidates(index.table, columns, [], matches, has_match=False)


def _columns(compared: list[str], others: list[str]) -> list[str]:
    return [*compared, *[name for name in dict.fromkeys(others) if name not in compared][:MOST_OTHER_COLUMNS]]


def _search(index: Index, table: pl.DataFrame, share: float | None, notation: Notation) -> pl.DataFrame:
    found = lookup(table, index, Cut(0, SEARCHED), match_share=share, notation=notation)
    return found.matches.filter(pl.col(SIMILARITY) > 0)


def _candidates(
    reference: pl.DataFrame, columns: list[str], own: list[str], matches: pl.DataFrame, *, has_match: bool
) -> list[Candidate]:
    texts = _texts(reference, columns, matches["reference_row"].to_list())
    return [
        Candidate(
            match["reference_row"],
            match[SIMILARITY],
            match[CONFIDENCE],
            [highlighted(*pair) for pair in zip_longest(cells, own if match[SIMILARITY] >= MARKED_FROM else [])],
            has_match and place == 0,
            match.get("verdict"),
        )
        for place, (match, cells) in enumerate(zip(matches.to_dicts(), texts, strict=True))
    ]


def _texts(table: pl.DataFrame, columns: list[str], rows: list[int]) -> list[list[str]]:
    places = pl.Series(rows, dtype=pl.UInt32)
    cells = (as_text(table[column].gather(places)).fill_null("") for column in columns)
    return [list(row) for row in zip(*cells, strict=True)]
