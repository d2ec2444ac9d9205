"""Decide how to search for a rule's passing pairs, so that users write no blocking rules."""

from collections.abc import Iterator

import numpy as np

from matching.engine.compare.rules import FRAGMENTS
from matching.engine.search import blocks
from matching.engine.search.crowds import crowd_sweeps
from matching.engine.search.links import Linker, Links
from matching.engine.search.lookalikes import link_lookalikes
from matching.engine.search.phrases import link_phrases
from matching.engine.search.sweeps import Sweep, across, all_pairs
from matching.engine.work import Work
from tabular.kernels import Ints

ALL_PAIRS_UP_TO = 2000
ALWAYS_THOROUGH_UP_TO = 30_000
VARIED = 100  # A field with fewer values than this narrows a search too little to count.
ENOUGH_VARIED_FIELDS = 4
RARELY = 0.02
LARGELY_FRAGMENTS = 35  # Of a rule's weight.


def find_links(linker: Linker, exhaustive: bool = False, work: Work = Work()) -> Links:
    rows = linker.matchable()
    if exhaustive or len(rows) <= ALL_PAIRS_UP_TO:
        linker.compare(every_pair(linker, rows, work), work)
        return linker.links()

    fields, rule = linker.fields, linker.rule
    weighted = rule["field"][~blocks.must_be_equal(fields, rule)]
    varied = np.array([field for field in weighted if len(fields.columns[field].texts) >= VARIED], np.int32)
    thorough = len(rows) <= ALWAYS_THOROUGH_UP_TO or len(varied) < ENOUGH_VARIED_FIELDS
    first = 0.2 if thorough else 0.9

    small_parts, large_parts = blocks.partition(fields, rule, rows)
    linker.compare(small_parts, work)
    if len(large_parts.rows) and rule["weight"][rule["comparison"] == FRAGMENTS].sum() >= LARGELY_FRAGMENTS:
        # Marks say nothing of fragments, so each candidate costs a comparison; and the index finds just such pairs.
        linker.compare(blocks.sweeps(fields, rule, large_parts, work.part(0, 0.3), False, divide=False), work)
        link_phrases(linker, large_parts, work.part(0.3, 0.35))
        link_lookalikes(linker, large_parts, work.part(0.35, 0.98))
    elif len(large_parts.rows):
        linker.compare(blocks.sweeps(fields, rule, large_parts, work.part(0, first), thorough), work)
        # A preview's focus comes with a lowered minimum, whose weak links are not worth the thorough search.
        if thorough or (linker.focus is None and _barely_found(linker, varied) > RARELY):
            rest = work.part(first, 0.98)
            linker.compare(blocks.sweeps(fields, rule, large_parts, rest.part(0, 0.2), True, backwards=True), work)
            link_phrases(linker, large_parts, rest.part(0.2, 0.4))
            link_lookalikes(linker, large_parts, rest.part(0.4, 1))
    if len(large_parts.rows):
        linker.compare(list(crowd_sweeps(linker.links(), fields.rows)), work.part(0.98, 1))
    return linker.links()


def every_pair(linker: Linker, rows: Ints, work: Work) -> Iterator[Sweep]:
    """All pairs of these rows, or all that touch the linker's focus."""
    some = None if linker.focus is None else rows[linker.focus[rows]]
    total = len(rows) * (len(rows) / 2 if some is None else len(some))
    done = 0
    for sweep in all_pairs(rows) if some is None else across(some, rows):
        work.report(done / total)
        done += int((sweep.ends - sweep.begins).sum())
        yield sweep


def _barely_found(linker: Linker, varied: Ints) -> float:
    """The share of links equal in one varied field at most. Where these are common, so are those equal in none."""
    links = linker.links()
    sample = np.flatnonzero(links.left != links.right)
    sample = sample[:: max(1, len(sample) // 10_000)]
    left, right = (linker.fields.values.ids[side[sample]][:, varied] for side in (links.left, links.right))
    return float(np.mean(((left == right) & (left >= 0)).sum(axis=1) <= 1)) if len(sample) else 0
