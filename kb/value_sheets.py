"""A domain's values as a spreadsheet: the leading value first, and its synonyms beside it."""

import polars as pl

from kb.entries import Entry
from tabular.columns import find_column
from tabular.errors import InputError
from tabular.values import as_text

STATUS, CORRECTION = "Status", "Correct to"


def to_sheet(entries: pl.DataFrame) -> pl.DataFrame:
    """Errors and invalid values, if there are any, need two more columns."""
    synonyms = entries.filter(status="synonym").group_by("leader", maintain_order=True).agg(synonyms="value")
    rows = entries.filter(pl.col("status") != "synonym")
    rows = rows.join(synonyms, left_on="value", right_on="leader", how="left", maintain_order="left")
    width = rows.select(pl.col("synonyms").list.len().max()).item() or 0
    columns = [pl.col("synonyms").list.get(n, null_on_oob=True).alias(f"Synonym {n + 1}") for n in range(width)]
    if (rows["status"] != "correct").any():
        columns += [pl.col("status").str.to_titlecase().alias(STATUS), pl.col("leader").alias(CORRECTION)]
    return rows.select(pl.col("value").alias("Value"), *columns)


def status_columns(columns: list[str]) -> list[str]:
    """They count only together, since any list may have a `Status` of its own."""
    found = [column for name in (STATUS, CORRECTION) if (column := find_column(columns, name))]
    return found if len(found) == 2 else []


def from_sheet(table: pl.DataFrame, leading: str, synonyms: list[str]) -> pl.DataFrame:
    """The entries of a table's rows. Cells with no letter or digit are blank."""

    def cells(column: str) -> pl.Series:
        texts = as_text(table[column]).str.strip_chars()
        return texts.set(~texts.str.contains(r"[\p{L}\p{N}]").fill_null(False), None)

    rows = cells(leading).to_frame("value").with_columns(status=pl.lit("correct"), leader=pl.lit(None, pl.String))
    if named := status_columns(table.columns):
        stated, corrections = cells(named[0]).str.to_lowercase(), cells(named[1])
        rows = rows.with_columns(leader=corrections, stated=stated).with_columns(
            status=pl.coalesce("stated", pl.when(pl.col("leader").is_not_null()).then(pl.lit("error")), "status")
        )
        fits = pl.col("status").is_in(["correct", "error", "invalid"])
        fits &= (pl.col("status") == "error") == pl.col("leader").is_not_null()
        if len(wrong := rows.drop_nulls("value").filter(~fits)):
            raise InputError(
                f"The status of '{wrong['value'][0]}' must be Correct, Invalid, or Error with a '{CORRECTION}' value."
            )
    beside = [
        pl.DataFrame({"value": cells(column), "leader": rows["value"]}).with_columns(status=pl.lit("synonym"))
        for column in synonyms
        if column != leading
    ]
    entries = pl.concat(part.select(*Entry._fields) for part in (rows, *beside)).drop_nulls("value")
    if len(orphans := entries.filter(pl.col("leader").is_null(), status="synonym")):
        raise InputError(f"The synonym '{orphans['value'][0]}' has no leading value beside it.")
    return entries.filter(pl.col("value").ne_missing(pl.col("leader")))
