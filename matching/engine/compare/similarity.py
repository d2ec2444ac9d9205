"""The text comparer: pair up two values' words, forgiving typos, order, joins, initials and abbreviations.

Similarity is the share of both values' letters that the pairing accounts for. No step credits a letter that the other
value lacks with more than 1 - LEFT_OUT, which is what lets `ceiling` rule most pairs out without comparing them.
"""

from typing import NamedTuple

import numpy as np

from matching.engine.compare.edits import SCRATCH, edit_distance, shared_letters
from matching.engine.compare.marks import count_bits
from matching.engine.compare.texts import MAX_LETTERS, Letters, Texts, is_alphabetic, span
from tabular.kernels import Bits, Floats, Ints, Longs, inlined, inner, wide

LEFT_OUT = 0.4  # What a letter costs when an abbreviation leaves it out. Any other lost letter costs 1.
BEST_ABBREVIATION = 0.85
JOINED = 0.98  # For words that differ only in where they break.
UNRELATED = 0.55  # Words less alike than this share their letters by chance.
REORDERED = 0.01  # The cost of each break in word order.
UNEQUAL = 0.99  # Only equal values reach 1.
# Pairing words costs the square of their number, and long values always pair some by chance. So from this many letters
# between them, two values score no more than UNLIKE_LONG plus the share of runs of letters that they have in common.
LONG, UNLIKE_LONG = 120, 0.45
FREE = -1


class Scratch(NamedTuple):
    """One thread's working space. After a comparison, `partner` and `credit` say how the words were paired."""

    bits: Bits
    partner: Ints  # [side, word]: the other side's word, or FREE
    credit: Floats  # [side, word]: how alike the word and its partner are
    offer: Ints  # [word, 3]: the best pairing that starts at a word: its words, the other's first word and its words
    held: Bits  # [side, word]: which letters a free word has


def new_scratch() -> Scratch:
    return Scratch(
        np.zeros(SCRATCH, np.uint64),
        np.empty((2, MAX_LETTERS), np.int32),
        np.empty((2, MAX_LETTERS)),
        np.empty((MAX_LETTERS, 3), np.int32),
        np.empty((2, MAX_LETTERS), np.uint64),
    )


@inner
def ceiling(shared: float, total: float, may_abbreviate: bool) -> float:
    """The most that two values can score, with `total` letters between them and `shared` in common."""
    lost = np.float32(1) - np.float32(2) * shared / total
    return np.float32(1) - lost * (np.float32(LEFT_OUT) if may_abbreviate else np.float32(1))  # type: ignore[return-value]


@inner
def similarity(texts: Texts, a: int, b: int, needed: float, scratch: Scratch) -> float:
    """From 0 to UNEQUAL, for two values that differ. One below `needed` or UNRELATED may come back as 0."""
    if comes_first(texts, b, a):
        a, b = b, a
    (a_at, a_end), (b_at, b_end) = span(texts, a), span(texts, b)
    several = texts.first_word[a + 1] - texts.first_word[a] + texts.first_word[b + 1] - texts.first_word[b] > 2
    most = UNEQUAL
    if a_end - a_at + b_end - b_at >= LONG:
        most = min(most, UNLIKE_LONG + _shared_runs(texts, a, b, scratch.bits))
        if most < needed - 1e-4:
            return 0.0
    elif several and needed > 1 - LEFT_OUT:
        shared = shared_letters(texts.letters, a_at, a_end, b_at, b_end, scratch.bits)
        if ceiling(shared, a_end - a_at + b_end - b_at, True) < needed - 1e-4:
            return 0.0
    if not several:
        held = _letters_held(texts.letters, a_at, a_end), _letters_held(texts.letters, b_at, b_end)
        shared = _most_shared(a_end - a_at, held[0], b_end - b_at, held[1])
        return min(_word_to_word(texts.letters, a_at, a_end, b_at, b_end, shared, scratch.bits), most)
    pair_words(texts, a, b, scratch)
    earned, all_equal = 0.0, True
    for side, value in enumerate((a, b)):
        for word in range(texts.first_word[value], texts.first_word[value + 1]):
            credit = scratch.credit[side, word - texts.first_word[value]]
            earned += (texts.word_at[word + 1] - texts.word_at[word]) * credit
            all_equal &= credit == 1
    total = a_end - a_at + b_end - b_at
    by_words = earned / total * in_order(scratch, texts.first_word[a + 1] - texts.first_word[a])
    # Read as one word, the values show what pairing misses: a misplaced space, and words too mangled to pair.
    lost = lost_letters(texts.letters, a_at, a_end, b_at, b_end, scratch.bits)
    whole = 0.0 if all_equal and lost else 1 - lost / total
    return min(max(by_words, whole * JOINED), most)


@inner
def _shared_runs(texts: Texts, a: int, b: int, counts: Bits) -> float:
    """The share of their words' runs of three letters that two values have in common."""
    shared = total = 0
    for step, value in enumerate((a, b, a)):  # Count, match, and clear the counts again.
        for word in range(texts.first_word[value], texts.first_word[value + 1]):
            run, end = wide(texts.letters[texts.word_at[word]]), texts.word_at[word + 1]
            for at in range(texts.word_at[word] + 1, end + 1):
                run = (run << 16 | (texts.letters[at] if at < end else 0)) & (1 << 48) - 1
                slot = np.uint64(run * 0x2545F4914F6CDD1D) >> np.uint64(50)
                found = np.uint64((step == 1) & (counts[slot] > 0))
                counts[slot] = counts[slot] + np.uint64(step == 0) - found if step < 2 else np.uint64(0)
                shared, total = shared + wide(found), total + (step < 2)
    return 2 * shared / total


@inner
def comes_first(texts: Texts, a: int, b: int) -> bool:
    """An order that depends on the two values alone. Comparing in this order makes a comparer symmetric."""
    (a_at, a_end), (b_at, b_end) = span(texts, a), span(texts, b)
    a_word, b_word = texts.first_word[a], texts.first_word[b]
    a_words, b_words = texts.first_word[a + 1] - a_word, texts.first_word[b + 1] - b_word
    if a_words != b_words or a_end - a_at != b_end - b_at:
        return bool(a_words < b_words if a_words != b_words else a_end - a_at < b_end - b_at)
    for place in range(a_end - a_at):
        if texts.letters[a_at + place] != texts.letters[b_at + place]:
            return bool(texts.letters[a_at + place] < texts.letters[b_at + place])
    for word in range(a_words):
        if texts.word_at[a_word + word] - a_at != texts.word_at[b_word + word] - b_at:
            return bool(texts.word_at[a_word + word] - a_at < texts.word_at[b_word + word] - b_at)
    return False


@inner
def pair_words(texts: Texts, a: int, b: int, scratch: Scratch) -> None:
    """Write each word's partner and credit into the scratch, those of `a` as side 0."""
    a_at = texts.word_at[texts.first_word[a] : texts.first_word[a + 1] + 1]
    b_at = texts.word_at[texts.first_word[b] : texts.first_word[b + 1] + 1]
    a_words, b_words = len(a_at) - 1, len(b_at) - 1
    partner, credit, offer = scratch.partner, scratch.credit, scratch.offer
    for word in range(max(a_words, b_words)):
        partner[0, word] = partner[1, word] = FREE
        credit[0, word] = credit[1, word] = 0
    for word in range(a_words):
        for other in range(b_words):
            if partner[1, other] == FREE and _equal(
                texts.letters, a_at[word], a_at[word + 1], b_at[other], b_at[other + 1]
            ):
                partner[0, word], partner[1, other] = other, word
                credit[0, word] = credit[1, other] = 1
                break

    for side, word_at in enumerate((a_at, b_at)):
        for word in range(len(word_at) - 1):
            if partner[side, word] == FREE:
                scratch.held[side, word] = _letters_held(texts.letters, word_at[word], word_at[word + 1])
    # A free word's credit is that of its best offer. The best of all is taken, or made anew if its words have gone.
    for word in range(a_words):
        if partner[0, word] == FREE:
            _make_offer(texts.letters, a_at, b_at, word, scratch)
    while True:
        best = FREE
        for word in range(a_words):
            if partner[0, word] == FREE and credit[0, word] > (0 if best == FREE else credit[0, best]):
                best = word
        if best == FREE:
            break
        size, first, others = offer[best, 0], offer[best, 1], offer[best, 2]
        if _free_run(partner[0], best, best + size) < size or _free_run(partner[1], first, first + others) < others:
            _make_offer(texts.letters, a_at, b_at, best, scratch)
            continue
        for word in range(best, best + size):
            partner[0, word], credit[0, word] = first, credit[0, best]
        for other in range(first, first + others):
            partner[1, other], credit[1, other] = best, credit[0, best]


@inlined
def in_order(scratch: Scratch, a_words: int) -> float:
    """What is left of a score after the breaks in word order that the last pairing needed."""
    breaks, previous = 0, 0
    for word in range(a_words):
        if scratch.partner[0, word] != FREE:
            breaks, previous = breaks + (scratch.partner[0, word] < previous), scratch.partner[0, word]
    return 1 - REORDERED * min(breaks, 5)


@inner
def _make_offer(letters: Letters, a_at: Longs, b_at: Longs, word: int, scratch: Scratch) -> None:
    """Find the best pairing that starts at this word: one word to one, one to several, or several to one."""
    best, size, first, others = 0.0, 0, 0, 0
    a_run = _free_run(scratch.partner[0], word, len(a_at) - 1)
    b_run = 0
    for other in range(len(b_at) - 2, -1, -1):
        b_run = b_run + 1 if scratch.partner[1, other] == FREE else 0
        if not b_run:
            continue
        a, a_end, b, b_end = a_at[word], a_at[word + 1], b_at[other], b_at[other + 1]
        shared = _most_shared(a_end - a, scratch.held[0, word], b_end - b, scratch.held[1, other])
        if letters[a] != letters[b] and 2 * shared < max(best, UNRELATED) * (a_end - a + b_end - b) - 1e-9:
            continue
        score = _word_to_word(letters, a, a_end, b, b_end, shared, scratch.bits)
        if score >= max(best, UNRELATED):
            best, size, first, others = score, 1, other, 1
        if letters[a] != letters[b]:
            continue
        score, count = _word_to_words(letters, a, a_end, b_at[other : other + b_run + 1], scratch.bits)
        if score > best:
            best, size, first, others = score, 1, other, count
        score, count = _word_to_words(letters, b, b_end, a_at[word : word + a_run + 1], scratch.bits)
        if score > best:
            best, size, first, others = score, count, other, 1
    scratch.credit[0, word] = best
    scratch.offer[word, 0], scratch.offer[word, 1], scratch.offer[word, 2] = size, first, others


@inlined
def _word_to_word(letters: Letters, a: int, a_end: int, b: int, b_end: int, shared: int, bits: Bits) -> float:
    if a_end - a > b_end - b:
        a, a_end, b, b_end = b, b_end, a, a_end
    short, long = a_end - a, b_end - b
    score = _abbreviated(short, long) if _abbreviates(letters, a, a_end, b, b_end) else 0.0
    if 2 * shared >= max(score, UNRELATED) * (short + long) - 1e-9:
        score = max(score, 1 - lost_letters(letters, a, a_end, b, b_end, bits) / (short + long))
    return score


@inlined
def _letters_held(letters: Letters, start: int, end: int) -> np.uint64:
    """A bit for each letter, and in the upper half for each that comes twice."""
    once = twice = np.uint64(0)
    for at in range(start, end):
        bit = np.uint64(1) << np.uint64(letters[np.uint64(at)] & 31)
        once, twice = once | bit, twice | once & bit
    return once | twice << np.uint64(32)


@inlined
def _most_shared(a_size: int, a: np.uint64, b_size: int, b: np.uint64) -> int:
    """No fewer than the letters that two words have in common. Most pairs fail on this, at a fraction of the cost."""
    return min(a_size - wide(count_bits(a & ~b)), b_size - wide(count_bits(b & ~a)))


@inner
def _word_to_words(letters: Letters, a: int, a_end: int, b_at: Longs, bits: Bits) -> tuple[float, int]:
    """How well a word stands for the first few of these words, joined or as their initials, and for how many."""
    size, best, count = a_end - a, 0.0, 0
    for words in range(2, len(b_at)):
        joined = b_at[words] - b_at[0]
        if joined > size + 1:
            break
        if joined >= size - 1:
            score = JOINED * (1 - lost_letters(letters, a, a_end, b_at[0], b_at[words], bits) / (size + joined))
            if score > max(best, 0.75):
                best, count = score, words
    initial = a
    for word in range(len(b_at) - 1):
        if letters[b_at[word]] == letters[initial] and is_alphabetic(letters[initial]):
            initial += 1
        elif b_at[word + 1] - b_at[word] > 3:  # Initials pass over small words: "of", "and", "the".
            break
        if initial == a_end:
            score = _abbreviated(size, b_at[word + 1] - b_at[0])
            return (score, word + 1) if word and score > best else (best, count)
    return best, count


@inlined
def _abbreviates(letters: Letters, a: int, a_end: int, b: int, b_end: int) -> bool:
    """Whether a word is the other's start followed by some of its consonants: exec, dept, mgr, j."""
    if letters[a] != letters[b]:
        return False
    skipped = False
    for at in range(b, b_end):
        if not is_alphabetic(letters[at]):
            return False
        if a < a_end and letters[a] == letters[at] and (not skipped or _is_consonant(letters[a])):
            a += 1
        else:
            skipped = True
    return a == a_end


@inner
def _is_consonant(letter: int) -> bool:
    return letter < 128 and (letter | 32) not in (ord("a"), ord("e"), ord("i"), ord("o"), ord("u"))


@inlined
def _abbreviated(short: int, long: int) -> float:
    return min(BEST_ABBREVIATION, 1 - LEFT_OUT * (long - short) / (long + short))


@inner
def lost_letters(letters: Letters, a: int, a_end: int, b: int, b_end: int, bits: Bits) -> int:
    """A letter added or dropped is lost to one of the two; any other typo loses a letter of each."""
    return 2 * edit_distance(letters, a, a_end, b, b_end, bits) - abs(a_end - a - (b_end - b))


@inlined
def _equal(letters: Letters, a: int, a_end: int, b: int, b_end: int) -> bool:
    if a_end - a != b_end - b:
        return False
    while a < a_end and letters[a] == letters[b]:
        a, b = a + 1, b + 1
    return a == a_end


@inlined
def _free_run(partner: Ints, start: int, end: int) -> int:
    """How many words in a row are free, from `start` and short of `end`."""
    word = start
    while word < end and partner[word] == FREE:
        word += 1
    return word - start
