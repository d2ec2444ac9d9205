"""Choose each spelling's canonical one. A group is a star, not a cluster: every member reaches its centre directly."""

import numpy as np
import polars as pl

from matching.engine.clustering.components import grouped
from matching.engine.fuzzy.compare import BLANK
from matching.engine.fuzzy.search import NONE, SMALL, Aim, Found, entries_of, search
from matching.engine.fuzzy.sides import some_rows
from matching.engine.fuzzy.spellings import Spellings
from matching.engine.search.grams import build_index
from matching.engine.work import Work
from tabular.kernels import Flags, Floats, Ints, Longs, kernel

MOST_PASSES = 6


def canonical_spellings(spellings: Spellings, threshold: float, work: Work) -> Ints:
    side, distinct_row, counts = spellings.reference.side, spellings.distinct_rows, spellings.counts
    size = len(side.values)
    everyone = np.arange(size, dtype=np.int32)
    links = _links(spellings.nearest, everyone, everyone, threshold)

    # Most frequent first; then the one that is most like the others, since misspellings scatter around the right one.
    usual = np.empty(size, np.int32)
    by_count = np.argsort(-counts, kind="stable")[::-1]
    usual[distinct_row[by_count]] = by_count
    likeness = np.bincount(links["row"], np.rint(links["score"].to_numpy() * 10_000), size)
    order = np.lexsort((usual, -likeness, -np.bincount(distinct_row, counts), -counts[usual]))
    centres = _stars(order, links)

    # Two rows that both have more matches than are kept may have missed each other. They meet through the centres.
    crowded = unsure = everyone[_is_crowded(spellings.nearest, threshold)]
    met, aim = crowded[:0], Aim(1, spellings.exhaustive, skip_equal=True, persist=size <= SMALL)
    for done in range(size if spellings.exhaustive else MOST_PASSES):
        heads = crowded[centres[crowded] == crowded]
        if np.array_equal(heads, met):
            break
        seekers = crowded if spellings.exhaustive else np.union1d(unsure, np.setdiff1d(heads, met))
        targets, met = some_rows(side, heads), heads
        grams = build_index(entries_of(side.texts, targets.values, targets.groups))
        part = work.part(1 - 0.5**done, 1 - 0.5 ** (done + 1))
        found = search(some_rows(side, seekers), targets, grams, spellings.scales, aim, part)
        links = pl.concat([links, _links(found, seekers, heads, threshold)])
        centres, unsure = _stars(order, links), seekers[_is_crowded(found, threshold)]

    blank = (side.values == BLANK).all(axis=1)[distinct_row]
    return np.where(blank, np.arange(len(counts), dtype=np.int32), usual[centres[distinct_row]])


def _is_crowded(found: Found, threshold: float) -> Flags:
    """Even the last but one of its matches reaches the threshold: the last is often no more than a good guess."""
    return found.similarities[:, -2] >= threshold


def _links(found: Found, rows: Ints, others: Ints, threshold: float) -> pl.DataFrame:
    """Each pair that reaches the threshold, both ways round."""
    row, rank = np.nonzero((found.similarities >= threshold) & (found.rows != NONE))
    ends, scores = [rows[row], others[found.rows[row, rank]]], found.similarities[row, rank]
    return pl.DataFrame({"row": np.concatenate(ends), "other": np.concatenate(ends[::-1]), "score": np.tile(scores, 2)})


def _stars(order: Longs, links: pl.DataFrame) -> Ints:
    starts, places = grouped(links["row"].to_numpy(writable=True), len(order))
    return _centres(order, starts, links["other"].to_numpy()[places], links["score"].to_numpy()[places])


@kernel
def _centres(order: Longs, starts: Longs, others: Ints, scores: Floats) -> Ints:
    """In turn, a row joins its best match among the centres so far, the first of them if several; or becomes one."""
    centres, turn = np.full(len(order), NONE, np.int32), np.empty(len(order), np.int32)
    for place, row in enumerate(order):
        centre, best, turn[row] = row, -1.0, place
        for link in range(starts[row], starts[row + 1]):
            other = others[link]
            if centres[other] == other and (scores[link], -turn[other]) > (best, -turn[centre]):
                centre, best = other, scores[link]
        centres[row] = centre
    return centres
