"""What stands for a cluster: one whole row, or a golden record whose columns each choose their own value."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, Self, get_args

import numpy as np
import polars as pl

from kb.document import Document, Domain
from kb.standardise import MISSING, standardise
from matching.engine.keys import inverse
from matching.engine.options import MatchOptions
from tabular.columns import find_column, list_names, require_column
from tabular.errors import InputError, require_choice
from tabular.kernels import Ints
from tabular.options import Notation
from tabular.values import as_text, parse_dates

SurvivorRule = Literal["most-complete", "pivot", "longest", "most-complete-and-longest"]
GOLDEN_RULES = ("survivor", "first-filled", "most-frequent", "longest", "latest", "preferred")
EVERY_COLUMN = "*"
_TIME = r"[ t](?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}(?:\.[0-9]+)?))?(?:\s*(?<half>[ap])\.?m)?"


@dataclass(frozen=True)
class GoldenRule:
    rule: str = "first-filled"
    by: str | None = None  # The date column for `latest`; the source column for `preferred`.
    sources: tuple[str, ...] = ()  # The most trusted first.

    def __post_init__(self) -> None:
        require_choice("golden record's rule", self.rule, GOLDEN_RULES)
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
        require_choice("survivor rule", self.rule, get_args(SurvivorRule))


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
    return rows.select("row", "pivot", standing=inverse(rows.select(best_first).to_series().to_numpy()))


def winners(rows: pl.DataFrame, *merits: pl.Expr) -> Ints:
    """For each cluster, in order, the row that is highest in these, and then best in standing."""
    if not merits:
        claims = rows["standing"].to_numpy().astype(np.int64) << 32 | rows["row"].to_numpy()
        starts = np.flatnonzero(np.diff(rows["pivot"].to_numpy(), prepend=-1))
        return np.minimum.reduceat(claims, starts).astype(np.int32)
    ordered = rows.sort("pivot", *merits, "standing", descending=[False, *[True] * len(merits), False], nulls_last=True)
    return ordered.filter(pl.col("pivot").is_first_distinct())["row"].to_numpy()


def golden_origins(
    table: pl.DataFrame, rows: pl.DataFrame, choice: Survivorship, document: Document, options: MatchOptions
) -> dict[str, Ints]:
    """For each column, the row that gives each cluster its value. `rows` are the contenders."""
    rules = {
        name if name == EVERY_COLUMN else require_column(table.columns, name): rule
        for name, rule in choice.golden.items()
    }
    if options.key and (key := find_column(table.columns, options.key)):
        rules.setdefault(key, GoldenRule("survivor"))  # As `entities` has it.
    cells, origins, domains = table[rows["row"]], {}, _domains(table.columns, document, options)
    merits_of = cache(lambda rule: _merits(rule, table, rows["row"], options.notation))
    for name in table.columns:
        rule = rules.get(name, rules.get(EVERY_COLUMN, GoldenRule()))
        values = as_text(cells[name]).str.strip_chars().replace("", None)
        merits = [] if rule.rule == "survivor" else [_worth(values, domains.get(name), options.notation)]
        origins[name] = winners(rows.with_columns(value=values), *merits, *merits_of(rule))
    return origins


def require_sources(table: pl.DataFrame, choice: Survivorship) -> None:
    """A list of sources that are all misspelt would choose nothing, and unseen."""
    for rule in choice.golden.values():
        if rule.by and rule.sources:
            held = as_text(table[require_column(table.columns, rule.by)]).str.strip_chars().drop_nulls().unique()
            if len(held) and not held.str.to_lowercase().is_in([each.lower() for each in rule.sources]).any():
                raise InputError(
                    f"The column '{held.name}' holds none of the sources {list_names([*rule.sources])}. "
                    f"It holds {list_names(held.sort().to_list())}."
                )


def _domains(columns: list[str], document: Document, options: MatchOptions) -> dict[str, Domain]:
    """The domain of each column that has one, whether or not a rule compares it."""
    domains = {domain.name: domain for domain in document.domains}
    found = {}
    for name, column in [*zip(domains, domains, strict=True), *options.mapping.items()]:
        with suppress(InputError):  # The name fits several columns.
            if (domain := find_column(domains, name)) and (own := find_column(columns, column)):
                found[own] = domains[domain]
    return found


def _worth(values: pl.Series, domain: Domain | None, notation: Notation) -> pl.Expr:
    """A value comes before a placeholder, and that before a blank."""
    is_value = values.str.contains(r"[\p{L}\p{N}]")
    if domain:
        # Either reading of a number will do to tell it from a placeholder.
        column = standardise(values, domain, replace(notation, decimal_mark=notation.decimal_mark or "."))
        is_value &= pl.Series(column.codes != MISSING)
    return pl.lit(is_value.cast(pl.Int8) + values.is_not_null().cast(pl.Int8)).fill_null(0)


def _merits(rule: GoldenRule, table: pl.DataFrame, rows: pl.Series, notation: Notation) -> list[pl.Expr]:
    if rule.rule == "most-frequent":
        return [pl.len().over("pivot", pl.col("value").str.to_lowercase()), pl.len().over("pivot", "value")]
    if rule.rule == "longest":
        return [pl.col("value").str.len_chars()]
    if not rule.by:
        return []
    by = as_text(table[require_column(table.columns, rule.by)]).str.strip_chars()
    if rule.rule == "preferred":
        trust = {source.lower(): -place for place, source in enumerate(dict.fromkeys(rule.sources))}
        return [pl.lit(by[rows].str.to_lowercase().replace_strict(trust, default=None, return_dtype=pl.Int32))]
    parsed = parse_dates(by, notation)  # Any row may show the order of day and month.
    if parsed.ambiguous:
        raise InputError(
            f"The dates in '{by.name}' could be day-first or month-first ({parsed.ambiguous}). "
            "Set the date order (--date-order)."
        )
    if not parsed.dates.count() and (by != "").any():
        raise InputError(f"The column '{by.name}' holds no dates, so it cannot say which value is the latest.")
    return [pl.lit(parsed.dates[rows]), pl.lit(_seconds(by[rows]))]


def _seconds(moments: pl.Series) -> pl.Series:
    """Since midnight, of `9:30`, `09:30:15.5` or `9:30 PM`."""
    parts = moments.str.to_lowercase().str.extract_groups(_TIME).struct.unnest()
    hour, minute, second = (pl.col(name).cast(pl.Float64) for name in ("hour", "minute", "second"))
    hour = pl.when(pl.col("half").is_null()).then(hour).otherwise(hour % 12 + 12 * (pl.col("half") == "p"))
    return parts.select(hour * 3600 + minute * 60 + second.fill_null(0)).to_series()
