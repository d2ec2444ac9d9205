"""Lookup and grouping on seeded random tables, against a slow reference that scores every pair."""

import random
from collections import Counter
from itertools import product

import numpy as np
import polars as pl
import pytest

import matchwell
from matching.engine.fuzzy.index import build_index
from matching.engine.fuzzy.options import Comparison, Fuzzy
from matching.engine.fuzzy.search import compare
from tabular.options import Notation
from tests.engine.helpers import table

FORMS = ["Limited", "Ltd", "Holdings", "Group", "Trading", "2019", "2020", ""]
TOWNS = ["Leeds", "Leads", "York", "Bath", None]


def word(chance, most=4):
    return "".join(chance.choice("bcdfghklmnprstvw") + chance.choice("aeiou") for _ in range(chance.randint(2, most)))


def mistyped(chance, text):
    at, letter = chance.randrange(len(text) - 1), chance.choice("aeiourstn")
    head, tail = text[:at], text[at:]
    return head + chance.choice([letter + tail[1:], tail[1:], letter + tail, tail[1] + tail[0] + tail[2:]])


def names(chance, count):
    words = [word(chance) for _ in range(count // 3 + 2)]
    made = (" ".join([*chance.sample(words, 2), chance.choice(FORMS)]).strip() for _ in range(count))
    return list(dict.fromkeys(made))


def messy(chance, originals, count):
    def cell():
        name = chance.choice(originals)
        return chance.choice([name, name, name.upper(), mistyped(chance, name), mistyped(chance, name), None])

    return table("id name town", *((f"{row:04}", cell(), chance.choice(TOWNS)) for row in range(count)))


def every_pair(side, rows, reference, scales):
    """Each row's similarity to each row of the reference."""
    left, right = np.array(list(product(rows, reference.distinct_row)), np.int32).T.copy()
    return compare(side, left, reference.side, right, scales)[0].reshape(len(rows), -1)


@pytest.mark.parametrize("seed", range(12))
def test_an_exhaustive_lookup_keeps_the_best_of_all_pairs_in_order(seed):
    chance = random.Random(seed)
    originals = names(chance, 40)
    rows, reference = messy(chance, originals, 40), messy(chance, originals, 150)
    top, threshold, exact = chance.randint(1, 8), chance.choice([0, 0.4, 0.75]), chance.choice([[], ["town"]])
    index = build_index(reference, Comparison((Fuzzy("name"),)))
    scores = every_pair(*index.prepare(rows, Notation()), index.reference, index.scales)
    expected = []
    for (key, name, _), row in zip(rows.rows(), scores, strict=True):
        found = sorted(
            (-score, " ".join(other.lower().split()), other_key)
            for (other_key, other, _), score in zip(reference.rows(), row, strict=True)
            if name and other and score >= threshold
        )
        expected += [(key, other_key, -score) for score, _, other_key in found[:top]] or [(key, None, 0)]
    options = {"on": "name", "top": top, "threshold": threshold, "exhaustive": True}
    result = matchwell.lookup(rows, reference, **options).rows
    assert result.select("id", "id_ref", "_Similarity").rows() == expected

    result = matchwell.lookup(rows, reference, exact=exact, **options).rows
    assert not exact or result.drop_nulls("id_ref").select(pl.col("town").eq_missing(pl.col("town_ref")).all()).item()
    assert result.group_by("id").agg(pl.sum("_Confidence"))["_Confidence"].max() <= 1 + 1e-9


@pytest.mark.parametrize("size", [3000, 30_000])
def test_the_index_finds_what_comparing_every_pair_does(size):
    chance = random.Random(size)
    known = names(chance, size)
    typed = table("name", *(mistyped(chance, mistyped(chance, name)) for name in chance.sample(known, 60)))
    quick, slow = (matchwell.lookup(typed, table("name", *known), on="name", exhaustive=each) for each in (False, True))
    assert (quick.rows["_Similarity"] == slow.rows["_Similarity"]).sum() >= 58


def test_two_swapped_letters_are_found_in_a_short_word():
    chance = random.Random(1)
    known = table("name", "ruth", *(word(chance) for _ in range(30_000)))
    assert matchwell.lookup(table("name", "rtuh"), known, on="name").rows["name_ref"][0] == "ruth"


def test_neither_row_order_nor_threads_change_a_lookup():
    chance = random.Random(2)
    originals = names(chance, 1500)
    rows, reference = messy(chance, originals, 5000), messy(chance, originals, 3000)
    options = {"on": ["name", "town"], "threshold": 0.5}
    first = matchwell.lookup(rows, reference, threads=1, **options).rows
    assert matchwell.lookup(rows.reverse(), reference.reverse(), threads=3, **options).rows.reverse().equals(first)


@pytest.mark.parametrize("share", [0.9, 0.3])
def test_confidence_is_borne_out_whether_few_or_most_rows_have_no_match(share):
    chance = random.Random(3)
    made = names(chance, 9000)
    known, unknown = made[:6000], made[6000:]
    meant = [chance.choice(known if chance.random() < share else unknown) for _ in range(3000)]
    typed = table("name meant", *((mistyped(chance, mistyped(chance, name)), name) for name in meant))
    result = matchwell.lookup(typed, table("name", *known), on="name", threshold=0)
    rows = result.rows.with_columns(right=pl.col("meant").eq_missing(pl.col("name_ref")))
    assert rows.filter(pl.col("_Confidence") > 0.85)["right"].mean() > 0.9
    assert rows.filter(pl.col("_Confidence") < 0.15)["right"].mean() < 0.2
    assert rows["_Confidence"].mean() == pytest.approx(share, abs=0.12)


def test_a_given_match_share_makes_each_row_independent_of_the_others():
    chance = random.Random(4)
    known = names(chance, 300)
    typed, reference = table("name", *(mistyped(chance, name) for name in known)), table("name", *known)
    whole, few = (matchwell.lookup(each, reference, on="name", match_share=0.7).rows for each in (typed, typed[:3]))
    assert whole[:3].equals(few)


@pytest.mark.parametrize(("seed", "exhaustive"), list(product(range(8), [True, False])))
def test_groups_keep_their_promises(seed, exhaustive):
    chance = random.Random(seed)
    rows, threshold = messy(chance, names(chance, chance.choice([3, 40])), 200), chance.choice([0.5, 0.8, 0.9])
    result = matchwell.group(rows, on="name", threshold=threshold, exhaustive=exhaustive)
    reference, scales = result.grouping.spellings.reference, result.grouping.spellings.scales
    scores = every_pair(reference.side, reference.distinct_row, reference, scales)
    assert np.array_equal(scores, scores.T)

    spelt, heads = rows["name"].to_list(), (result.rows["_key_out"] - 1).to_list()
    counts = Counter(spelt)
    for row, (head, score) in enumerate(zip(heads, result.rows["_score"], strict=True)):
        assert heads[head] == head
        if spelt[row] is None:
            assert (head, score) == (row, 1)
        else:
            assert score == scores[row, head] >= threshold
            assert counts[spelt[head]] >= counts[spelt[row]]
            assert head == spelt.index(spelt[head]) == heads[spelt.index(spelt[row])]
    if exhaustive:
        assert all(scores[a, b] < threshold for a, b in product(set(heads), repeat=2) if a != b)


def test_very_long_values_are_compared_by_their_start_but_equal_only_in_full():
    text = " ".join(word(random.Random(seed)) for seed in range(2000))
    rows = matchwell.lookup(table("name", text, f"{text} more", "a " * 5000), table("name", text), on="name").rows
    assert rows["_Match"].to_list() == ["perfect", "similar", "none"]


def test_a_job_reports_rising_progress_and_can_be_cancelled():
    chance = random.Random(5)
    rows = table("name", *names(chance, 5000))
    for job in (
        lambda **each: matchwell.lookup(rows, rows[:900], **each),
        lambda **each: matchwell.group(rows, **each),
    ):
        shares = []
        job(on="name", progress=lambda stage, share, shares=shares: shares.append(round(share, 9)))
        assert shares == sorted(shares)
        assert len(shares) > 8

        def cancel(stage, share):
            if share > 0.5:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            job(on="name", progress=cancel)
