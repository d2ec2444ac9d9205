"""A matching run's tables, as the review leaves them."""

from dataclasses import replace
from functools import partial

import polars as pl

from matching.engine.results.outputs import Outputs
from matching.kinds import Download
from matching.match.inputs import Inputs
from matching.match.survivors import survivorship
from matching.models import Run
from matching.review.entities import id_changes, settled
from matching.review.exchange import decisions_table, overrides_table
from matching.review.ledger import identities

OUTPUTS = {
    "matched": ("Matched rows", "Every row in a cluster, with its cluster, sibling, score, rule and status."),
    "unmatched": ("Unmatched rows", "The rows that are in no cluster, as they came."),
    "both": ("In both tables", "Each left row beside the right row that it matches."),
    "left_only": ("Left only", "The first table's rows that have no match in the second."),
    "right_only": ("Right only", "The second table's rows that have no match in the first."),
    "survivors": ("Survivors", "The table without its duplicates: one row for each cluster, then the unmatched rows."),
    "golden": (
        "Golden records",
        "As the survivors, but each column takes its cluster's best value, or one that you typed.",
    ),
    "golden_origins": ("Origins of golden values", "For each cell of the golden records, the row that it came from."),
    "entities": ("Keys and survivors", "Every key, with its lasting EntityId and the key of its survivor."),
    "entity_changes": (
        "Changed entity ids",
        "What became of each id of the run before that was merged, split or deleted.",
    ),
    "decisions": (
        "Decisions",
        "The decisions that stand, with who and when. For another project, or matchwell match --decisions.",
    ),
    "overrides": ("Typed values", "The values typed into golden records. For matchwell match --overrides."),
}


def downloads(run: Run) -> dict[str, Download]:
    offered = {
        **dict.fromkeys(["both", "left_only", "right_only"], bool(run.other_table_id)),
        **dict.fromkeys(["survivors", "golden", "golden_origins"], not run.overlaps),
        "entities": bool(run.key),
        "entity_changes": bool(run.summary["since"]),
        "overrides": not run.overlaps and bool(run.key),
    }
    return {
        name: Download(*words, partial(_table, run, name)) for name, words in OUTPUTS.items() if offered.get(name, True)
    }


def _table(run: Run, name: str) -> pl.DataFrame:
    review, entities = settled(run)
    match name:
        case "decisions":
            return decisions_table(run, review)
        case "overrides":
            return overrides_table(run, review)
        case "entity_changes":
            return id_changes(review, entities)
    inputs, keys = Inputs(run), identities(run).select("key").collect().to_series()
    members, choice = review.in_output_order(), survivorship(run, review)
    return Outputs(inputs.table, members, inputs.document, inputs.options, replace(entities, keys=keys), choice)[name]
