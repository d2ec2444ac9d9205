"""An index from runs of letters to the rows that have them, for finding values that are alike but not equal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matching.engine.compare.texts import Texts, span
from tabular.kernels import Ints, Longs, inner, kernel, prefetch, wide

MOST_GRAMS = 512  # For one entry.
USUAL_GRAMS = 64  # Where entries have more on average, only a fixed share of all grams is indexed.
# Entries, or ten times as many short ones. Three letters survive more typos; four tell more entries apart.
SHORT_GRAMS_UP_TO = 20_000
SHORT_VALUE = 6  # One slip in so few letters may leave no run of them whole.
MOST_VISITS = 1 << 16
_LEVELS = 256
_KEPT = np.arange(256) % np.arange(MOST_GRAMS // USUAL_GRAMS + 2).clip(1)[:, None] == 0  # [one in, byte]
_MIX = np.int64(0x2545F4914F6CDD1D)


class Entries(NamedTuple):
    """What is indexed or looked for."""

    texts: Texts
    values: Ints  # [entry, field]: places in `texts`, or -1
    groups: Longs  # Entries find each other only within a group, hash collisions aside.


class GramIndex(NamedTuple):
    starts: NDArray[np.uint32]  # For each bucket of grams, where its entries start.
    entries: Ints
    size: int
    letters: int  # In a gram.
    keep_one_in: int


class Probe(NamedTuple):
    """One thread's working space."""

    grams: Longs
    shared: NDArray[np.uint16]  # For each entry; zero between searches.
    visited: Ints
    levels: Ints


def build_index(entries: Entries) -> GramIndex:
    size, texts = len(entries.values), entries.texts
    sample = entries.values[:: max(1, size // 1000)]
    present = sample[sample >= 0]
    letters = (texts.word_at[texts.first_word[present + 1]] - texts.word_at[texts.first_word[present]]).sum()
    average = min(letters / max(len(sample), 1) + 2, MOST_GRAMS)
    buckets = 1 << min(max(int(size * average / 8).bit_length(), 12), 23)
    short = size <= SHORT_GRAMS_UP_TO * (10 if average <= SHORT_VALUE + 3 else 1)
    keep_one_in = 1 if short else 1 + int(average // USUAL_GRAMS)
    empty = GramIndex(np.zeros(buckets + 1, np.uint32), np.empty(0, np.int32), size, 3 if short else 4, keep_one_in)
    return empty._replace(entries=_fill(empty, entries))


def new_probe(index: GramIndex) -> Probe:
    visited = np.empty(MOST_VISITS + 1, np.int32)
    return Probe(np.empty(MOST_GRAMS, np.int64), np.zeros(index.size, np.uint16), visited, np.empty(_LEVELS, np.int32))


@inner
def nearest(index: GramIndex, queries: Entries, query: int, visits: int, probe: Probe, found: Ints) -> int:
    """Fill `found` with the entries that share most with a query, best first, and say how many there are.

    Rare grams say most and cost least, so they are read first, until `visits` entries have been visited.
    """
    grams, shared, visited, levels = probe
    count = _grams(index, queries, query, grams)
    for bucket in grams[:count]:
        prefetch(index.starts, bucket)
    for place in range(count):
        bucket = grams[place]
        prefetch(index.entries, wide(index.starts[bucket]))
        key = np.int64(index.starts[bucket + 1] - index.starts[bucket]) << 32 | bucket
        while place and grams[place - 1] > key:
            grams[place], place = grams[place - 1], place - 1
        grams[place] = key

    touched, total = np.uint64(0), 0
    for place in range(count):
        size, bucket = grams[place] >> 32, grams[place] & 0xFFFFFFFF
        if size == 0 or (place and grams[place] == grams[place - 1]):
            continue
        if size > visits and touched > 1:
            break
        if place + 1 < count:
            following = wide(index.starts[grams[place + 1] & 0xFFFFFFFF])
            for ahead in range(16, min(grams[place + 1] >> 32, 128), 16):
                prefetch(index.entries, following + ahead)
        weight = int(1 + 4 * np.log2(np.float32(index.size / size + 1)))
        start = wide(index.starts[bucket])
        for entry in index.entries[start : start + min(size, visits)]:
            before = shared[np.uint32(entry)]
            visited[touched], shared[np.uint32(entry)] = entry, before + weight
            touched += np.uint64(before == 0)
        visits, total = visits - min(size, visits), total + weight
    return _best_first(visited[:touched], shared, total, levels, found)


@inner
def _best_first(visited: Ints, shared: NDArray[np.uint16], total: int, levels: Ints, found: Ints) -> int:
    """A counting sort by share of the query's weight, keeping only as many as fit. It leaves `shared` at zero."""
    scale = np.uint64(((_LEVELS - 1) << 16) // max(total, 1))
    for place in range(_LEVELS):
        levels[place] = 0
    # Most entries share next to nothing. Once enough are seen to fill `found`, those that are no better are dropped.
    kept, floor, above = np.uint64(0), np.uint64(0), 0
    for entry in visited:
        level = min(np.uint64(shared[np.uint32(entry)]) * scale >> np.uint64(16), np.uint64(_LEVELS - 1))
        shared[np.uint32(entry)] = 0
        if level >= floor:
            visited[kept], shared[np.uint32(entry)] = entry, level
            kept, above = kept + np.uint64(1), above + 1
            levels[level] += 1
            while above >= len(found) > 0:
                above, floor = above - levels[floor], floor + np.uint64(1)
    start = 0
    for place in range(_LEVELS - 1, -1, -1):
        levels[place], start = start, start + levels[place]
    for entry in visited[:kept]:
        place, shared[entry] = shared[entry], 0
        if levels[place] < len(found):
            found[levels[place]] = entry
            levels[place] += 1
    return min(len(visited), len(found))


@kernel
def _fill(index: GramIndex, entries: Entries) -> Ints:
    """Count each bucket into `index.starts`, then return the buckets' entries."""
    grams, starts = np.empty(MOST_GRAMS, np.int64), index.starts
    for entry in range(index.size):
        for bucket in grams[: _grams(index, entries, entry, grams)]:
            starts[bucket] += 1
    for bucket in range(1, len(starts)):
        starts[bucket] += starts[bucket - 1]
    listed = np.empty(starts[-1], np.int32)
    for entry in range(index.size - 1, -1, -1):
        # A step at a time for all of its buckets, which are far apart in memory, so that the waits overlap.
        count = _grams(index, entries, entry, grams)
        for place in range(count):
            starts[grams[place]] -= 1
            grams[place] = starts[grams[place]]
            prefetch(listed, grams[place])
        for place in range(count):
            listed[grams[place]] = entry
    return listed


@inner
def _grams(index: GramIndex, entries: Entries, entry: int, grams: Longs) -> int:
    """Write the bucket of each gram of an entry's values, spaces between and around the words included."""
    texts, count = entries.texts, 0
    window_mask, bucket_mask = -1 if index.letters == 4 else (1 << 48) - 1, len(index.starts) - 2
    for field, value in enumerate(entries.values[entry]):
        if value < 0:
            continue
        salt, window, read = (entries.groups[entry] + field) * _MIX, ord(" "), 1
        room = min(count + MOST_GRAMS // entries.values.shape[1] + 1, MOST_GRAMS)
        for word in range(texts.first_word[value], texts.first_word[value + 1]):
            for at in range(texts.word_at[word], texts.word_at[word + 1] + 1):
                letter = texts.letters[at] if at < texts.word_at[word + 1] else ord(" ")
                window, read = (window << 16 | letter) & window_mask, read + 1
                # A Chinese or Japanese character says as much as two or three letters.
                mixed = ((window & 0xFFFFFFFF if letter >= 0x2E80 else window) ^ salt) * _MIX
                mixed = (mixed ^ mixed >> 32) * _MIX
                if read >= 3 and count < room:
                    # Written whether or not it is kept, as the processor could never guess which.
                    grams[count] = mixed >> 40 & bucket_mask
                    count += _KEPT[index.keep_one_in, mixed >> 24 & 255]
        start, end = span(texts, wide(value))
        if entries.values.shape[1] == 1 and end - start <= SHORT_VALUE:
            # The letters in any order, which survive a swap of two.
            mixed = salt
            for at in range(start, end):
                mixed += (texts.letters[at] * _MIX >> 20) ** 2
            grams[count] = mixed * _MIX >> 40 & bucket_mask
            count += 1
    return count
