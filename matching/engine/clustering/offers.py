"""A unit's matches, best first: by score, then by key, then by rule. Each is one number that sorts that way."""

from matching.engine.clustering.admission import NONE, Clusters, Limits, kept_apart
from matching.engine.clustering.graph import Graph, links_of, units_of
from tabular.kernels import Longs, inlined, wide

# Which matches are wanted. Any other number stands for those in a cluster, at most that many links from its pivot.
FREE, EITHER = -1, -2
ANY_DEPTH = 1 << 30
SMALL_FAMILY = 64
_WORST = 1 << 62


@inlined
def list_matches(graph: Graph, limits: Limits, clusters: Clusters, unit: int, wanted: int, offers: Longs) -> int:
    """Fill `offers`, and say how many there are. Of equal matches that are in clusters, only the first few count."""
    count = 0
    for rule in range(graph.profile.shape[1]):
        for link in range(*links_of(graph, graph.profile[unit, rule])):
            place, end = _places(graph, clusters, link, wanted)
            for _ in range(end - place if wanted == FREE else SMALL_FAMILY):
                place = _next_wanted(graph, limits, clusters, unit, wanted, place, end)
                if place == end:
                    break
                offers[count] = _pack(graph.score[link], graph.units[place], rule)
                count, place = count + 1, place + 1
    _sort(offers, count)
    return count


@inlined
def best_match(graph: Graph, limits: Limits, clusters: Clusters, unit: int, wanted: int) -> int:
    best = _WORST
    for rule in range(graph.profile.shape[1]):
        for link in range(*links_of(graph, graph.profile[unit, rule])):
            place, end = _places(graph, clusters, link, wanted)
            place = _next_wanted(graph, limits, clusters, unit, wanted, place, end)
            if place < end:
                best = min(best, _pack(graph.score[link], graph.units[place], rule))
    return NONE if best == _WORST else unpack(best)[0]


@inlined
def unpack(offer: int) -> tuple[int, int]:
    """The unit and the rule."""
    return offer >> 16 & 0xFFFFFF, offer & 0xFFFF


@inlined
def _pack(score: int, unit: int, rule: int) -> int:
    return ((10_000 - wide(score)) << 24 | unit) << 16 | rule


@inlined
def _places(graph: Graph, clusters: Clusters, link: int, wanted: int) -> tuple[int, int]:
    """The units at a link's other end, unless their count shows that none is wanted."""
    start, end = units_of(graph, graph.linked[link])
    free = clusters.free[graph.linked[link]]
    return (end, end) if wanted != EITHER and free == (0 if wanted == FREE else end - start) else (start, end)


@inlined
def _next_wanted(graph: Graph, limits: Limits, clusters: Clusters, unit: int, wanted: int, place: int, end: int) -> int:
    while place < end:
        other = graph.units[place]
        fits = wanted == FREE if clusters.pivot[other] == NONE else clusters.depth[other] <= wanted
        if (fits or wanted == EITHER) and other != unit and not kept_apart(limits, unit, other):
            break
        place += 1
    return place


@inlined
def _sort(values: Longs, count: int) -> None:
    """Shell's sort, as NumPy's allocates."""
    gap = count
    while gap > 1:
        gap = 1 if gap < 8 else gap * 5 // 11
        for place in range(gap, count):
            value = values[place]
            while place >= gap and values[place - gap] > value:
                values[place], place = values[place - gap], place - gap
            values[place] = value
