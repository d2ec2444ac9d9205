"""How much each word counts, learnt from the reference alone.

A word weighs more when few rows have it, and when it is often all that tells one row from another: a year, a number,
"north" or "women". The constants were fitted together; docs/lookup-and-grouping.md says on what.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matching.engine.compare.texts import Texts, is_alphabetic
from tabular.distinct import number
from tabular.kernels import Bits, Bytes, Floats, Ints, Longs, kernel

Words = NDArray[np.float32]  # [word, one of the following]
PAIRED, UNPAIRED, FLAGS = range(3)  # Its weight with a partner and without one, and a sum of these:
DIGITS, LETTERS = 1, 2  # A Roman numeral counts as digits.
NUMBER = 4  # Digits and no letters.
KNOWN = 8  # The reference has it; or, within one table, another row does.
TELLING = 16  # But for this word, another value is the same.

LENGTH_POWER = 0.2
PLACE_POWER = -0.43  # Names start with what matters,
LAST = 1.4  # or else end with it.
CODE = 1.7  # Digits and letters together are a model or part number.
TELLS = 0.6

# A word without a partner weighs a factor times a power of its rarity.
SURPLUS = 1.15, 1.2  # One that only the input has speaks against a match, a rare one strongly.
OMITTED = 0.3, 0.15  # People leave out a reference's words, rare or not,
OMITTED_TELLING = 1.3  # but less often those that tell it from its neighbour.
EITHER = 1.6, 0.7  # Grouping merges rows unasked, so there a lone word counts heavily on both sides.
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Vocabulary(NamedTuple):
    """A reference column's words, in the order of their hashes."""

    hashes: Bits
    rows: Ints  # How many have the word.
    tells: NDArray[np.float32]  # How much more often than other words it is all that tells two values apart.


def learn_words(texts: Texts, rows: Longs, total: int, one_table: bool) -> tuple[Vocabulary, Words]:
    """`rows` says how many of the `total` have each value. Within one table, no side is the one that omits words."""
    hashes, flags, rests = _describe(texts)
    word, firsts = number(hashes)
    rest, _ = number(rests)
    sizes = np.diff(texts.first_word)
    telling = (np.bincount(rest) > 1)[rest[: len(word)]] & np.repeat(sizes > 1, sizes)
    usual = telling.mean() if len(word) else 0.0
    tells = (np.bincount(word, telling) + usual) / (np.bincount(word) + 1) - usual
    counts = np.bincount(word, np.repeat(rows, sizes)).astype(float)
    flags |= telling * np.uint8(TELLING) | (counts > one_table)[word] * np.uint8(KNOWN)
    order = np.argsort(hashes[firsts])
    vocabulary = Vocabulary(hashes[firsts[order]], counts[order].astype(np.int32), tells[order].astype(np.float32))
    return vocabulary, _weigh(
        texts, word, flags, *_worth(counts, tells, total, EITHER if one_table else OMITTED), not one_table
    )


def weigh_input(texts: Texts, vocabulary: Vocabulary, total: int) -> Words:
    hashes, flags, _ = _describe(texts)
    word, firsts = number(hashes)
    counts, tells = np.zeros((2, len(firsts)))
    if len(vocabulary.hashes):
        at = np.searchsorted(vocabulary.hashes[:-1], hashes[firsts])
        known = vocabulary.hashes[at] == hashes[firsts]
        counts, tells = vocabulary.rows[at] * known.astype(float), vocabulary.tells[at] * known.astype(float)
    flags |= (counts > 0)[word] * np.uint8(KNOWN)
    return _weigh(texts, word, flags, *_worth(counts, tells, total, SURPLUS), False)


def _worth(counts: Floats, tells: Floats, total: int, alone: tuple[float, float]) -> tuple[Floats, Floats]:
    """Each distinct word's weight with a partner and without one. Rarity runs from near 0 to 1."""
    rarity = np.log((total + 10) / np.clip(counts, 1, max(total, 1))) / np.log(total + 10)
    return rarity * np.exp(TELLS * tells), alone[0] * rarity ** alone[1] * np.exp(TELLS * tells)


@kernel
def _weigh(texts: Texts, distinct: Ints, flags: Bytes, paired: Floats, unpaired: Floats, omitted: bool) -> Words:
    words = np.empty((len(distinct), 3), np.float32)
    by_length, by_place = np.arange(32) ** LENGTH_POWER, np.arange(1, 33) ** PLACE_POWER
    for value in range(len(texts.first_word) - 1):
        first, end = texts.first_word[value], texts.first_word[value + 1]
        for word in range(first, end):
            factor = by_length[min(texts.word_at[word + 1] - texts.word_at[word], 31)] * by_place[min(word - first, 31)]
            factor *= LAST if first < word == end - 1 else 1
            factor *= CODE if flags[word] & DIGITS and flags[word] & LETTERS else 1
            words[word, PAIRED] = factor * paired[distinct[word]]
            factor *= OMITTED_TELLING if omitted and flags[word] & TELLING else 1
            words[word, UNPAIRED] = factor * unpaired[distinct[word]]
            words[word, FLAGS] = flags[word]
    return words


@kernel
def _describe(texts: Texts) -> tuple[Bits, Bytes, Bits]:
    """Each word's hash and flags; and a hash of its value's other words, followed by one of each whole value."""
    count, values = len(texts.word_at) - 1, len(texts.first_word) - 1
    hashes, flags, rests = np.empty(count, np.uint64), np.zeros(count, np.uint8), np.zeros(count + values, np.uint64)
    for value in range(values):
        for word in range(texts.first_word[value], texts.first_word[value + 1]):
            mixed, is_roman = np.uint64(0), True
            for letter in texts.letters[texts.word_at[word] : texts.word_at[word + 1]]:
                mixed = (mixed ^ np.uint64(letter)) * _MIX
                mixed ^= mixed >> np.uint64(29)
                flags[word] |= DIGITS if ord("0") <= letter <= ord("9") else LETTERS * is_alphabetic(letter)
                is_roman &= (letter | 32) in (ord("i"), ord("v"), ord("x"))
            # Alone, V and X are more often initials.
            if is_roman and (texts.word_at[word + 1] - texts.word_at[word] > 1 or letter | 32 == ord("i")):
                flags[word] = DIGITS
            flags[word] |= NUMBER * (flags[word] == DIGITS)
            hashes[word] = mixed
            rests[count + value] += mixed
        for word in range(texts.first_word[value], texts.first_word[value + 1]):
            rests[word] = rests[count + value] - hashes[word]
    return hashes, flags, rests
