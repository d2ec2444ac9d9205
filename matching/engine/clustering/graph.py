"""Who matches whom, without listing every pair of rows.

Rows that are equal in every compared field, and that no decision tells apart, are one unit. Under each rule a unit has
a profile, which it may share with other units, and links join profiles. So 60,000 equal rows cost as little as one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matching.engine.clustering.components import components, grouped
from matching.engine.fields import Fields
from matching.engine.search.links import Links
from tabular.kernels import Flags, Ints, Longs, inlined, kernel


class Graph(NamedTuple):
    first_row: Ints  # For each unit. Units are numbered in the order of their first rows.
    size: Ints
    profile: Ints  # [unit, rule], or -1 where the rule links it to nothing
    unit_starts: Longs  # For each profile, where its units start.
    units: Ints
    link_starts: Longs  # For each profile, where its links start.
    linked: Ints  # The profile at a link's other end.
    score: NDArray[np.int16]


class Tables(NamedTuple):
    of_row: Ints  # 0 or 1
    allowed: Flags  # [table, table]: whether their rows may be linked


def build_graph(
    fields: Fields, links: Sequence[Links], singled_out: Ints, tables: Tables | None = None
) -> tuple[Graph, Ints]:
    """The graph, and each row's unit: -1 for a row that has no link and is not singled out by a decision."""
    profile = np.full((fields.rows, len(links)), -1, np.int32)
    ends, profiles = [], 0
    for position, (rule, rule_links) in enumerate(zip(fields.rules, links, strict=True)):
        codes, firsts = fields.profiles(rule)
        left, right, score = codes[rule_links.left], codes[rule_links.right], rule_links.score
        if tables:
            codes = 2 * codes + tables.of_row
            left, right, score = _by_table(
                Links(left, right, score), np.bincount(codes, minlength=2 * len(firsts)), tables.allowed
            )
        is_linked = np.zeros(2 * len(firsts) if tables else len(firsts), np.bool_)
        is_linked[left] = is_linked[right] = True
        numbers = np.where(is_linked, np.cumsum(is_linked, dtype=np.int32) + (profiles - 1), -1)
        profile[:, position] = numbers[codes]
        profiles += int(is_linked.sum())
        both_ways = left != right
        ends.append((numbers[left], numbers[right], score))
        ends.append((numbers[right[both_ways]], numbers[left[both_ways]], score[both_ways]))
    sources, targets, scores = (np.concatenate(column) for column in zip(*ends, strict=True))
    link_starts, by_source = grouped(sources, profiles)

    kinds = np.where(
        (profile >= 0).any(axis=1), np.arange(fields.rows, dtype=np.int32) if tables else fields.profiles()[0], -1
    )
    kinds[singled_out] = fields.rows + singled_out
    unit_of, first_row, size = _units(kinds)
    profile = profile[first_row]
    unit_starts, places = grouped(profile.ravel(), profiles)
    units = places // np.int32(len(links))
    return Graph(
        first_row, size, profile, unit_starts, units, link_starts, targets[by_source], scores[by_source]
    ), unit_of


def _by_table(links: Links, rows: Longs, allowed: Flags) -> Links:
    """The links once each profile is split in two, one for each table. `rows` counts the halves' rows."""
    parts = []
    for a, b in np.argwhere(allowed).tolist():
        left, right = 2 * links.left + a, 2 * links.right + b
        kept = (rows[left] > (left == right)) & (rows[right] > 0) & (left <= right)
        parts.append((left[kept], right[kept], links.score[kept]))
    return Links(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def families(graph: Graph, next_bound: Ints) -> Ints:
    """For each unit, the first that links or decisions connect it to."""
    first = graph.units[graph.unit_starts[:-1]]  # Of each profile.
    left = [np.repeat(first, np.diff(graph.unit_starts)), np.repeat(first, np.diff(graph.link_starts)), next_bound]
    right = [graph.units, first[graph.linked], np.arange(len(next_bound), dtype=np.int32)]
    return components(len(next_bound), np.concatenate(left), np.concatenate(right))


@inlined
def units_of(graph: Graph, profile: int) -> tuple[int, int]:
    """Where a profile's units start and end."""
    return graph.unit_starts[profile], graph.unit_starts[profile + 1]


@inlined
def links_of(graph: Graph, profile: int) -> tuple[int, int]:
    """Where a profile's links start and end. The profile -1 has none."""
    return (graph.link_starts[profile], graph.link_starts[profile + 1]) if profile >= 0 else (0, 0)


@kernel
def match_counts(graph: Graph) -> Longs:
    """How many rows each unit's rows match, themselves included, counting a row once however many rules pass it."""
    rows = np.zeros(len(graph.unit_starts), np.int64)
    reach = np.zeros(len(graph.unit_starts), np.int64)
    for profile in range(len(rows) - 1):
        for place in range(*units_of(graph, profile)):
            rows[profile] += graph.size[graph.units[place]]
    for profile in range(len(rows) - 1):
        reach[profile] = 1
        for link in range(*links_of(graph, profile)):
            reach[profile] += rows[graph.linked[link]] - (graph.linked[link] == profile)

    counts = np.empty(len(graph.size), np.int64)
    counted_profile, counted_unit = np.full(len(rows), -1), np.full(len(counts), -1)
    for unit, profiles in enumerate(graph.profile):
        # The rule that reaches furthest is counted wholesale, so a huge set of rows is never walked for each of them.
        widest = 0
        for rule, profile in enumerate(profiles):
            widest = rule if reach[profile] > reach[profiles[widest]] else widest
        counts[unit] = reach[profiles[widest]]
        if len(profiles) == 1 or profiles[widest] < 0:
            continue
        # The unit's own rows are among the widest rule's, unless equal rows may not be linked: then it has only one.
        counted_unit[unit] = unit
        for link in range(*links_of(graph, profiles[widest])):
            counted_profile[graph.linked[link]] = unit
        for rule, profile in enumerate(profiles):
            for link in range(*links_of(graph, -1 if rule == widest else profile)):
                for place in range(*units_of(graph, graph.linked[link])):
                    other = graph.units[place]
                    if counted_unit[other] != unit and counted_profile[graph.profile[other, widest]] != unit:
                        counted_unit[other] = unit
                        counts[unit] += graph.size[other]
    return counts


@kernel
def _units(kinds: Ints) -> tuple[Ints, Ints, Ints]:
    """Number the kinds of row as they appear: each row's unit, and each unit's first row and size."""
    unit_of_kind = np.full(2 * len(kinds), -1, np.int32)
    unit_of = np.full(len(kinds), -1, np.int32)
    first_row, size = np.empty(len(kinds), np.int32), np.zeros(len(kinds), np.int32)
    units = 0
    for row, kind in enumerate(kinds):
        if kind >= 0:
            if unit_of_kind[kind] < 0:
                unit_of_kind[kind], first_row[units] = units, row
                units += 1
            unit_of[row] = unit_of_kind[kind]
            size[unit_of[row]] += 1
    return unit_of, first_row[:units], size[:units]
