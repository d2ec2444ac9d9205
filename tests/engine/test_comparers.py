"""What one element scores for two values."""

import random

import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import OSA, JaroWinkler

from kb.document import check
from matching.engine.compare.scoring import element_scores, rule_scores
from matching.engine.compare.similarity import new_scratch
from matching.engine.match import prepare
from matching.engine.options import MatchOptions
from tests.engine.helpers import element, knowledge, rule, score
from tests.engine.reference import typo

DATE, DECIMAL = {"type": "date"}, {"type": "decimal"}


def test_scores_stay_near_those_of_ssis():
    assert abs(score("John Smith", "Jon Smith") - 89) <= 8
    assert 60 <= score("John Smith", "James Smith") <= 70


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("Elm Bakery", "Elk Bakery"),
        ("Otter Press", "Press, Otter"),
        ("Bluewren Catering", "Blue Wren Catering"),
        ("R. Kowalski", "Robert Kowalski"),
        ("R.T.K. Valves", "RTK Valves"),
        ("Exec Vice Pres", "Executive Vice President"),
        ("Quay Motors Ltd", "Quay Motors Limited"),
    ],
)
def test_typos_order_joins_initials_and_abbreviations_are_forgiven(left, right):
    assert 80 <= score(left, right) == score(right, left) < 100


def test_long_shared_words_do_not_hide_a_short_odd_one():
    assert score("Elm Infrastructure Investments", "Oak Infrastructure Investments") < 80


def test_a_similarity_below_60_counts_as_0():
    assert score("Harbour", "Harvest Moon") == 0


@pytest.mark.parametrize(
    ("left", "right", "domain", "tolerance", "expected"),
    [
        ("1.0", "1.1", DECIMAL, "0.1", 100),
        ("1.0", "1.11", DECIMAL, "0.1", 0),
        ("90", "100", DECIMAL, "10%", 100),
        ("89", "100", DECIMAL, "10%", 0),
        ("1.50", "1.5", DECIMAL, None, 100),
        ("2020-01-31", "2020-02-03", DATE, "3 days", 100),
        ("2020-01-31", "2020-02-04", DATE, "3 days", 0),
        ("2020-03-15", "15 March 2021", DATE, "1 year", 100),
        ("2020-03-15", "2021-03-16", DATE, "1 year", 0),
        ("1980-03-04", "1991-03-04", DATE, None, 0),
        ("7", "8", DECIMAL, None, 0),
        ("70000000000000001234", "70000000000000001987", DECIMAL, "1", 0),
    ],
)
def test_numbers_and_dates(left, right, domain, tolerance, expected):
    assert score(left, right, domain, tolerance=tolerance) == expected


@pytest.mark.parametrize("other", ["1980-04-03", "1980-03-05", "1908-03-04"])
def test_one_slip_in_a_date_is_forgiven_at_a_lower_score(other):
    assert 60 <= score("1980-03-04", other, DATE) < 100


def test_sounds_alike():
    assert score("Stephen Knight", "Stefen Night", comparer="sounds-alike") == 90
    assert score("北风", "南山", comparer="sounds-alike") == 0


def mistyped_pairs(comparer, min_score, letters, longest):
    rng, texts = random.Random(1), []
    for _ in range(400):
        texts.append(changed := "x" + "".join(rng.choices(letters, k=rng.randint(6, longest))))
        for _ in range(rng.randint(1, 5)):
            changed = typo(rng, changed)
        texts.append(" ".join(rng.sample(changed.split(), len(changed.split()))) or "x")
    document = check(knowledge(rule(element("text", 100, comparer=comparer), min_score=min_score)))
    fields, scratch = prepare(pl.DataFrame({"text": texts}), document, MatchOptions())[0], new_scratch()
    left = np.arange(0, len(texts), 2, dtype=np.int32)
    scores = np.array([element_scores(fields.values, fields.rules[0], a, a + 1, scratch)[0] for a in left.tolist()])
    return texts, scores, rule_scores(fields.values, fields.rules[0], left + 1, left, scratch)


@pytest.mark.parametrize(("comparer", "peer"), [("edit-distance", OSA), ("jaro-winkler", JaroWinkler)])
def test_letter_measures_agree_with_rapidfuzz(comparer, peer):
    texts, scores, _ = mistyped_pairs(comparer, 50, "aeinrstя", 150)
    expected = np.array([100 * peer.normalized_similarity(a, b) for a, b in zip(texts[::2], texts[1::2], strict=True)])
    expected = np.where(expected == 100, 100, np.where(expected < 60, 0, np.minimum(expected, 99)))
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize("comparer", ["words", "edit-distance", "jaro-winkler"])
@pytest.mark.parametrize("min_score", [60, 80, 90])
def test_shortcuts_lose_no_pair_and_scores_are_symmetric(comparer, min_score):
    _, scores, quick = mistyped_pairs(comparer, min_score, "aeinrst12  ", 30)
    assert quick == pytest.approx(np.where(scores >= min_score - 1e-9, scores, -1))
