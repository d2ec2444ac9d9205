"""Reduce text to its words: one case, no Latin accents, one space between words."""

import string
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from tabular.distinct import utf8
from tabular.kernels import Bytes, Longs, inner, kernel


@dataclass(frozen=True)
class Spelling:
    """Which differences count. Matching rules use the defaults; lookup and grouping let the user choose."""

    delimiters: str = string.punctuation.replace("$", "")
    case_counts: bool = False
    accents_count: bool = False


_PLAIN_PUNCTUATION = dict.fromkeys("\u2010\u2012\u2013\u2014\u2212", "-") | dict.fromkeys("\u2018\u2019\u02bc", "'")
_CASE_FOLDS = {"ß": "ss", "ς": "σ"}
# Unicode does not decompose these letters, though people type them as the plain ones.
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ŧ": "t", "æ": "ae", "œ": "oe", "þ": "th"}
_PLAIN_LETTERS |= {old.upper(): new.upper() for old, new in _PLAIN_LETTERS.items()} | {"ı": "i"}

GAP, SYMBOL, LETTER, DIGIT = range(4)
SPACE, NEWLINE, POINT, AT, PLUS, MINUS, HASH, BRACKET = b" \n.@+-#("
_IN_ADDRESS = np.array([chr(byte) in "._-+%'@" for byte in range(256)])


def words(texts: pl.Series, spelling: Spelling = Spelling()) -> pl.Series:
    """Each text's words, joined by single spaces. A null, or a text with no letter or digit, gives an empty text."""
    texts = texts.fill_null("") if texts.has_nulls() else texts
    wide = np.flatnonzero(texts.str.len_bytes().to_numpy() != texts.str.len_chars().to_numpy())
    if len(wide):
        texts = texts.clone().scatter(wide, _fold_unicode(texts.gather(wide), spelling))
    kinds, forms = _kinds(spelling.delimiters), bytes(range(256))
    lines = _split(*utf8(texts), kinds, np.frombuffer(forms if spelling.case_counts else forms.lower(), np.uint8))
    return pl.Series([lines.tobytes()]).cast(pl.String).str.split("\n").explode().head(len(texts))


def _fold_unicode(texts: pl.Series, spelling: Spelling) -> pl.Series:
    """Settle everything outside ASCII, so that every byte from 128 up is part of a word."""
    text = pl.first().str.replace_all(r"[\p{Cf}\p{Variation_Selector}™℠]", "").str.replace_all("´", "'")
    for delimiter in spelling.delimiters:
        if not delimiter.isascii():
            text = text.str.replace_all(delimiter, " ", literal=True)
    text = text.str.normalize("NFKD").str.replace_many(_PLAIN_PUNCTUATION)
    if not spelling.case_counts:
        text = text.str.to_lowercase().str.replace_many(_CASE_FOLDS)
    if not spelling.accents_count:
        text = text.str.replace_all(r"([\p{Latin}\s])\p{M}+", "${1}").str.replace_many(_PLAIN_LETTERS)
    text = text.str.normalize("NFC").str.replace_all(r"[^\x00-\x7f\p{L}\p{M}\p{N}\p{Sc}]", " ")
    folded = texts.to_frame().select(text)
    return folded.select(pl.when(pl.first().str.contains(r"[\p{L}\p{N}]")).then(pl.first()).fill_null("")).to_series()


@lru_cache(maxsize=16)
def _kinds(delimiters: str) -> Bytes:
    return np.array([_kind(chr(byte), delimiters) for byte in range(256)], np.uint8)


def _kind(character: str, delimiters: str) -> int:
    if not character.isascii() or character.isalpha():
        return GAP if character.isascii() and character in delimiters else LETTER
    if character in delimiters or character == " " or not character.isprintable():
        return GAP
    return DIGIT if character.isdigit() else SYMBOL


@kernel
def _split(data: Bytes, starts: Longs, kinds: Bytes, forms: Bytes) -> Bytes:
    """One line of words for each text. `kinds` and `forms` give each byte's kind and what it is written as."""
    lines = np.empty(len(data) + len(starts), np.uint8)
    end = 0
    for value in range(len(starts) - 1):
        text = data[starts[value] : starts[value + 1]]
        end = _write_words(text, kinds, forms, lines, end)
    return lines[:end]


@inner
def _write_words(text: Bytes, kinds: Bytes, forms: Bytes, lines: Bytes, start: int) -> int:
    end, has_content, address_end = start, False, 0
    for at, byte in enumerate(text):
        kind = kinds[byte]
        has_content |= kind >= LETTER
        if kind == GAP and byte != SPACE and at >= address_end:
            address_end = _address_end(text, at, kinds)
        if kind != GAP or at < address_end or (byte != SPACE and _has_meaning(text, at, kinds)):
            lines[end] = forms[byte]
            end += 1
        elif end > start and lines[end - 1] != SPACE:
            lines[end] = SPACE
            end += 1
    if not has_content:
        end = start
    elif lines[end - 1] == SPACE:
        end -= 1
    lines[end] = NEWLINE
    return end + 1


REACH = 254  # The longest email address. Looking no further keeps the work linear on any text.


@inner
def _kind_at(text: Bytes, at: int, kinds: Bytes) -> int:
    return int(kinds[text[at]]) if 0 <= at < len(text) else GAP


@inner
def _address_end(text: Bytes, at: int, kinds: Bytes) -> int:
    """Where the email address that this punctuation is inside of ends, or 0 if it is not inside one."""
    if _kind_at(text, at - 1, kinds) == GAP:
        return 0
    end, has_at, has_point, is_address = 0, False, False, False
    for place in range(at, min(at + REACH, len(text))):
        if kinds[text[place]] >= LETTER:
            end, is_address = place + 1, has_point
        elif not _IN_ADDRESS[text[place]]:
            break
        has_at |= text[place] == AT
        has_point |= has_at and text[place] == POINT
    return end if is_address else 0


@inner
def _has_meaning(text: Bytes, at: int, kinds: Bytes) -> bool:
    byte = text[at]
    if byte == POINT:
        return _is_decimal_point(text, at, kinds)
    if not _is_suffix(byte):
        return False
    if at == 0 or text[at - 1] <= SPACE or text[at - 1] == BRACKET or kinds[text[at - 1]] == SYMBOL:
        digit = at + 2 if at + 1 < len(text) and (text[at + 1] == POINT or kinds[text[at + 1]] == SYMBOL) else at + 1
        return bool(byte != HASH and _kind_at(text, digit, kinds) == DIGIT)
    before, after = at, at
    while before >= max(0, at - 3) and _is_suffix(text[before]):
        before -= 1
    while after < min(len(text), at + 4) and _is_suffix(text[after]):
        after += 1
    return after - before <= 4 and _kind_at(text, before, kinds) >= LETTER > _kind_at(text, after, kinds)


@inner
def _is_suffix(byte: int) -> bool:
    return (byte == PLUS) | (byte == MINUS) | (byte == HASH)


@inner
def _is_decimal_point(text: Bytes, at: int, kinds: Bytes) -> bool:
    """True in 1.5 and .5, but not in No.5 or in 020.555.0100, whose points only separate."""
    before, after = at - 1, at + 1
    while _kind_at(text, before, kinds) == DIGIT:
        before -= 1
    while _kind_at(text, after, kinds) == DIGIT:
        after += 1
    if after == at + 1 or (_kind_at(text, after + 1, kinds) == DIGIT and text[after] == POINT):
        return False
    if before == at - 1:
        return bool(at == 0 or text[before] <= SPACE or _is_suffix(text[before]) or kinds[text[before]] == SYMBOL)
    return not (_kind_at(text, before - 1, kinds) == DIGIT and text[before] == POINT)
