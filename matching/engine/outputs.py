"""A run's result tables and summary, as users get them."""

from typing import Any

import numpy as np
import polars as pl

from kb.document import Document
from matching.engine.beside import beside
from matching.engine.match import MatchOptions
from matching.engine.members import DECISION

FIRST_RECORD_ID = 1_000_000
DECISION_NAME = "Decision"


def output_names(options: MatchOptions) -> list[str]:
    return ["matched", "unmatched", *([] if options.clusters == "overlapping" else ["survivors"])]


def output_tables(
    table: pl.DataFrame, members: pl.DataFrame, document: Document, options: MatchOptions
) -> dict[str, pl.DataFrame]:
    is_unmatched = np.ones(table.height, np.bool_)
    is_unmatched[members["row"].to_numpy()] = False
    tables = {"matched": matched(table, members, document), "unmatched": table.filter(is_unmatched)}
    if "survivors" in output_names(options):
        most_complete = pl.col("rank") - pl.col("filled").cast(pl.Int64) * 2**32
        best = members.filter(most_complete == most_complete.min().over("pivot"))
        tables["survivors"] = pl.concat([table[best["row"]], tables["unmatched"]])
    return tables


def matched(table: pl.DataFrame, members: pl.DataFrame, document: Document) -> pl.DataFrame:
    def record_id(column: str) -> pl.Expr:
        return pl.col(column).cast(pl.Int64) + FIRST_RECORD_ID

    rule, is_pivot = pl.col("rule"), pl.col("sibling").is_null()
    names = pl.Series([DECISION_NAME, *(rule.name for rule in document.rules)])
    results = members.select(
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
        RuleName=names.gather(members["rule"] - DECISION),
    )
    return beside(table[members["row"]], results)


def summarise(rows: int, members: pl.DataFrame, document: Document) -> dict[str, Any]:
    """`rows` is the table's height."""
    sizes = members["pivot"].rle().struct.field("len")
    by_rule = dict(members["rule"].drop_nulls().value_counts().iter_rows())
    matched_rows = members["row"].n_unique()
    return {
        "knowledge_base": document.name,
        "rows": rows,
        "matched": matched_rows,
        "unmatched": rows - matched_rows,
        "clusters": len(sizes),
        "cluster_sizes": {str(size): count for size, count in sorted(sizes.value_counts().iter_rows())},
        "matches_per_rule": {rule.name: by_rule.get(position, 0) for position, rule in enumerate(document.rules)},
        "matches_by_decision": by_rule.get(DECISION, 0),
        "flagged": members["flag"].count(),
    }
