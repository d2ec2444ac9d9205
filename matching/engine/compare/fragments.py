"""Compare long texts by the runs of three letters that they share, a rare run counting for more than a common one.

It costs time in proportion to the texts' length, where pairing words costs its square, so it suits whole rows.
"""

import numpy as np

from matching.engine.compare.texts import Texts
from tabular.kernels import Bits, Bytes, Ints, inlined, inner, kernel, wide

BUCKET_BITS = 18
BUCKETS = 1 << BUCKET_BITS
STEPS = 16  # Weights are kept in sixteenths.
_SPACE, _ONE = 32, np.uint64(1)


def fragment_weights(texts: Texts, first: int, stop: int) -> Bytes:
    """The weight of each bucket of runs, by how few of these values have it."""
    counts = _count(texts, first, stop)
    weights: Bytes = np.rint(STEPS * np.log((stop - first + 10) / np.maximum(counts, 1))).clip(1, 255).astype(np.uint8)
    return weights


@inner
def fragment_similarity(texts: Texts, weights: Bytes, a: int, b: int, bits: Bits) -> float:
    """The cosine of the two values' sets of runs. `bits` is zero before and after."""
    own, _ = _mark(texts, weights, a, bits, wide(0))
    other, shared = _mark(texts, weights, b, bits, wide(1))
    for value in (a, b):
        for word in range(texts.first_word[value], texts.first_word[value + 1]):
            window = wide(_SPACE << 16 | texts.letters[texts.word_at[word]])
            for at in range(texts.word_at[word] + 1, texts.word_at[word + 1] + 1):
                window = _shifted(texts, window, word, at)
                bits[np.uint64(_bucket(window) >> 5)] = 0
    return float(shared / np.sqrt(own * other))


@inner
def _mark(texts: Texts, weights: Bytes, value: int, bits: Bits, side: int) -> tuple[float, float]:
    """Set this side's bit for each run. Gives the squared weight of its runs, and of those that side 0 has too."""
    total = shared = 0
    for word in range(texts.first_word[value], texts.first_word[value + 1]):
        window = wide(_SPACE << 16 | texts.letters[texts.word_at[word]])
        for at in range(texts.word_at[word] + 1, texts.word_at[word + 1] + 1):
            window = _shifted(texts, window, word, at)
            bucket = _bucket(window)
            slot, shift, weight = np.uint64(bucket >> 5), np.uint64(2 * (bucket & 31)), wide(weights[np.uint64(bucket)])
            seen = wide(bits[slot] >> shift & np.uint64(3))
            new = weight * weight * (1 - (seen >> side & 1))
            total, shared = total + new, shared + new * (seen & 1)
            bits[slot] |= _ONE << shift + np.uint64(side)
    return float(total), float(shared)


@kernel
def _count(texts: Texts, first: int, stop: int) -> Ints:
    counts, last = np.zeros(BUCKETS, np.int32), np.full(BUCKETS, -1, np.int32)
    for value in range(first, stop):
        for word in range(texts.first_word[value], texts.first_word[value + 1]):
            window = wide(_SPACE << 16 | texts.letters[texts.word_at[word]])
            for at in range(texts.word_at[word] + 1, texts.word_at[word + 1] + 1):
                window = _shifted(texts, window, word, at)
                counts[_bucket(window)] += last[_bucket(window)] != value
                last[_bucket(window)] = value
    return counts


@inlined
def _shifted(texts: Texts, window: int, word: int, at: int) -> int:
    letter = wide(texts.letters[np.uint64(at)]) if at < texts.word_at[word + 1] else _SPACE
    # A Chinese or Japanese character says as much as two or three letters, so two of them make a run.
    return (window << 16 | letter) & (0xFFFFFFFF if letter >= 0x2E80 else 0xFFFFFFFFFFFF)


@inlined
def _bucket(window: int) -> int:
    return window * 0x2545F4914F6CDD1D >> 64 - BUCKET_BITS & BUCKETS - 1
