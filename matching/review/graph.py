"""A cluster's links as a small picture: the pivot in the middle, and each row one ring beyond its sibling."""

import math
from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from matching.models import Run
from matching.review.clusters import Review
from matching.review.sheet import Sheet

MOST_ROWS = 24
WIDTH, HEIGHT, MARGIN = 640, 360, 40


@dataclass(frozen=True)
class Node:
    row: int
    label: str
    x: int
    y: int


@dataclass(frozen=True)
class Edge:
    a: Node
    b: Node
    score: float | None
    role: str  # weakest, sibling (the way to the pivot), or blank for any other passing pair

    @property
    def middle(self) -> tuple[int, int]:
        return (self.a.x + self.b.x) // 2, (self.a.y + self.b.y) // 2


@dataclass(frozen=True)
class LinkGraph:
    nodes: list[Node]  # The pivot first.
    edges: list[Edge]
    weakest: Edge | None


def link_graph(run: Run, review: Review, members: pl.DataFrame) -> LinkGraph | None:
    """Of a larger cluster it shows the most weakly linked rows, with those that they hang from."""
    if len(members) < 3:
        return None
    pivot, weakest_first = members["pivot"][0], members[1:].sort("score", "row", nulls_last=True)
    siblings = dict(weakest_first.select("row", "sibling").iter_rows())
    shown = {pivot: None}
    for row in siblings:
        while row not in shown and len(shown) < MOST_ROWS:
            shown[row], row = None, siblings[row]
    tree = {row: siblings[row] if siblings[row] in shown else pivot for row in shown if row != pivot}
    sheet = Sheet(run, shown)
    nodes = {row: Node(row, sheet.label(row)[:16], x, y) for row, (x, y) in _places(pivot, tree).items()}
    scores = {frozenset((a, b)): score for a, b, score, _ in review.stored.links(list(shown)).iter_rows()}
    ways = {frozenset(pair) for pair in tree.items() if siblings[pair[0]] == pair[1]}
    weakest = None if weakest_first["score"][0] is None else frozenset(weakest_first.select("row", "sibling").row(0))
    edges = []
    for pair in [*(scores.keys() - ways), *ways]:
        a, b = sorted(pair)
        role = "weakest" if pair == weakest else "sibling" if pair in ways else ""
        edges.append(Edge(nodes[a], nodes[b], scores.get(pair), role))
    return LinkGraph(list(nodes.values()), edges, next((edge for edge in edges if edge.role == "weakest"), None))


def _places(pivot: int, siblings: dict[int, int]) -> dict[int, tuple[int, int]]:
    """Each row gets a share of its sibling's arc, by how many rows end up hanging from it."""
    children = defaultdict(list)
    for row, sibling in siblings.items():
        children[sibling].append(row)

    def leaves(row: int) -> int:
        return sum(map(leaves, children[row])) or 1

    polar = {}

    def place(row: int, depth: int, start: float, arc: float) -> None:
        polar[row] = depth, start + arc / 2
        for child in children[row]:
            share = arc * leaves(child) / leaves(row)
            place(child, depth + 1, start, share)
            start += share

    # Short of a full turn where there are two branches, which would otherwise lie on one line through the pivot.
    arc = math.tau * (2 / 3 if leaves(pivot) == 2 else 1)
    place(pivot, 0, (math.pi - arc) / 2, arc)
    xs = _stretched([depth * math.cos(angle) for depth, angle in polar.values()], WIDTH, 2 * MARGIN)
    ys = _stretched([depth * math.sin(angle) for depth, angle in polar.values()], HEIGHT, MARGIN)
    return dict(zip(polar, zip(xs, ys, strict=True), strict=True))


def _stretched(places: list[float], size: int, margin: int) -> list[int]:
    middle, span = (max(places) + min(places)) / 2, max(max(places) - min(places), 1)
    return [round(size / 2 + (place - middle) / span * (size - 2 * margin)) for place in places]
