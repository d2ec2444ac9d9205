"""A 64-bit sketch of each value, from which the most that two values can score follows in a few instructions.

From the top: the length (8 bits), the initial (5), whether there are several words (1), and a bit for each letter (50).
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from matching.engine.compare.texts import Texts, is_alphabetic, span
from tabular.kernels import Bits, inlined, kernel

LETTER_BITS = 50
LETTERS = np.uint64((1 << LETTER_BITS) - 1)
SEVERAL_WORDS = np.uint64(1 << LETTER_BITS)
INITIAL_SHIFT, LENGTH_SHIFT = np.uint64(51), np.uint64(56)
INITIAL = np.uint64(31) << INITIAL_SHIFT  # Zero where there is no letter of an alphabet, and so nothing to abbreviate.
ABSENT = np.uint64(0)
TOO_LONG = 255
OPAQUE = np.uint64(TOO_LONG) << LENGTH_SHIFT  # The mark of a value that the sketch says nothing about.

# The bit for the nth time that a letter occurs. Steps of 10 keep digits apart; the rest crowd the rarer letters.
_BIT = np.array(
    [
        [1 << (code + time * (10 if chr(code).isdigit() else 23)) % LETTER_BITS for time in range(8)]
        for code in range(256)
    ],
    np.uint64,
)


@kernel
def marks_of(texts: Texts, first: int, stop: int) -> Bits:
    marks = np.full(stop - first, OPAQUE)
    times = np.zeros(256, np.uint8)
    for value in range(first, stop):
        start, end = span(texts, value)
        if end - start >= TOO_LONG:
            continue
        mark, alphabetic = np.uint64(end - start) << LENGTH_SHIFT, False
        for letter in texts.letters[start:end]:
            mark |= _BIT[letter & 255, times[letter & 255] & 7]
            times[letter & 255] += 1
            alphabetic |= is_alphabetic(letter)
        for letter in texts.letters[start:end]:
            times[letter & 255] = 0
        if alphabetic:
            mark |= np.uint64(1 + texts.letters[start] % 31) << INITIAL_SHIFT
        if texts.first_word[value + 1] - texts.first_word[value] > 1:
            mark |= SEVERAL_WORDS
        marks[value - first] = mark
    return marks


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(context: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inlined
def lengths_and_shared(a: np.uint64, b: np.uint64) -> tuple[np.float32, np.float32, np.float32]:
    """The shorter and longer length, and the most letters that the two values can have in common."""
    a_size, b_size = _small(a >> LENGTH_SHIFT), _small(b >> LENGTH_SHIFT)
    a_shares, b_shares = a_size - _small(count_bits(a & ~b & LETTERS)), b_size - _small(count_bits(b & ~a & LETTERS))
    return _least(a_size, b_size), a_size if a_size > b_size else b_size, _least(a_shares, b_shares)


@inlined
def _small(number: np.uint64) -> np.float32:
    """Most processors have no vector instructions for ordering or converting 64-bit numbers."""
    return np.float32(np.int32(number))


@inlined
def _least(a: np.float32, b: np.float32) -> np.float32:
    return a if a < b else b  # `min` also looks for NaN.


@inlined
def may_abbreviate(a: np.uint64, b: np.uint64, contained: bool) -> bool:
    """`contained` says that all the shorter value's letters may be in the longer."""
    both_alphabetic = (a & INITIAL != 0) & (b & INITIAL != 0)
    return bool(both_alphabetic & (((a | b) & SEVERAL_WORDS != 0) | (contained & ((a ^ b) & INITIAL == 0))))
