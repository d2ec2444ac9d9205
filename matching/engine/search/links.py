"""The pairs that pass a rule. Rows that are equal in the rule's fields are linked once, through the first of them."""

import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matching.engine.compare.comparers import Values
from matching.engine.compare.rules import Elements
from matching.engine.compare.scoring import FAILS, rule_scores
from matching.engine.compare.screening import screen
from matching.engine.compare.similarity import Scratch, new_scratch
from matching.engine.fields import Fields
from matching.engine.search.blocks import ROW_BITS
from matching.engine.search.sweeps import Sweep, touching
from matching.engine.work import Work, slices
from tabular.distinct import distinct_rows
from tabular.errors import InputError
from tabular.kernels import Flags, Floats, Ints, Longs, kernel

MAX_LINKS = 50_000_000
TRIED_ONE_IN, NEGLIGIBLE = 16, 0.001
_SCORE_BITS = 14


class Links(NamedTuple):
    """Sorted, each pair once, left <= right. A row linked to itself stands for equal rows that match each other."""

    left: Ints
    right: Ints
    score: NDArray[np.int16]  # In hundredths.


class Scorer:
    """All that a chunk of candidates needs, on whichever thread or machine takes it."""

    def __init__(self, values: Values, rule: Elements, focus: Flags | None):
        self.values, self.rule, self.focus = values, rule, focus
        self._seen = np.zeros(1 << min((4 * len(values.ids)).bit_length(), 24), np.int64)
        self._local = threading.local()

    def __reduce__(self) -> tuple[object, ...]:
        return Scorer, (self.values, self.rule, self.focus)

    @property
    def scratch(self) -> Scratch:
        if not hasattr(self._local, "scratch"):
            self._local.scratch = new_scratch()
        scratch: Scratch = self._local.scratch
        return scratch

    def scores(self, left: Ints, right: Ints) -> Floats:
        return rule_scores(self.values, self.rule, left, right, self.scratch)

    def passing(self, sweep: Sweep) -> Longs:
        """Packed, and perhaps without pairs that an earlier call gave."""
        if self.focus is not None:
            sweep = touching(sweep, self.focus)
        left, right = screen(self.values, self.rule, *sweep, self._seen)
        if self.focus is not None:
            wanted = self.focus[left] | self.focus[right]
            left, right = left[wanted], right[wanted]
        return packed(left, right, self.scores(left, right))


class Linker:
    """Scores candidates under one rule and keeps those that pass. With a `focus`, only pairs that touch it count."""

    def __init__(self, fields: Fields, rule: Elements, name: str, focus: Ints | None = None):
        self.fields, self.rule, self.name = fields, rule, name
        self.focus = None if focus is None else np.isin(np.arange(fields.rows), focus)
        self.scorer = Scorer(fields.values, rule, self.focus)
        self._packed = [np.empty(0, np.int64)]
        self._count = 0

    def matchable(self) -> Ints:
        """The first row of each profile that matches itself. The others have too little to match anything."""
        profile, firsts = self.fields.profiles(self.rule)
        if self.rule["rarity"].any():
            scores = self.scorer.scores(firsts, firsts)
        else:
            # A row's score against itself depends only on which of its values are missing.
            pattern, examples = distinct_rows([self.fields.columns[field].codes < 0 for field in self.rule["field"]])
            scores = self.scorer.scores(examples, examples)[pattern[firsts]]
        repeated = np.bincount(profile, minlength=len(firsts)) > 1
        self.keep([packed(firsts[repeated], firsts[repeated], scores[repeated])])
        return firsts.compress(scores != FAILS)

    def compare(self, sweeps: Iterable[Sweep], work: Work) -> None:
        self.keep(work.spread(self.scorer.passing, sweeps))

    def keep_if_fruitful[Part](
        self, search: Callable[[Part, Work], Iterable[Longs]], trial: Part, rest: Part, work: Work
    ) -> None:
        """Where a trial of one part in TRIED_ONE_IN adds next to nothing, other searches have found what there is."""
        known = len(self._merged())
        self.keep(search(trial, work.part(0, 1 / TRIED_ONE_IN)))
        if len(self._merged()) - known + 1 > known / TRIED_ONE_IN * NEGLIGIBLE:
            self.keep(search(rest, work.part(1 / TRIED_ONE_IN, 1)))

    def keep(self, chunks: Iterable[Longs]) -> None:
        for chunk in chunks:
            self._packed.append(chunk)
            self._count += len(chunk)
            if self._count > 1.2 * MAX_LINKS:
                self._merged()

    def links(self) -> Links:
        merged = self._merged()
        left, right = merged >> (ROW_BITS + _SCORE_BITS), merged >> _SCORE_BITS & (1 << ROW_BITS) - 1
        return Links(left.astype(np.int32), right.astype(np.int32), (merged & (1 << _SCORE_BITS) - 1).astype(np.int16))

    def _merged(self) -> Longs:
        merged = np.concatenate(self._packed)
        merged.sort()
        self._packed = [merged[np.diff(merged, prepend=-1) != 0]]
        self._count = len(self._packed[0])
        if self._count > MAX_LINKS:
            raise InputError(
                f"Rule '{self.name}' matches more than {MAX_LINKS:,} pairs of different rows. "
                "Raise its minimum score, or add a field that tells rows apart."
            )
        return self._packed[0]


def still_passing(links: Links, values: Values, rule: Elements) -> Flags:
    """Which of the links that were found at a lower minimum reach this rule's."""
    above = links.score - 100 * rule["minimum"][0]
    # Links keep their scores rounded, so the scorer settles those at the very minimum.
    passes, close = np.asarray(above > 0), np.flatnonzero(np.abs(above) <= 1)
    passes[close] = rule_scores(values, rule, links.left[close], links.right[close], new_scratch()) != FAILS
    return passes


def packed(left: Ints, right: Ints, scores: Floats) -> Longs:
    """The passing pairs among these, one number each."""
    passes = scores != FAILS
    left, right = left[passes].astype(np.int64), right[passes].astype(np.int64)
    pairs = np.minimum(left, right) << ROW_BITS | np.maximum(left, right)
    return hundredths(scores[passes]) | np.asarray(pairs << _SCORE_BITS, np.int64)


def hundredths(scores: Floats) -> Longs:
    """Rounded, except that only a perfect score shows as 100."""
    return np.minimum(np.floor(scores * 100 + 0.5 + 1e-7), np.where(scores < 100 - 1e-9, 9_999, 10_000)).astype(
        np.int64
    )


def best_rules(
    fields: Fields, left: Ints, right: Ints, links: Sequence[Links] = (), work: Work = Work()
) -> tuple[Longs, Ints]:
    """Each pair's best score in hundredths, and the earliest rule that gives it; both negative where none passes.

    A pair that a rule's `links` hold is not scored again.
    """

    def best(part: slice) -> Longs:
        a, b, scratch = left[part], right[part], new_scratch()
        scores = np.full((len(fields.rules), len(a)), -1, np.int64)
        for own, rule, known in zip_longest(scores, fields.rules, links):
            if known:
                _look_up(known, *fields.profiles(rule), a, b, own)
            unknown = own < 0
            own[unknown] = hundredths(rule_scores(fields.values, rule, a[unknown], b[unknown], scratch))
        return scores

    empty = np.empty((len(fields.rules), 0), np.int64)
    scores = np.concatenate([empty, *work.map(best, slices(len(left), 1 << 15))], axis=1)
    highest = scores.max(axis=0)
    return highest, np.where(highest < 0, -1, scores.argmax(axis=0)).astype(np.int32)


@kernel
def _look_up(links: Links, profile: Ints, firsts: Ints, left: Ints, right: Ints, scores: Longs) -> None:
    for pair in range(len(left)):
        a, b = firsts[profile[left[pair]]], firsts[profile[right[pair]]]
        wanted, low, high = (min(a, b), max(a, b)), 0, len(links.left)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if (links.left[middle], links.right[middle]) < wanted else (low, middle)
        if low < len(links.left) and (links.left[low], links.right[low]) == wanted:
            scores[pair] = links.score[low]
