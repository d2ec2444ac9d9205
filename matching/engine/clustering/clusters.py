"""The one clusterer. Units are taken best connected first; each becomes a pivot or joins its best match."""

from typing import NamedTuple

import numpy as np

from kb.document import ClusterMode
from matching.engine.clustering.admission import NONE, Clusters, Limits, Scorer, cuts_off, is_allowed, would_bridge
from matching.engine.clustering.components import grouped
from matching.engine.clustering.graph import Graph, families
from matching.engine.clustering.offers import ANY_DEPTH, EITHER, FREE, SMALL_FAMILY, best_match, list_matches, unpack
from matching.engine.compare.similarity import new_scratch
from matching.engine.work import Work
from tabular.kernels import Flags, Ints, Longs, inlined, inner, kernel, wide

UNITS_PER_CHUNK = 1 << 15


class Job(NamedTuple):
    graph: Graph
    limits: Limits
    scorer: Scorer
    clusters: Clusters
    reach: int  # How many links a unit may be from its pivot.
    offers: Longs  # Working space.
    best: Ints  # Each unit's best match, while units are held back for it; otherwise NONE.


def new_job(graph: Graph, limits: Limits, scorer: Scorer, mode: ClusterMode) -> Job:
    units = len(graph.size)
    pivot, sibling, depth, next_member, last_member = np.full((5, units), NONE, np.int32)
    crossed, has_gaps = np.zeros((2, units), np.int64)
    free = np.diff(graph.unit_starts).astype(np.int32)
    clusters = Clusters(
        pivot, sibling, depth, crossed, next_member, last_member, has_gaps, limits.agreeing.copy(), free
    )
    reach = {"overlapping": 1, "bounded": 2, "chained": ANY_DEPTH}[mode]
    offers = np.empty(graph.profile.size, np.int64)
    return Job(graph, limits, scorer, clusters, reach, offers, np.full(units, NONE, np.int32))


def grow_clusters(job: Job, order: Ints, settled: Flags, work: Work) -> tuple[Ints, Ints, Ints]:
    """Each membership's unit, pivot and sibling. `settled` marks the units of approved clusters."""
    if job.reach == 1:
        return _overlap(job, order)

    def partition(units: Ints) -> None:
        own = job._replace(offers=np.empty_like(job.offers), scorer=job.scorer._replace(scratch=new_scratch()))
        _partition(own, units, settled)

    # Units that nothing connects cannot affect each other. Taken family by family, they also stay in the cache.
    starts, places = grouped(families(job.graph, job.limits.next_bound)[order], len(order))
    cuts = np.unique(starts[np.searchsorted(starts, range(UNITS_PER_CHUNK, len(order), UNITS_PER_CHUNK))])
    work.run(partition, np.split(order[places], cuts))
    members = np.flatnonzero(job.clusters.pivot != NONE).astype(np.int32)
    return members, job.clusters.pivot[members], job.clusters.sibling[members]


@kernel
def _overlap(job: Job, order: Ints) -> tuple[Ints, Ints, Ints]:
    covered, found = np.zeros(len(order), np.bool_), [(NONE, NONE, NONE)]
    for place in range(len(order)):
        pivot = member = wide(order[place])
        if not covered[pivot]:
            _place(job, pivot, pivot, wide(0))
            _grow(job, pivot)
            while member != NONE:
                found.append((member, pivot, wide(job.clusters.sibling[member])))
                covered[member], member = True, wide(job.clusters.next_member[member])
            _release(job, pivot)
    listed = np.empty((3, len(found) - 1), np.int32)
    for place in range(len(found) - 1):
        listed[0, place], listed[1, place], listed[2, place] = found[place + 1]
    return listed[0], listed[1], listed[2]


@inner
def _partition(job: Job, order: Ints, settled: Flags) -> None:
    pivots = job.clusters.pivot
    for place in range(len(order)):
        unit = wide(order[place])
        if settled[unit] and pivots[unit] == NONE:
            _settle(job, unit)
    # The first round holds a unit back from any row that would cut it off from its best match. The second does not.
    for careful in (True, False):
        for place in range(len(order)):
            unit = wide(order[place])
            has_limits = job.limits.agreeing.shape[1] + len(job.limits.different) > 0
            for rule in range(job.graph.profile.shape[1]):
                has_limits |= job.limits.gaps[unit, rule] != 0
            job.best[unit] = _best_match(job, unit, EITHER) if careful and has_limits else NONE
        for place in range(len(order)):
            unit = wide(order[place])
            if pivots[unit] == unit and settled[unit]:
                _grow(job, unit)
            elif pivots[unit] == NONE and not (_is_outskirts(job, unit) and _join(job, unit)):
                _place(job, unit, unit, wide(0))
                if not _grow(job, unit):
                    _release(job, unit)
                    _join(job, unit)
    for place in range(len(order)):
        unit = wide(order[place])
        if pivots[unit] == NONE:
            _place(job, unit, unit, wide(0))


@inner
def _settle(job: Job, pivot: int) -> None:
    """Make a cluster of an approved one's units, each with the sibling that the links give it, nearest first."""
    clusters = job.clusters
    _place(job, pivot, pivot, wide(0))
    member = clusters.next_member[pivot]
    while member != NONE:
        clusters.depth[member], member = ANY_DEPTH, clusters.next_member[member]
    depth = 0
    while True:
        member, waiting, reached = wide(clusters.next_member[pivot]), NONE, False
        while member != NONE:
            for place in range(_list_matches(job, member, depth) if clusters.depth[member] == ANY_DEPTH else 0):
                sibling, rule = unpack(job.offers[place])
                if clusters.pivot[sibling] == pivot:
                    clusters.sibling[member], clusters.depth[member] = sibling, clusters.depth[sibling] + 1
                    clusters.crossed[member] = job.limits.gaps[member, rule] | job.limits.gaps[sibling, rule]
                    clusters.has_gaps[pivot] |= clusters.crossed[member]
                    reached = True
                    break
            waiting = member if waiting == NONE and clusters.depth[member] == ANY_DEPTH else waiting
            member = wide(clusters.next_member[member])
        if waiting == NONE:
            return
        if not reached:
            clusters.depth[waiting] = 0  # Only the decision holds it, and it keeps the pivot as its sibling.
        depth = depth + 1 if reached else 0


@inlined
def _grow(job: Job, pivot: int) -> bool:
    """Let a pivot take its free matches, and in a chain let them take theirs. Says whether any was taken."""
    member, grown = pivot, False
    while member != NONE:
        if job.clusters.depth[member] == 0 or job.reach == ANY_DEPTH:
            for place in range(_list_matches(job, member, FREE)):
                unit, rule = unpack(job.offers[place])
                grown |= job.clusters.pivot[unit] == NONE and _admit(job, unit, member, rule)
        member = wide(job.clusters.next_member[member])
    return grown


@inner
def _join(job: Job, unit: int) -> bool:
    """Join the best match whose cluster admits the unit, or a unit bound to it."""
    bound = unit
    while True:
        for place in range(_list_matches(job, bound, job.reach - 1)):
            sibling, rule = unpack(job.offers[place])
            if _admit(job, bound, sibling, rule):
                return True
        bound = wide(job.limits.next_bound[bound])
        if bound == unit:
            return False


@inlined
def _is_outskirts(job: Job, unit: int) -> bool:
    """Whether a unit and all its free matches are within reach of one cluster, which a new pivot would only split."""
    anchor = _best_match(job, unit, job.reach - 1)
    count = _list_matches(job, unit, FREE) if anchor != NONE else 0
    for place in range(count if count <= SMALL_FAMILY else 0):
        other = _best_match(job, unpack(job.offers[place])[0], job.reach - 1)
        if other == NONE or job.clusters.pivot[other] != job.clusters.pivot[anchor]:
            return False
    return anchor != NONE and count <= SMALL_FAMILY


@inlined
def _admit(job: Job, unit: int, sibling: int, rule: int) -> bool:
    limits, crossed = job.limits, job.limits.gaps[unit, rule] | job.limits.gaps[sibling, rule]
    pivot = job.clusters.pivot[sibling]
    if not is_allowed(limits, job.clusters, pivot, unit):
        return False
    for end, other in ((unit, sibling), (sibling, unit)):
        if job.best[end] not in (NONE, other) and cuts_off(limits, job.scorer, end, job.best[end], other, rule):
            return False
    if crossed | job.clusters.has_gaps[pivot] and would_bridge(job.scorer, job.clusters, unit, sibling, crossed):
        return False
    _place(job, unit, sibling, crossed)
    return True


@inlined
def _place(job: Job, unit: int, sibling: int, crossed: int) -> None:
    """Add a unit, and those bound to it, to its sibling's cluster. A unit that is its own sibling starts a cluster."""
    clusters, bound = job.clusters, unit
    pivot, depth = (unit, 0) if sibling == unit else (clusters.pivot[sibling], clusters.depth[sibling] + 1)
    while True:
        clusters.pivot[bound], clusters.sibling[bound], clusters.depth[bound] = pivot, sibling, depth
        clusters.crossed[bound], clusters.next_member[bound] = crossed, NONE
        if bound != pivot:
            clusters.next_member[clusters.last_member[pivot]] = bound
        clusters.last_member[pivot] = bound
        clusters.has_gaps[pivot] |= crossed
        for domain in range(clusters.agreed.shape[1]):
            clusters.agreed[pivot, domain] = max(clusters.agreed[pivot, domain], job.limits.agreeing[bound, domain])
        _count_free(job, bound, wide(-1))
        bound, sibling, crossed = wide(job.limits.next_bound[bound]), unit, 0
        if bound == unit:
            return


@inner
def _release(job: Job, pivot: int) -> None:
    clusters, member = job.clusters, pivot
    clusters.has_gaps[pivot] = 0
    for domain in range(clusters.agreed.shape[1]):
        clusters.agreed[pivot, domain] = job.limits.agreeing[pivot, domain]
    while member != NONE:
        clusters.pivot[member] = NONE
        _count_free(job, member, wide(1))
        member = wide(clusters.next_member[member])


@inlined
def _count_free(job: Job, unit: int, change: int) -> None:
    for rule in range(job.graph.profile.shape[1]):
        if job.graph.profile[unit, rule] >= 0:
            job.clusters.free[job.graph.profile[unit, rule]] += change


@inlined
def _list_matches(job: Job, unit: int, wanted: int) -> int:
    return list_matches(job.graph, job.limits, job.clusters, unit, wide(wanted), job.offers)


@inlined
def _best_match(job: Job, unit: int, wanted: int) -> int:
    return best_match(job.graph, job.limits, job.clusters, unit, wide(wanted))
