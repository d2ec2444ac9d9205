"""Passing pairs that are left across clusters, which a person should look at."""

import numpy as np

from matching.engine.clustering.admission import NONE, Limits
from matching.engine.clustering.graph import Graph, links_of, units_of
from tabular.kernels import Flags, Ints, kernel

MIXED = -2


@kernel
def rivals(graph: Graph, limits: Limits, pivots: Ints) -> tuple[Ints, Flags]:
    """Each unit's best match outside its cluster, or NONE; and whether a blank of its own let that pair pass.

    A cluster that a person has said the unit differs from is no rival.
    """
    home = np.empty(len(graph.unit_starts) - 1, np.int32)
    for profile in range(len(home)):
        start, end = units_of(graph, profile)
        home[profile] = pivots[graph.units[start]]
        for place in range(start + 1, end):
            home[profile] = home[profile] if home[profile] == pivots[graph.units[place]] else MIXED

    rival, by_blank = np.full(len(pivots), NONE, np.int32), np.zeros(len(pivots), np.bool_)
    refused_by = np.full(len(pivots), NONE, np.int32)
    for unit in range(len(pivots)):
        for place in range(limits.different_starts[unit], limits.different_starts[unit + 1]):
            refused_by[pivots[limits.different[place]]] = unit
        refused_by[pivots[unit]], best = unit, 0
        for rule in range(graph.profile.shape[1]):
            for link in range(*links_of(graph, graph.profile[unit, rule])):
                if home[graph.linked[link]] == pivots[unit] or graph.score[link] <= best:
                    continue
                for place in range(*units_of(graph, graph.linked[link])):
                    other = graph.units[place]
                    if refused_by[pivots[other]] != unit:
                        rival[unit], best = other, graph.score[link]
                        by_blank[unit] = limits.gaps[unit, rule] & ~limits.gaps[other, rule] != 0
                        break
    return rival, by_blank
