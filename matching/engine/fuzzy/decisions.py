"""A reviewer's corrections: lines of `left`, `right` and `decision`, which name rows by their values or their keys."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from kb.words import words
from matching.engine.fuzzy.options import Comparison
from matching.engine.fuzzy.sides import spelling_of
from matching.engine.keys import as_in_table, read_keys
from tabular.columns import find_column, require_column
from tabular.errors import InputError
from tabular.values import as_text

BETWEEN_COLUMNS = " | "


def labels(table: pl.DataFrame, columns: list[str]) -> pl.Series:
    """How a decision names each row: by its compared cells, the fuzzy ones first."""
    cells = [as_text(table[column]).fill_null("") for column in columns]
    return pl.select(pl.concat_str(cells, separator=BETWEEN_COLUMNS).alias("value")).to_series()


def plain(names: pl.Series, comparison: Comparison) -> pl.Series:
    """Labels as they are matched, so that a correction holds for a value in any letter case."""
    several = len(comparison.columns) > 1
    return words(names.str.replace_all("|", " ǀ ", literal=True) if several else names, spelling_of(comparison))


@dataclass(frozen=True)
class Naming:
    """How decisions name the rows of one of a lookup's tables."""

    table: pl.DataFrame
    columns: list[str]  # Those that are compared.
    key: str | None
    comparison: Comparison
    what: str

    @cached_property
    def names(self) -> pl.Series:
        """Rows of the same name share their decisions. No decision can name a blank."""
        if self.key is not None:
            return keys(self.table, self.key, self.what).fill_null("")
        return self.named(labels(self.table, self.columns))

    def named(self, written: pl.Series) -> pl.Series:
        return (
            plain(written, self.comparison) if self.key is None else as_in_table(written.str.strip_chars(), self.names)
        )

    def written(self, row: int) -> str:
        return self.shown(row) if self.key is None else str(self.names[row])

    def shown(self, row: int) -> str:
        return str(labels(self.table[[row]], self.columns).item())


def namings(
    table: pl.DataFrame, reference: pl.DataFrame, comparison: Comparison, key: str | None, reference_key: str | None
) -> tuple[Naming, Naming]:
    columns = comparison.columns
    return (
        Naming(table, [each.column for each in columns], key, comparison, "input"),
        Naming(reference, [each.reference_name for each in columns], reference_key, comparison, "reference"),
    )


def keys(table: pl.DataFrame, key: str, what: str) -> pl.Series:
    values = read_keys(table, key, what)
    repeated = (values.is_duplicated() & values.is_not_null()).arg_true()
    if len(repeated):
        first, second = (values == values[repeated[0]]).arg_true()[:2]
        raise InputError(f"The {what}'s key '{values[first]}' occurs twice, in rows {first + 1:,} and {second + 1:,}.")
    return values


def read_lines(decisions: pl.DataFrame) -> pl.DataFrame:
    """`line` counts from 1, `same` is true or false, and `when` is blank if the table does not say."""
    names = ("left", "right", "decision")
    cells = {name: as_text(decisions[require_column(decisions.columns, name, "table of decisions")]) for name in names}
    when = as_text(decisions[column]) if (column := find_column(decisions.columns, "when")) else pl.lit("")
    lines = pl.DataFrame(cells).with_columns(when=when).fill_null("").with_row_index("line", 1)
    # Saved as CSV, a value that looks like a formula has gained an apostrophe.
    lines = lines.with_columns(pl.col("left", "right").str.replace(r"^'(\s*[-=+@])", "$1"))
    lines = lines.with_columns(pl.col("decision").str.strip_chars().str.to_lowercase())
    blanks = pl.sum_horizontal(pl.col(names).str.strip_chars() == "")
    lines = lines.filter(blanks < len(names))
    for line, _, _, decision, _ in lines.filter(~pl.col("decision").is_in(["same", "different"])).head(1).rows():
        raise InputError(f"Decision {line:,} is '{decision}'; it must be 'same' or 'different'.")
    for line in lines.filter(blanks > 0)["line"].head(1):
        raise InputError(f"Decision {line:,} needs both a left and a right value.")
    return lines.select("line", "left", "right", "when", same=pl.col("decision") == "same")


def contradiction(left: str, right: str) -> InputError:
    return InputError(f"The decisions make '{left}' and '{right}' both the same and different. Remove one of them.")
