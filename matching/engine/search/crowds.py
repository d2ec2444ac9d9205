"""Candidates within crowds: rows that links connect, among which each row's few candidates may have left pairs out."""

from collections.abc import Iterator

import numpy as np

from matching.engine.clustering.components import components, grouped
from matching.engine.search.links import Links
from matching.engine.search.sweeps import Sweep, across, onwards

PAIRS = 20_000_000


def crowd_sweeps(links: Links, rows: int) -> Iterator[Sweep]:
    """All pairs within each crowd, the smallest crowds first. Where that costs too much, a few rows meet all the rest.

    Those few become the best connected, so a crowd whose rows all match each other still ends as one cluster.
    """
    crowd = components(rows, links.left, links.right)
    sizes = np.bincount(crowd, minlength=rows)
    starts, members = grouped(np.where(sizes[crowd] > 2, crowd, -1), rows)
    by_size = np.flatnonzero(sizes > 2)[np.argsort(sizes[sizes > 2], kind="stable")]
    affordable = np.cumsum(sizes[by_size] ** 2 // 2) <= PAIRS

    small = np.isin(crowd[members], by_size[affordable])
    whole = members[small]
    yield from onwards(whole, np.searchsorted(crowd[whole], crowd[whole], side="right").astype(np.int32))
    leaders = max(1, PAIRS // 2 // max(int((~small).sum()), 1))
    for large in by_size[~affordable]:
        family = members[starts[large] : starts[large + 1]]
        yield from across(family[:: -(-len(family) // leaders)], family)
