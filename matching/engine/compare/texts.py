"""Standardised values, packed for the compiled comparers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tabular.distinct import utf8
from tabular.kernels import Bytes, Ints, Longs, inner, kernel

Letters = NDArray[np.uint16]

ALPHABET = 1 << 16
MAX_LETTERS = 4096  # Comparing costs the square of the length, so longer values are compared by their start.


class Texts(NamedTuple):
    """Value v has the words first_word[v] to first_word[v + 1]; word w has the letters word_at[w] to word_at[w + 1].

    There are no spaces between the letters, so neighbouring words can be read as one.
    """

    letters: Letters
    word_at: Longs
    first_word: Ints


def pack(values: pl.Series) -> Texts:
    return Texts(*_pack(*utf8(values)))


def join(parts: Sequence[Texts]) -> Texts:
    """The values of all the parts, one part after another."""
    letters_before = np.cumsum([0, *(len(part.letters) for part in parts)])
    words_before = np.cumsum([0, *(len(part.word_at) - 1 for part in parts)], dtype=np.int32)
    word_at = [part.word_at[:-1] + before for part, before in zip(parts, letters_before, strict=False)]
    first_word = [part.first_word[:-1] + before for part, before in zip(parts, words_before, strict=False)]
    return Texts(
        np.concatenate([part.letters for part in parts]),
        np.concatenate([*word_at, letters_before[-1:]]),
        np.concatenate([*first_word, words_before[-1:]]),
    )


@inner
def span(texts: Texts, value: int) -> tuple[int, int]:
    """Where a value's letters start and end."""
    return texts.word_at[texts.first_word[value]], texts.word_at[texts.first_word[value + 1]]


@inner
def is_alphabetic(letter: int) -> bool:
    return letter >= 128 or ord("a") <= (letter | 32) <= ord("z")


@kernel
def _pack(data: Bytes, starts: Longs) -> tuple[Letters, Longs, Ints]:
    spaces = 0
    for byte in data:
        spaces += byte == ord(" ")
    letters = np.empty(len(data) - spaces, np.uint16)
    word_at = np.empty(spaces + len(starts), np.int64)
    first_word = np.empty(len(starts), np.int32)
    end = words = 0
    for value in range(len(starts) - 1):
        first_word[value] = words
        at, limit, new_word = starts[value], end + MAX_LETTERS, True
        while at < starts[value + 1] and end < limit:
            letter, at = _decode(data, at)
            if letter != ord(" "):
                if new_word:
                    word_at[words] = end
                    words += 1
                letters[end] = letter
                end += 1
            new_word = letter == ord(" ")
    first_word[-1], word_at[words] = words, end
    return letters[:end], word_at[: words + 1], first_word


@inner
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """The UTF-8 character here, and where the next one starts."""
    lead = int(data[at])
    if lead < 0x80:
        return lead, at + 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    letter = lead & (0x7F >> size)
    for place in range(at + 1, at + size):
        letter = letter << 6 | data[place] & 0x3F
    # The rare letters beyond 16 bits share the 2,048 codes that no letter of its own uses.
    return letter if letter < ALPHABET else 0xD800 + letter % 2048, at + size
