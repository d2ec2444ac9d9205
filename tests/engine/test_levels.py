"""Levels, rarity, rare fragments and the cluster mode in a knowledge base."""

import math

import pytest

import matchwell
from kb.document import check
from kb.yaml_file import from_yaml, to_yaml
from matching.engine.clustering.decisions import Decisions
from matching.engine.explain import explain
from matching.engine.match import match_table
from matching.engine.stored import StoredRun, save
from tests.engine.helpers import element, found, knowledge, rule, score, table


@pytest.mark.parametrize(("other", "expected"), [("abcdefghij", 90), ("abcdefghiX", 72.5), ("XYZ", 30)])
def test_levels_say_what_each_similarity_scores(other, expected):
    levels = {0: 30, 80: 55, 100: 90}
    assert score("abcdefghij", other, comparer="edit-distance", levels=levels) == pytest.approx(expected)


def test_a_common_value_says_less_than_a_rare_one():
    rows = table("name", *["Smith"] * 11, "Quill", "Quill", *map(str, range(87)))
    kb = knowledge(rule(element("name", 100, "exact", rarity=True)))
    assert found(rows, kb) == [[11, 12]]
    [part] = explain(match_table(rows, check(kb)).fields, 0, 1)[0].elements
    assert (part.similarity, part.rarity, part.score) == pytest.approx((100, 0.5, 75))


def test_fragments_score_the_cosine_of_runs_weighted_by_rarity():
    shared, own = (round(16 * math.log(12 / values)) ** 2 for values in (2, 1))
    expected = 100 * 3 * shared / math.sqrt((3 * shared + 2 * own) * (3 * shared + 4 * own))
    assert score("elm co", "yard elm", comparer="rare-fragments", levels={0: 0}) == pytest.approx(expected)
    assert score("elm co", "yard elm", comparer="rare-fragments") == 0


def test_a_stored_run_scores_a_few_rows_as_the_whole_table_did(tmp_path):
    rows = table("name city", *[(f"Quay Motors {n % 30} depot {n}", f"City {n % 3}") for n in range(90)])
    parts = element("name", 60, comparer="rare-fragments", levels={0: 20}), element("city", 40, "exact", rarity=True)
    matching = match_table(rows, check(knowledge(rule(*parts, min_score=52))))
    save(matching, tmp_path)
    stored = StoredRun(tmp_path)
    for pair in ((0, 7), (3, 33), (88, 6)):
        assert stored.explain(*pair) == explain(matching.fields, *pair)
    affected, members = stored.recluster([matching.members["row"][0]], Decisions())
    before = matching.members.filter(matching.members["row"].is_in(affected.tolist()))
    assert members.select("row", "pivot", "score").sort("row").equals(before["row", "pivot", "score"].sort("row"))


def test_the_knowledge_base_names_the_cluster_mode_unless_the_run_does():
    rows = table("code", *("a" * (10 - step) + "b" * step for step in range(11)))
    kb = knowledge(rule(element("code", 100, comparer="edit-distance"), min_score=90)) | {"clusters": "chained"}
    assert len(found(rows, kb)) == 1
    assert len(found(rows, kb, clusters="bounded")) > 1


def test_levels_survive_the_file():
    document = check(knowledge(rule(element("name", 100, levels={100: 90, 7.5: 30}, rarity=True))))
    assert "levels: {7.5: 30, 100: 90}" in to_yaml(document)
    assert from_yaml(to_yaml(document)) == document


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({70: 60, 80: 55}, "must not score a higher similarity lower"),
        ({100: 40}, "equal values at 50 or more"),
        ({step: step for step in range(1, 12)}, "more than 12 levels"),
        ({101: 100}, "levels"),
        ({"high": 100}, "levels"),
    ],
)
def test_bad_levels_are_named(levels, message):
    with pytest.raises(matchwell.InputError, match=message):
        check(knowledge(rule(element("name", 100, levels=levels))))
