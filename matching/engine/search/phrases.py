"""Candidates whose values have all words but one in common, in any order.

Names made of common words, such as "Amit Industries" and "Amrit Industries", share nothing rare to be found by.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from matching.engine.compare.rules import WORDS
from matching.engine.compare.texts import Texts
from matching.engine.search.blocks import Blocks
from matching.engine.search.links import TRIED_ONE_IN, Linker
from matching.engine.search.sweeps import Sweep, largest_affordable, onwards
from matching.engine.work import Work
from tabular.kernels import Ints, Longs, inner, kernel, wide

MOST_WORDS = 16  # A longer value has enough rare runs of letters.
SHORTEST_WORD = 4  # Initials and legal forms come and go, so they are no part of a phrase, only its odd word.
PAIRS_PER_ROW = 240
NEIGHBOURS = 128
LETTER_BITS, SORTED_LETTERS = 5, 6


def link_phrases(linker: Linker, blocks: Blocks, work: Work) -> None:
    """For each text field that holds half of the rule's weight or more."""
    fields, rule = linker.fields, linker.rule

    def compare(sweeps: Iterable[Sweep], part: Work) -> Iterator[Longs]:
        return part.spread(linker.scorer.passing, sweeps)

    for field in rule["field"][(rule["comparison"] == WORDS) & (rule["weight"] >= 50)]:
        values = fields.values.ids[blocks.rows, field]
        places, phrases, heads, tails = _phrases(fields.values.texts, values, blocks.block)
        _, phrase, sizes = np.unique(phrases, return_inverse=True, return_counts=True)
        small = largest_affordable(sizes, PAIRS_PER_ROW * len(values))
        # In a larger phrase, rows meet if their odd words have the same first letter, or the same last two.
        for odd_word, letters, smallest in ((heads, 1, 2), (tails, 2, small + 1)):
            shared = np.flatnonzero(sizes[phrase] >= smallest)
            keys = phrase[shared] << 32 | odd_word[shared]
            order = np.argsort(keys, kind="stable")
            rows, ends = blocks.rows[places[shared[order]]], _reach(keys[order], small, letters)
            at = np.arange(len(rows), dtype=np.int32)
            trial = onwards(rows, np.where(at % TRIED_ONE_IN == 0, ends, at + 1))
            linker.keep_if_fruitful(compare, trial, onwards(rows, ends), work.part(0, 0))


@kernel
def _phrases(texts: Texts, values: Ints, groups: Ints) -> tuple[Ints, Longs, Ints, Ints]:
    """Each value whole, and without each word in turn: its place, what is left, and the odd word's start and end."""
    room = 0
    for value in values:
        room += min(texts.first_word[value + 1] - texts.first_word[value], MOST_WORDS) + 1 if value >= 0 else 0
    places, phrases = np.empty(room, np.int32), np.empty(room, np.int64)
    heads, tails = np.empty(room, np.int32), np.empty(room, np.int32)
    count = 0
    for place, value in enumerate(values):
        if value < 0 or texts.first_word[value + 1] - texts.first_word[value] > MOST_WORDS:
            continue
        first, whole, long_words = count, _mix(wide(groups[place])), 0
        for word in range(texts.first_word[value], texts.first_word[value + 1]):
            start, end = texts.word_at[word], texts.word_at[word + 1]
            mixed, heads[count], tails[count] = _describe(texts, start, end)
            phrases[count] = mixed if end - start >= SHORTEST_WORD else 0
            whole, long_words, count = whole + phrases[count], long_words + (end - start >= SHORTEST_WORD), count + 1
        phrases[count] = heads[count] = tails[count] = 0
        stop, count = count + 1 if long_words else first, first
        for entry in range(first, stop):
            if long_words > 1 or not phrases[entry]:  # Without its only word, nothing is left of a value.
                places[count], phrases[count] = place, whole - phrases[entry]
                heads[count], tails[count], count = heads[entry], tails[entry], count + 1
    return places[:count], phrases[:count], heads[:count], tails[:count]


@inner
def _describe(texts: Texts, start: int, end: int) -> tuple[int, int, int]:
    """A hash of a word's letters in any order, its first few letters, and its last few backwards."""
    mixed = head = tail = 0
    for at in range(start, end):
        mixed += _mix(_mix(wide(texts.letters[at])))
    for at in range(SORTED_LETTERS):
        head = head << LETTER_BITS | (texts.letters[start + at] % 31 + 1 if start + at < end else 0)
        tail = tail << LETTER_BITS | (texts.letters[end - 1 - at] % 31 + 1 if start + at < end else 0)
    return _mix(mixed), head, tail


@inner
def _mix(number: int) -> int:
    return (number ^ number >> 29) * 0x2545F4914F6CDD1D


@kernel
def _reach(keys: Longs, small: int, letters: int) -> Ints:
    """How far each row's comparisons go. The first few that have no odd word meet the whole of even a large phrase."""
    ends, shift = np.empty(len(keys), np.int32), LETTER_BITS * (SORTED_LETTERS - letters)
    start = end = alike = 0
    for place, key in enumerate(keys):
        start = place if place == end else start
        while end < len(keys) and keys[end] >> 32 == key >> 32:
            end += 1
        while alike < len(keys) and keys[alike] >> shift == key >> shift:
            alike += 1
        is_whole = key & 0xFFFFFFFF == 0 and place < start + 8
        ends[place] = end if is_whole or end - start <= small else min(alike, place + 1 + NEIGHBOURS)
    return ends
