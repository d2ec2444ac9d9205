"""Apply a reviewer's decisions to a lookup: `same` names a row's match, and `different` rules one out."""

from dataclasses import replace

import numpy as np
import polars as pl

from matching.engine.fuzzy.decisions import Naming, contradiction, namings, read_lines
from matching.engine.fuzzy.index import CONFIDENCE, Index, as_matches, find_matches
from matching.engine.fuzzy.lookup import REVIEWED, Lookup
from matching.engine.fuzzy.search import Aim, compare
from matching.engine.keys import inverse
from matching.engine.work import Work
from tabular.options import Notation


def review(
    result: Lookup,
    index: Index,
    decisions: pl.DataFrame,
    *,
    key: str | None = None,
    reference_key: str | None = None,
    named_by: tuple[Naming, Naming] | None = None,
    exhaustive: bool = False,
    notation: Notation = Notation(),
) -> Lookup:
    """Apply all decisions to a result that has had none. Only the rows that they name are looked up again.

    A caller that reviews again and again keeps its `namings`, and gives them in place of the keys.
    """
    index = replace(index, comparison=index.comparison.in_input(result.table.columns))
    lines = read_lines(decisions)
    sides = named_by or namings(result.table, index.table, index.comparison, key, reference_key)
    left, right = _named(lines, "left", sides[0]), _named(lines, "right", sides[1])
    pairs = lines.join(left, on="line").join(right.rename({"row": "reference_row"}), on="line")
    clashes = pairs.filter(pl.col("same").n_unique().over("row", "reference_row") > 1).sort("line")
    if len(clashes):
        raise contradiction(clashes["left"][0], clashes["right"][0])

    rows = pairs["row"].unique().sort()
    decided = result.table[rows]
    pairs = pairs.with_columns(rows.search_sorted(pairs["row"]).alias("row"))
    most = int(np.bincount(pairs["row"].to_numpy(), minlength=1).max())
    aim = Aim(result.cut.top + most, exhaustive)
    chosen = _chosen(pairs.filter("same"), decided, index, notation)
    # Where one match is wanted, a row that has been given one needs no search.
    settled = chosen["row"] if result.cut.top == 1 else chosen["row"].clear()
    searched = pl.int_range(len(rows), dtype=pl.UInt32, eager=True)
    searched = searched.filter(~searched.is_in(settled.implode()))
    others, _ = find_matches(index, decided[searched], aim, notation, result.match_share, Work())
    others = others.with_columns(row=searched.gather(others["row"]))
    others = others.join(pairs, on=["row", "reference_row"], how="anti", maintain_order="left")
    overruled = pl.col("row").is_in(chosen["row"].implode())
    others = others.with_columns(pl.when(overruled).then(0.0).otherwise(CONFIDENCE).alias(CONFIDENCE))
    revised = pl.concat([chosen, others], how="diagonal").filter(pl.int_range(pl.len()).over("row") < result.cut.top)
    untouched = result.matches.filter(~pl.col("row").is_in(rows.implode()))
    matches = pl.concat([untouched, revised.with_columns(row=rows.gather(revised["row"]))], how="diagonal")
    matches = matches.sort("row", maintain_order=True).with_columns(pl.col(REVIEWED).fill_null(False))
    return replace(result, matches=matches, unused_decisions=len(lines) - pairs["line"].n_unique())


def _named(lines: pl.DataFrame, side: str, naming: Naming) -> pl.DataFrame:
    """Each `line` with every `row` that one of its sides names."""
    wanted = lines.select("line", name=naming.named(lines[side])).filter(pl.col("name") != "")
    rows = naming.names.is_in(wanted["name"].implode()).arg_true()
    return wanted.join(pl.DataFrame({"row": rows, "name": naming.names.gather(rows)}), on="name").drop("name")


def _chosen(pairs: pl.DataFrame, table: pl.DataFrame, index: Index, notation: Notation) -> pl.DataFrame:
    """One match for each row. A later decision replaces an earlier one, and of equal rows the usual one is taken."""
    pairs = pairs.with_columns(place=inverse(index.rows)[pairs["reference_row"].to_numpy()])
    pairs = pairs.sort("line", "place", descending=[True, False]).unique("row", keep="first", maintain_order=True)
    rows, others = pairs["row"].to_numpy(), pairs["reference_row"].to_numpy()
    side, distinct_row = index.prepare(table, notation)
    reference = index.reference
    similarity, columns, _ = compare(
        side, distinct_row[rows], reference.side, reference.distinct_row[others], index.scales
    )
    return as_matches(index, rows, others, similarity, np.ones(len(rows)), columns).with_columns(
        pl.lit(True).alias(REVIEWED)
    )
