"""Candidates from shared runs of letters, for pairs that need not be equal in any field."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from matching.engine.compare.comparers import Values
from matching.engine.compare.rules import AMOUNT, MONTHS, PREREQUISITE, Elements
from matching.engine.compare.scoring import FAILS, rule_score
from matching.engine.compare.similarity import Scratch
from matching.engine.search.blocks import Blocks
from matching.engine.search.grams import Entries, GramIndex, Probe, build_index, nearest, new_probe
from matching.engine.search.links import TRIED_ONE_IN, Linker, Scorer, packed
from matching.engine.work import Work, slices
from tabular.kernels import Floats, Ints, Longs, kernel, wide

QUERIES_PER_CHUNK = 2048
VISITS = 1200
CANDIDATES = 64
PATIENCE = 24  # Candidates come best first, so after this many failures in a row the rest are not tried.


def link_lookalikes(linker: Linker, blocks: Blocks, work: Work) -> None:
    rule, values = linker.rule, linker.fields.values
    comparison = rule["comparison"]
    spelt = rule["field"][(comparison != PREREQUISITE) & ((comparison < AMOUNT) | (comparison > MONTHS))]
    if not len(spelt):
        return
    ids = np.ascontiguousarray(values.ids[blocks.rows][:, spelt])
    entries = Entries(values.texts, ids, blocks.block.astype(np.int64) * len(spelt))
    index = build_index(entries)
    queries = np.arange(len(ids), dtype=np.int32)
    if linker.focus is not None:
        queries = queries[linker.focus[blocks.rows]]
    search = partial(_passing, linker.scorer, blocks.rows, entries, index)

    def look_for(some: Ints, work: Work) -> Iterator[Longs]:
        return work.spread(search, [some[part] for part in slices(len(some), QUERIES_PER_CHUNK)])

    is_tried = np.arange(len(queries)) % TRIED_ONE_IN == 0
    linker.keep_if_fruitful(look_for, queries[is_tried], queries[~is_tried], work)


def _passing(scorer: Scorer, rows: Ints, entries: Entries, index: GramIndex, queries: Ints) -> Longs:
    return packed(*_search(scorer.values, scorer.rule, rows, entries, index, queries, new_probe(index), scorer.scratch))


@kernel
def _search(
    values: Values,
    rule: Elements,
    rows: Ints,
    entries: Entries,
    index: GramIndex,
    queries: Ints,
    probe: Probe,
    scratch: Scratch,
) -> tuple[Ints, Ints, Floats]:
    room = len(queries) * CANDIDATES
    left, right, scores = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    found, count = np.empty(CANDIDATES, np.int32), 0
    for query in queries:
        failures = 0
        for entry in found[: nearest(index, entries, wide(query), wide(VISITS), probe, found)]:
            if entry == query:
                continue
            score = rule_score(values, rule, wide(rows[query]), wide(rows[entry]), scratch)
            if score != FAILS:
                left[count], right[count], scores[count] = rows[query], rows[entry], score
                count, failures = count + 1, 0
            elif (failures := failures + 1) == PATIENCE:
                break
    return left[:count], right[:count], scores[:count]
