"""A run's result tables, as users get them."""

from functools import cached_property

import numpy as np
import polars as pl

from kb.document import Document
from matching.engine.clustering.members import DECISION
from matching.engine.options import MatchOptions
from matching.engine.results.beside import beside
from matching.engine.results.entities import Entities
from matching.engine.results.identities import key_and_source
from matching.engine.results.survivors import Survivorship, contenders, golden_origins, winners
from matching.engine.two_tables import all_rows
from tabular.columns import require_column
from tabular.gather import rows_at
from tabular.kernels import Flags, Ints
from tabular.values import as_text

FIRST_RECORD_ID = 1_000_000
DECISION_NAME = "Decision"
OVERRIDE = "Override"


def output_names(options: MatchOptions, choice: Survivorship = Survivorship(), *, is_rerun: bool = False) -> list[str]:
    merges = options.clusters != "overlapping"
    is_golden = merges and (bool(choice.golden) or choice.overrides is not None)
    wanted = {
        "matched": True,
        "unmatched": True,
        "survivors": merges,
        "entities": bool(options.key),
        "entity_changes": is_rerun,
        **dict.fromkeys(["golden", "golden_origins"], is_golden),
        **dict.fromkeys(["left_only", "right_only", "both"], bool(options.against)),
    }
    return [name for name, is_wanted in wanted.items() if is_wanted]


class Outputs:
    """Each of `output_names` is a property, built when it is first asked for. `table` is the first table of two."""

    def __init__(
        self,
        table: pl.DataFrame,
        members: pl.DataFrame,
        document: Document,
        options: MatchOptions,
        entities: Entities,
        choice: Survivorship = Survivorship(),
    ):
        self.left, self.table = table, all_rows(table, document, options)
        self.members, self.document, self.options, self.ids, self.choice = members, document, options, entities, choice

    def __getitem__(self, name: str) -> pl.DataFrame:
        table: pl.DataFrame = getattr(self, name)
        return table

    @cached_property
    def matched(self) -> pl.DataFrame:
        return beside(rows_at(self.table, self.members["row"]), self._results)

    @cached_property
    def unmatched(self) -> pl.DataFrame:
        return self.table.filter(~self._has(self.members["row"]))

    @cached_property
    def survivors(self) -> pl.DataFrame:
        rest = self.table[self._alone] if self.choice.approved_only else self.unmatched
        return pl.concat([rows_at(self.table, self._winners), rest])

    @cached_property
    def entities(self) -> pl.DataFrame:
        """Every key, with its entity and its survivor's key."""
        survivor = np.arange(self.table.height)
        if self.options.clusters != "overlapping":
            survivor[self._contenders["row"].to_numpy()] = self._winners[self._cluster_numbers]
        keys = pl.DataFrame({"own": self.ids.keys}).with_columns(survivor=pl.col("own").gather(survivor))
        if not self.options.against:
            return keys.select(Key="own", EntityId=self.ids.ids, SurvivorKey="survivor")
        (key, source), (other, other_source) = key_and_source(pl.col("own")), key_and_source(pl.col("survivor"))
        return keys.select(
            Key=key, EntityId=self.ids.ids, SurvivorKey=other, Source=source, SurvivorSource=other_source
        )

    @property
    def entity_changes(self) -> pl.DataFrame | None:
        return self.ids.changes

    @cached_property
    def golden(self) -> pl.DataFrame:
        """One record in place of each survivor."""
        columns = {name: self.table[name].gather(rows) for name, rows in self._origins.items()}
        for (name,), typed in self._overrides.group_by("column"):
            columns[name] = _overridden(columns[name], typed)
        return beside(pl.DataFrame(columns), self._golden_ids)

    @cached_property
    def golden_origins(self) -> pl.DataFrame:
        """In place of each of the golden record's values, the key or RecordId of the row that it came from."""
        names = pl.Series(np.arange(self.table.height) + FIRST_RECORD_ID).cast(pl.String)
        if self.options.key and not self.options.against and self.ids.keys is not None:
            names = self.ids.keys
        columns = {name: names.gather(rows) for name, rows in self._origins.items()}
        for (name,), typed in self._overrides.group_by("column"):
            columns[name] = columns[name].scatter(typed["line"], OVERRIDE)
        return beside(pl.DataFrame(columns), self._golden_ids)

    @cached_property
    def left_only(self) -> pl.DataFrame:
        return self.left.filter(~self._has(self._pairs["left"])[: self.left.height])

    @cached_property
    def right_only(self) -> pl.DataFrame:
        return self._right.filter(~self._has(self._pairs["right"])[self.left.height :])

    @cached_property
    def both(self) -> pl.DataFrame:
        """Left and right rows side by side. The score is empty where only other rows connect the two."""
        pairs = self._pairs
        cells = self._right[pairs["right"] - self.left.height]
        right = beside(cells, self.left[pairs["left"]], "_right")
        cells = right.select(pl.nth(range(cells.width, right.width)), pl.nth(range(cells.width)))
        return beside(cells, pairs.select("ClusterId", "MatchingScore", "RuleId", "Status", "RuleName", "EntityId"))

    @cached_property
    def _results(self) -> pl.DataFrame:
        def record_id(column: str) -> pl.Expr:
            return pl.col(column).cast(pl.Int64) + FIRST_RECORD_ID

        rule, is_pivot = pl.col("rule"), pl.col("sibling").is_null()
        names = pl.Series([DECISION_NAME, *(rule.name for rule in self.document.rules)])
        return self.members.select(
            RecordId=record_id("row"),
            ClusterId=record_id("pivot"),
            ClusterRecordRelationId=pl.int_range(1, pl.len() + 1),
            MatchingScore="score",
            RuleId=pl.when(rule != DECISION).then(rule + 1),
            IsPivot=is_pivot,
            Status=pl.when("approved").then(pl.lit("Approved")).otherwise(pl.lit("Proposed")),
            PairId=pl.when(~is_pivot).then((~is_pivot).cum_sum().cast(pl.Int64)),
            SiblingId=record_id("sibling"),
            PivotId=record_id("pivot"),
            RuleName=names.gather(self.members["rule"] - DECISION),
            EntityId=self.ids.ids[self.members["pivot"].to_numpy()],
        )

    @cached_property
    def _contenders(self) -> pl.DataFrame:
        has_master = self.options.against and self.options.against.pairing != "many-to-many"
        return contenders(self.table, self.members, self.choice, self.left.height if has_master else None)

    @cached_property
    def _winners(self) -> Ints:
        return winners(self._contenders)

    @cached_property
    def _cluster_numbers(self) -> Ints:
        return self._contenders["pivot"].rle_id().to_numpy()

    @cached_property
    def _alone(self) -> Ints:
        return np.flatnonzero(~self._has(self._contenders["row"])).astype(np.int32)

    @cached_property
    def _origins(self) -> dict[str, Ints]:
        chosen = golden_origins(self.table, self._contenders, self.choice, self.document, self.options)
        return {name: np.concatenate([rows, self._alone]) for name, rows in chosen.items()}

    @cached_property
    def _golden_ids(self) -> pl.DataFrame:
        return pl.DataFrame({"EntityId": self.ids.ids[np.concatenate([self._winners, self._alone])]})

    @cached_property
    def _overrides(self) -> pl.DataFrame:
        """The last value typed for each column of each golden record, with the record's `line`."""
        typed = self.choice.overrides
        if typed is None:
            return pl.DataFrame(schema={"column": pl.String})
        line = np.empty(self.table.height, np.int64)
        line[self._contenders["row"].to_numpy()] = self._cluster_numbers
        line[self._alone] = np.arange(len(self._alone)) + len(self._winners)
        names = {name: require_column(self.table.columns, name) for name in typed["column"].unique()}
        typed = typed.select(pl.col("column").replace(names), "value", line=line[typed["row"].to_numpy()])
        return typed.unique(["column", "line"], keep="last").sort("line")

    @cached_property
    def _pairs(self) -> pl.DataFrame:
        """Each row of a cluster that spans both tables, with its sibling or else the other table's first row."""
        rows = self._results.with_columns(self.members["row"], self.members["sibling"])
        row, sibling = pl.col("row"), pl.col("sibling")
        is_left = row < self.left.height
        is_direct = (is_left != (sibling < self.left.height)).fill_null(False)
        first_left, first_right = (
            pl.when(side).then(row).drop_nulls().first().over("ClusterId") for side in (is_left, ~is_left)
        )
        other = pl.when(is_direct).then(sibling).when(is_left).then(first_right).otherwise(first_left)
        rows = rows.with_columns(
            pl.when(is_direct).then(pl.col("MatchingScore", "RuleId", "RuleName")), other=other, direct=is_direct
        )
        rows = rows.drop_nulls("other").with_columns(
            left=pl.min_horizontal("row", "other"), right=pl.max_horizontal("row", "other")
        )
        return rows.sort("left", "right", "direct").unique(["left", "right"], keep="last", maintain_order=True)

    @property
    def _right(self) -> pl.DataFrame:
        return self.options.against.table if self.options.against else self.left.clear()

    def _has(self, rows: pl.Series) -> Flags:
        has = np.zeros(self.table.height, np.bool_)
        has[rows.to_numpy()] = True
        return has


def _overridden(cells: pl.Series, typed: pl.DataFrame) -> pl.Series:
    """A typed column keeps its type if every override fits it, and is otherwise written as text."""
    values = typed["value"]
    fitted = values.cast(cells.dtype, strict=False) if cells.dtype.is_numeric() or cells.dtype == pl.Date else values
    if fitted.dtype == cells.dtype and fitted.null_count() == values.null_count():
        return cells.scatter(typed["line"], fitted)
    return as_text(cells).scatter(typed["line"], values)
