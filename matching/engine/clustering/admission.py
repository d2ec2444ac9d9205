"""What keeps a unit out of a cluster: a decision, a value that must agree, or a blank that would serve as a bridge."""

from typing import NamedTuple

import numpy as np

from matching.engine.compare.comparers import Values, element_score
from matching.engine.compare.rules import NEUTRAL, Elements
from matching.engine.compare.scoring import FAILS, rule_score
from matching.engine.compare.similarity import Scratch, new_scratch
from tabular.kernels import Ints, Longs, address_of, call_at, inlined, inner, wide

NONE = -1
MOST_WITNESSES = 2000  # A newcomer is checked for bridges against this many members, so that huge clusters stay quick.


class Limits(NamedTuple):
    """Each array but the last two has a place for each unit."""

    next_bound: Ints  # Units that decisions bind together form a ring.
    agreeing: Ints  # [unit, must_agree domain]: the value, or NONE
    gaps: Longs  # [unit, rule]: a bit for each field that it lacks and that the rule forgives. Zero allows bridges.
    different_starts: Longs
    different: Ints


class Scorer(NamedTuple):
    values: Values
    elements: Elements  # Of all rules, one after another.
    rule_starts: Longs
    rows: Ints  # One of each unit.
    scratch: Scratch
    fail_on: int  # The address of that function.


class Clusters(NamedTuple):
    """Clusters as they grow. Each array but `free` has a place for each unit; a cluster's facts are at its pivot's."""

    pivot: Ints
    sibling: Ints
    depth: Ints
    crossed: Longs  # The gaps at either end of the link to the sibling.
    next_member: Ints
    last_member: Ints
    has_gaps: Longs
    agreed: Ints  # As `Limits.agreeing`.
    free: Ints  # For each profile, how many of its units have no cluster.


def new_scorer(values: Values, rules: list[Elements], rows: Ints) -> Scorer:
    elements, starts = np.concatenate(rules, dtype=rules[0].dtype), np.cumsum([0, *map(len, rules)])
    scorer = Scorer(values, elements, starts, rows, new_scratch(), 0)
    return scorer._replace(fail_on=address_of(fail_on, scorer))


def gaps_of(values: Values, rules: list[Elements], rows: Ints) -> Longs:
    gaps = np.zeros((len(rows), len(rules)), np.int64)
    missing = values.ids[rows] < 0
    for position, rule in enumerate(rules):
        for field in rule["field"][rule["one_missing"] == NEUTRAL]:
            gaps[missing[:, field], position] |= 1 << int(field) % 63
    return gaps


@inlined
def is_allowed(limits: Limits, clusters: Clusters, pivot: int, unit: int) -> bool:
    """Whether the decisions and must_agree let a unit, with all that are bound to it, into a cluster."""
    bound = unit
    while True:
        if disagree(limits.agreeing, bound, clusters.agreed, pivot):
            return False
        for place in range(limits.different_starts[bound], limits.different_starts[bound + 1]):
            if clusters.pivot[limits.different[place]] == pivot:
                return False
        bound = limits.next_bound[bound]
        if bound == unit:
            return True


@inlined
def disagree(values: Ints, a: int, other_values: Ints, b: int) -> bool:
    for domain in range(values.shape[1]):
        if values[a, domain] != other_values[b, domain] and min(values[a, domain], other_values[b, domain]) != NONE:
            return True
    return False


@inlined
def kept_apart(limits: Limits, a: int, b: int) -> bool:
    for place in range(limits.different_starts[a], limits.different_starts[a + 1]):
        if limits.different[place] == b:
            return True
    return disagree(limits.agreeing, a, limits.agreeing, b)


@inner
def cuts_off(limits: Limits, scorer: Scorer, unit: int, best: int, other: int, rule: int) -> bool:
    """Whether a link to another unit, under this rule, would keep a unit from its best match."""
    gaps = limits.gaps[unit, rule]
    return kept_apart(limits, best, other) or (gaps != 0 and call_at(scorer.fail_on, scorer, best, other, gaps))


@inner
def would_bridge(scorer: Scorer, clusters: Clusters, unit: int, sibling: int, crossed: int) -> bool:
    """Whether a link with these gaps would join the unit to a member that only a blank on the way hides it from."""
    member = clusters.pivot[sibling]
    for _ in range(MOST_WITNESSES):
        on_the_way = crossed
        if member != sibling:
            on_the_way |= clusters.crossed[member]
        if member != sibling and clusters.sibling[member] != sibling:
            on_the_way |= clusters.crossed[sibling] | clusters.crossed[clusters.sibling[member]]
        if on_the_way and member != sibling and call_at(scorer.fail_on, scorer, unit, member, on_the_way):
            return True
        member = clusters.next_member[member]
        if member == NONE:
            break
    return False


@inner
def fail_on(scorer: Scorer, unit: int, other: int, fields: int) -> bool:
    """Whether two units pass no rule, and have values that are nothing alike in one of these fields."""
    values, a, b = scorer.values, wide(scorer.rows[unit]), wide(scorer.rows[other])
    unalike = False
    for element in scorer.elements:
        if fields >> element.field % 63 & 1 and min(values.ids[a, element.field], values.ids[b, element.field]) >= 0:
            unalike = unalike or element_score(values, element, a, b, 0.0, scorer.scratch) == 0
    for rule in range(len(scorer.rule_starts) - 1 if unalike else 0):
        elements = scorer.elements[scorer.rule_starts[rule] : scorer.rule_starts[rule + 1]]
        if rule_score(values, elements, a, b, scorer.scratch) != FAILS:
            return False
    return unalike
