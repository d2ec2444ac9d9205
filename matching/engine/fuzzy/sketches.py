"""256 bits for each row's runs of three letters, to put candidates in order before any is compared."""

import numpy as np

from matching.engine.compare.marks import count_bits
from matching.engine.compare.texts import Texts
from tabular.kernels import Bits, Ints, inlined, kernel

PARTS = 4
_MIX = np.uint64(0x9E3779B97F4A7C15)


@kernel
def sketch(texts: Texts, values: Ints) -> Bits:
    sketches = np.zeros((len(values), PARTS), np.uint64)
    for row in range(len(values)):
        for value in values[row]:
            if value < 0:
                continue
            for word in range(texts.first_word[value], texts.first_word[value + 1]):
                window, end = np.uint64(0), texts.word_at[word + 1]
                for at in range(texts.word_at[word], end + 1):
                    window = window << np.uint64(21) | np.uint64(texts.letters[at] if at < end else 0)
                    bit = (window << np.uint64(1)) * _MIX >> np.uint64(56)
                    sketches[row, bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))
    return sketches


@inlined
def overlap(sketches: Bits, row: int, others: Bits, other: int) -> float:
    """From 0 to 1. The row's own bits count for more, because a reference's words are often left out."""
    shared = own = theirs = np.uint64(0)
    for part in range(PARTS):
        a, b = sketches[row, part], others[other, part]
        shared, own, theirs = shared + count_bits(a & b), own + count_bits(a), theirs + count_bits(b)
    return float(shared / (0.7 * own + 0.3 * theirs + 1))
