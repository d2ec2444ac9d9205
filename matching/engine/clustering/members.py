"""From links and decisions to the table of which row is in which cluster, and why."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from kb.document import ClusterMode
from matching.engine.clustering.admission import NONE, Limits, gaps_of, new_scorer
from matching.engine.clustering.clusters import grow_clusters, new_job
from matching.engine.clustering.components import components, grouped, spread
from matching.engine.clustering.contradictions import consistent
from matching.engine.clustering.decisions import Decisions, sides
from matching.engine.clustering.graph import Graph, Tables, build_graph, match_counts
from matching.engine.clustering.rivals import rivals
from matching.engine.fields import Fields
from matching.engine.search.links import Links, best_rules
from matching.engine.two_tables import Linking
from matching.engine.work import Work
from tabular.kernels import Ints

DECISION = -1  # In place of a rule.
BLANK_BRIDGE = "A blank lets it match a row outside its cluster"
OUTSIDE_MATCH = "It also matches a row outside its cluster"
FLAGS = pl.Enum([OUTSIDE_MATCH, BLANK_BRIDGE])


class Rows(NamedTuple):
    """What clustering knows of the rows that `Fields` holds, beside their values."""

    position: Ints  # In the table.
    rank: Ints  # In the order of the table's keys.
    filled: Ints  # How many cells have a value.
    linking: Linking | None = None


def cluster(
    fields: Fields, links: Sequence[Links], rows: Rows, mode: ClusterMode, decisions: Decisions, work: Work = Work()
) -> pl.DataFrame:
    """One line for each row of each cluster, by cluster and pivot first. Rows are positions in the table.

    The columns are row, pivot, sibling, score, rule, approved, flag, rival, rank and filled.
    """
    agreeing = _agreeing(fields, rows)
    decided = consistent(decisions.among(rows.position), rows.position, agreeing)
    tables = rows.linking and Tables((rows.position >= rows.linking.first_right).astype(np.int32), rows.linking.allowed)
    graph, unit_of = build_graph(fields, links, decided.rows(), tables)
    row_starts, unit_rows = grouped(unit_of, len(graph.size))
    lead = _most_complete(unit_rows, row_starts[:-1], rows.filled)
    approval = decided.approvals(fields.rows)
    limits = _limits(fields, graph, unit_of, decided, list(agreeing.values()), mode)
    job = new_job(graph, limits, new_scorer(fields.values, fields.rules, graph.first_row), mode)

    connections = match_counts(graph)
    if tables and rows.linking and rows.linking.pairing != "many-to-many":
        connections[tables.of_row[lead] == 1] = fields.rows  # A master's row leads its cluster.
    connections[unit_of[list(decided.pivots)]] = fields.rows + 1
    units, pivots, siblings = grow_clusters(job, _best_first(connections, lead, rows.filled), approval[lead] >= 0, work)
    rival, by_blank = np.full(len(lead), NONE, np.int32), np.zeros(len(lead), np.bool_)
    if mode != "overlapping":
        rival, by_blank = rivals(graph, limits, job.clusters.pivot)

    kept = np.bincount(pivots, graph.size[units], len(lead))[pivots] > 1
    units, pivots, siblings = units[kept], pivots[kept], siblings[kept]
    places, line = spread(row_starts[units], graph.size[units])
    row, unit, pivot = unit_rows[places], units[line], lead[pivots[line]]
    sibling = np.where(siblings == pivots, lead[pivots], graph.first_row[siblings])[line]
    score, rule = np.zeros(len(row), np.int64), np.full(len(row), DECISION, np.int32)
    same = decided.same_as(fields.rows)
    scored = np.flatnonzero(same[row] != same[sibling])
    score[scored], rule[scored] = best_rules(fields, row[scored], sibling[scored], links, work)
    members = pl.DataFrame(
        {
            "row": rows.position[row],
            "pivot": rows.position[pivot],
            "sibling": rows.position[sibling],
            "score": score / 100,
            "rule": rule,
            "approved": (approval[row] >= 0) & (approval[row] == approval[pivot]),
            "flag": pl.Series([OUTSIDE_MATCH, BLANK_BRIDGE], dtype=FLAGS).gather(by_blank[unit].astype(np.uint32)),
            "rival": np.where(rival == NONE, NONE, rows.position[graph.first_row[rival]])[unit],
            "rank": rows.rank[row],
            "filled": rows.filled[row],
        }
    )
    is_member = pl.col("row") != pl.col("pivot")
    return members.with_columns(
        pl.when(is_member).then(pl.col("sibling", "rule")),
        pl.when(is_member & (pl.col("rule") != DECISION)).then("score"),
        pl.when(pl.col("rival") != NONE).then(pl.col("flag", "rival")),
    ).sort(pl.col("pivot").cast(pl.Int64) * 2**32 + is_member * (pl.col("row") + 1))


def _agreeing(fields: Fields, rows: Rows) -> dict[str, Ints]:
    """Each row's value in the columns that must agree within a cluster, under the words for a breach."""
    named = zip(fields.document.must_agree, fields.must_agree, strict=True)
    columns = {f"they differ in '{name}', which must agree": fields.columns[field].codes for name, field in named}
    exclusive = rows.linking.exclusive(rows.position) if rows.linking else []
    return columns | {
        f"rows of the {table} table never merge": ids
        for table, ids in zip(("second", "first"), exclusive, strict=False)
    }


def _most_complete(rows: Ints, starts: np.ndarray, filled: Ints) -> Ints:
    """Of each stretch of rows, the most complete, and of those the first."""
    best = np.minimum.reduceat((-filled[rows].astype(np.int64) << 32) + rows, starts) if len(rows) else rows
    return (best.astype(np.int64) & 0xFFFFFFFF).astype(np.int32)


def _best_first(connections: np.ndarray, lead: Ints, filled: Ints) -> Ints:
    keys = (-connections << 38) - (np.minimum(filled[lead], 0x3FFF).astype(np.int64) << 24) + lead
    return np.argsort(keys).astype(np.int32)


def _limits(
    fields: Fields, graph: Graph, unit_of: Ints, decided: Decisions, columns: list[Ints], mode: ClusterMode
) -> Limits:
    units = len(graph.size)
    left, right = sides(decided.same) if mode == "overlapping" else decided.together()
    starts, bound = grouped(components(units, unit_of[left], unit_of[right]), units)
    sizes = np.diff(starts)
    following = np.arange(1, units + 1)
    following[starts[1:][sizes > 0] - 1] = starts[:-1][sizes > 0]
    next_bound = np.empty(units, np.int32)
    next_bound[bound] = bound[following]

    agreeing = np.empty((units, len(columns)), np.int32)
    for place, values in enumerate(columns):
        agreeing[:, place] = values[graph.first_row]
    gaps = np.zeros(graph.profile.shape, np.int64)
    if mode == "bounded":
        gaps = gaps_of(fields.values, fields.rules, graph.first_row)
    different = unit_of[sides(decided.different)]
    different_starts, places = grouped(different.ravel(), units)
    return Limits(next_bound, agreeing, gaps, different_starts, different[::-1].ravel()[places])
