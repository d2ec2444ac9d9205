"""Letter-by-letter measures. They are compiled here because the scoring loop cannot call out to a library per pair."""

import numpy as np

from matching.engine.compare.texts import ALPHABET, MAX_LETTERS, Letters
from tabular.kernels import Bits, inner

# A scratch array: one slot for each letter of the alphabet, kept at zero between calls, then two for each place.
SCRATCH = ALPHABET + 2 * MAX_LETTERS
ZERO, ONE, TWO, TOP = np.uint64(0), np.uint64(1), np.uint64(2), np.uint64(63)


@inner
def edit_distance(letters: Letters, a: int, a_end: int, b: int, b_end: int, scratch: Bits) -> int:
    """Insertions, deletions, substitutions and swaps of neighbours: Hyyrö's method, 64 letters of `a` at a time."""
    while a < a_end and b < b_end and letters[a] == letters[b]:
        a, b = a + 1, b + 1
    while a < a_end and b < b_end and letters[a_end - 1] == letters[b_end - 1]:
        a_end, b_end = a_end - 1, b_end - 1
    if a == a_end or b == b_end:
        return a_end - a + b_end - b
    distance = a_end - a
    for strip in range(a, a_end, 64):
        strip_end = min(strip + 64, a_end)
        for at in range(strip, strip_end):
            scratch[letters[at]] |= ONE << np.uint64(at - strip)
        last = np.uint64(strip_end - strip - 1)
        up, down, same, previous = ~ZERO, ZERO, ZERO, ZERO
        for at in range(b, b_end):
            carry = ONE if strip == a else scratch[ALPHABET + at - b]
            hits = scratch[letters[at]]
            swappable = ~same & hits
            swapped = (swappable << ONE | carry >> TWO) & previous
            entering = hits | carry >> ONE & ONE
            same = ((entering & up) + up ^ up) | entering | down | swapped
            rises, falls = down | ~(same | up), same & up
            if strip_end == a_end:
                distance += int(np.int64(rises >> last & ONE) - np.int64(falls >> last & ONE))
            else:
                scratch[ALPHABET + at - b] = rises >> TOP | falls >> TOP << ONE | swappable >> TOP << TWO
            rises, falls = rises << ONE | carry & ONE, falls << ONE | carry >> ONE & ONE
            up, down, previous = falls | ~(same | rises), rises & same, hits
        for at in range(strip, strip_end):
            scratch[letters[at]] = ZERO
    return distance


@inner
def shared_letters(letters: Letters, a: int, a_end: int, b: int, b_end: int, scratch: Bits) -> int:
    """How many letters the two have in common, in any order."""
    for at in range(a, a_end):
        scratch[letters[at]] += ONE
    shared = ZERO
    for at in range(b, b_end):
        left = np.uint64(scratch[letters[at]] > ZERO)
        scratch[letters[at]] -= left
        shared += left
    for at in range(a, a_end):
        scratch[letters[at]] = ZERO
    return int(np.int64(shared))


@inner
def jaro_winkler(letters: Letters, a: int, a_end: int, b: int, b_end: int, scratch: Bits) -> float:
    a_size, b_size = a_end - a, b_end - b
    found, taken = scratch[ALPHABET : ALPHABET + a_size], scratch[ALPHABET + a_size : ALPHABET + a_size + b_size]
    for place in range(b_size):
        taken[place] = ZERO
    reach, matches = max(max(a_size, b_size) // 2 - 1, 0), 0
    for at in range(a_size):
        for place in range(max(0, at - reach), min(b_size, at + reach + 1)):
            if not taken[place] and letters[a + at] == letters[b + place]:
                taken[place], found[matches] = ONE, letters[a + at]
                matches += 1
                break
    if not matches:
        return 0.0
    disordered = seen = 0
    for place in range(b_size):
        if taken[place]:
            disordered += found[seen] != letters[b + place]
            seen += 1
    jaro = (matches / a_size + matches / b_size + 1 - disordered // 2 / matches) / 3
    prefix = 0
    while prefix < min(4, a_size, b_size) and letters[a + prefix] == letters[b + prefix]:
        prefix += 1
    return jaro + prefix * 0.1 * (1 - jaro) if jaro > 0.7 else jaro
