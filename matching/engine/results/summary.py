"""A run in numbers."""

from typing import Any

import polars as pl

from kb.document import Document
from matching.engine.clustering.members import DECISION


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
