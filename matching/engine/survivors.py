"""What stands for a cluster: one whole row, or a golden record whose columns each choose their own value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Self, get_args

import numpy as np
import polars as pl

from matching.engine.options import require_choice
from tabular.columns import require_column
from tabular.errors import InputError
from tabular.kernels import Ints
from tabular.options import Notation
from tabular.values import as_text, parse_dates

SurvivorRule = Literal["most-complete", "pivot", "longest", "most-complete-and-longest"]
GOLDEN_RULES = ("survivor", "first-filled", "most-frequent", "longest", "latest", "preferred")
EVERY_COLUMN = "*"


@dataclass(frozen=True)
class GoldenRule:
    rule: str = "first-filled"
    by: str | None = None  # The date column for `latest`; the source column for `preferred`.
    sources: tuple[str, ...] = ()  # The most trusted first.

    def __post_init__(self) -> None:
        require_choice("A golden record's rule", self.rule, GOLDEN_RULES)
        if (self.rule in ("latest", "preferred")) != bool(self.by) or (self.rule == "preferred") != bool(self.sources):
            raise InputError("Only these rules take a column: latest:DATE_COLUMN and preferred:SOURCE_COLUMN:A,B,…")

    @classmethod
    def parse(cls, text: str) -> Self:
        """From `longest`, `latest:Updated` or `preferred:System:CRM,Billing`."""
        rule, by, sources = (part.strip() for part in [*text.split(":", 2), "", ""][:3])
        return cls(rule.lower(), by or None, tuple(filter(None, map(str.strip, sources.split(",")))))


@dataclass(frozen=True)
class Survivorship:
    rule: SurvivorRule = "most-complete"
    approved_only: bool = False  # Then every row of a cluster that is only proposed survives.
    golden: Mapping[str, GoldenRule] = field(default_factory=dict)  # By column, or EVERY_COLUMN.
    overrides: pl.DataFrame | None = None  # row, column and value, for the golden record of that row's cluster.

    def __post_init__(self) -> None:
        require_choice("The survivor rule", self.rule, get_args(SurvivorRule))


def contenders(
    table: pl.DataFrame, members: pl.DataFrame, choice: Survivorship, first_master: int | None
) -> pl.DataFrame:
    """The rows that merge, with their pivots and their `standing`: the lower, the better its claim to survive."""
    rows = members.filter("approved") if choice.approved_only else members
    merits = [pl.col("filled")] if "complete" in choice.rule else []
    if "longest" in choice.rule:
        lengths = [as_text(cells).str.strip_chars().str.len_chars().fill_null(0) for cells in table[rows["row"]]]
        merits.append(pl.lit(pl.DataFrame(lengths).sum_horizontal()))
    if choice.rule == "pivot":
        merits.append(pl.col("row") == pl.col("pivot"))
    if first_master is not None:
        merits.insert(0, pl.col("row") >= first_master)
    best_first = pl.arg_sort_by([*merits, "rank"], descending=[True] * len(merits) + [False])
    standing = np.empty(rows.height, np.int32)
    standing[rows.select(best_first).to_series().to_numpy()] = np.arange(rows.height)
    return rows.select("row", "pivot", standing=standing)


def winners(rows: pl.DataFrame, *merits: pl.Expr) -> Ints:
    """For each cluster, in order, the row that is highest in these, and then best in standing."""
    if not merits:
        return rows.filter(pl.col("standing") == pl.col("standing").min().over("pivot"))["row"].to_numpy()
    ordered = rows.sort("pivot", *merits, "standing", descending=[False, *[True] * len(merits), False], nulls_last=True)
    return ordered.filter(pl.col("pivot").is_first_distinct())["row"].to_numpy()


def golden_origins(
    table: pl.DataFrame, rows: pl.DataFrame, choice: Survivorship, notation: Notation
) -> dict[str, Ints]:
    """For each column, the row that gives each cluster its value. `rows` are the contenders."""
    rules = {
        name if name == EVERY_COLUMN else require_column(table.columns, name): rule
        for name, rule in choice.golden.items()
    }
    cells, origins = table[rows["row"]], {}
    for name in table.columns:
        rule = rules.get(name, rules.get(EVERY_COLUMN, GoldenRule()))
        valued = rows.with_columns(value=as_text(cells[name]).str.strip_chars().replace("", None))
        merits = [] if rule.rule == "survivor" else [pl.col("value").is_not_null(), *_merits(rule, cells, notation)]
        origins[name] = winners(valued, *merits)
    return origins


def _merits(rule: GoldenRule, cells: pl.DataFrame, notation: Notation) -> list[pl.Expr]:
    if rule.rule == "most-frequent":
        return [pl.len().over("pivot", pl.col("value").str.to_lowercase()), pl.len().over("pivot", "value")]
    if rule.rule == "longest":
        return [pl.col("value").str.len_chars()]
    if not rule.by:
        return []
    by = as_text(cells[require_column(cells.columns, rule.by)]).str.strip_chars()
    if rule.rule == "preferred":
        trust = {source.lower(): -place for place, source in enumerate(dict.fromkeys(rule.sources))}
        return [pl.lit(by.str.to_lowercase().replace_strict(trust, default=None, return_dtype=pl.Int32))]
    parsed = parse_dates(by, notation)
    if parsed.ambiguous:
        raise InputError(
            f"The dates in '{by.name}' could be day-first or month-first ({parsed.ambiguous}). Set the date order."
        )
    if not parsed.dates.count() and (by != "").any():
        raise InputError(f"The column '{by.name}' holds no dates, so it cannot say which value is the latest.")
    return [pl.lit(parsed.dates), pl.lit(by.str.extract(r"[ T](\d\d:\d\d.*)"))]
