"""Small pieces of graph plumbing."""

import numpy as np

from tabular.kernels import Ints, Longs, inner, kernel


@kernel
def components(size: int, left: Ints, right: Ints) -> Ints:
    """For each node, the lowest node that it is connected to."""
    parent = np.arange(size).astype(np.int32)
    for link in range(len(left)):
        a, b = _root(parent, left[link]), _root(parent, right[link])
        parent[max(a, b)] = min(a, b)
    for node in range(size):
        parent[node] = parent[parent[node]]
    return parent


@inner
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def grouped(keys: Ints, size: int) -> tuple[Longs, Ints]:
    """Places by their key: key k has places[starts[k]:starts[k + 1]], in order. Negative keys are left out."""
    starts = np.zeros(size + 1, np.int64)
    for key in keys:
        if key >= 0:
            starts[key] += 1
    for key in range(size):
        starts[key + 1] += starts[key]
    places = np.empty(starts[size], np.int32)
    for place in range(len(keys) - 1, -1, -1):
        if keys[place] >= 0:
            starts[keys[place]] -= 1
            places[starts[keys[place]]] = place
    return starts, places


def spread(starts: Longs, sizes: Ints | Longs) -> tuple[Longs, Longs]:
    """Every place in these stretches, and the stretch that each is in."""
    stretch = np.repeat(np.arange(len(sizes)), sizes)
    return (starts - np.cumsum(sizes) + sizes)[stretch] + np.arange(len(stretch)), stretch
