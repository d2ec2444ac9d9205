"""What the three cluster modes promise, checked on seeded tables against the slow reference."""

from collections import Counter
from itertools import combinations, permutations

import polars as pl
import pytest

import matchwell
from matching.engine.clustering.decisions import Decisions
from matching.engine.match import match_table
from matching.engine.options import MatchOptions
from matching.engine.stored import StoredRun, save
from tests.engine import reference
from tests.engine.helpers import element, knowledge, rule

SEEDS = range(40)


def run(rows, document, mode="bounded", decisions=Decisions()):
    matching = match_table(rows, document, MatchOptions(clusters=mode), decisions)
    return matching, reference.passing_pairs(matching.fields)


def groups(members):
    return sorted(tuple(sorted(rows)) for rows in members.group_by("pivot").agg("row")["row"].to_list())


def path_to_pivot(members, row):
    siblings, path = dict(members.select("row", "sibling").rows()), [row]
    while siblings[path[-1]] is not None:
        path.append(siblings[path[-1]])
    return path


@pytest.mark.parametrize("seed", SEEDS)
def test_chained_clusters_are_the_connected_rows(seed):
    _, rows, document = reference.random_case(seed)
    matching, pairs = run(rows, document, "chained")
    assert groups(matching.members) == reference.connected(pairs, rows.height)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_overlapping_cluster_is_a_pivot_with_all_its_matches(seed):
    _, rows, document = reference.random_case(seed)
    matching, pairs = run(rows, document, "overlapping")
    assert set(matching.members["row"]) == {a for a, _ in pairs}
    for pivot, members in matching.members.group_by("pivot").agg("row").rows():
        assert sorted(members) == sorted([pivot, *(b for a, b in pairs if a == pivot)])


@pytest.mark.parametrize("seed", SEEDS)
def test_bounded_rows_report_their_best_rule_and_stay_near_the_pivot(seed):
    _, rows, document = reference.random_case(seed)
    matching, pairs = run(rows, document)
    members = matching.members
    assert members["row"].is_unique().all()
    for row, pivot, sibling, score, best in members.drop_nulls("sibling").select(pl.nth(range(5))).rows():
        scores = [round(each or 0, 2) for each in pairs[row, sibling]]
        assert score == pytest.approx(max(scores), abs=0.011)
        assert best == scores.index(max(scores))
        path = path_to_pivot(members, row)
        assert len(path) <= 3
        assert path[-1] == pivot
    pivots, flags = dict(members.select("row", "pivot").rows()), dict(members.select("row", "flag").rows())
    across = {a for a, b in pairs if a in pivots and pivots[a] != pivots.get(b)}
    assert across == {row for row, flag in flags.items() if flag}


@pytest.mark.parametrize("seed", SEEDS)
def test_without_blanks_every_row_that_matches_is_in_a_cluster_under_the_best_connected(seed):
    _, rows, document = reference.random_case(seed)
    matching, pairs = run(rows.fill_null("filled"), document)
    matches = Counter(a for a, _ in pairs)
    assert set(matching.members["row"]) == set(matches)
    for pivot, members in matching.members.group_by("pivot").agg("row").rows():
        assert pivot == min(members, key=lambda row: (-matches[row], row))


@pytest.mark.parametrize("seed", SEEDS)
def test_rows_that_all_match_each_other_and_nothing_else_are_one_cluster(seed):
    _, rows, document = reference.random_case(seed, rows=12)
    matching, pairs = run(rows, document)
    cliques = {each for each in reference.connected(pairs, 12) if all(pair in pairs for pair in combinations(each, 2))}
    assert cliques <= set(groups(matching.members))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_blank_never_joins_two_rows_that_fail_on_that_field(seed):
    _, rows, _ = reference.random_case(seed, rows=40)
    elements = element("name", 50), element("city", 25, "exact"), element("code", 25, "exact")
    matching, pairs = run(rows, reference.check(knowledge(rule(*elements, min_score=76))))
    members = matching.members
    for a, b in (pair for group in groups(members) for pair in combinations(group, 2) if pair not in pairs):
        a_path, b_path = path_to_pivot(members, a), path_to_pivot(members, b)
        meeting = next(row for row in a_path if row in b_path)
        between = list({*a_path, *b_path} - {*path_to_pivot(members, meeting)[1:], a, b})
        for cells in rows.select("city", "code"):
            assert not (cells[a] and cells[b] and cells[a] != cells[b] and cells[between].has_nulls())


def consistent_decisions(rng, rows):
    """Drawn from one hidden partition, in which no entity has two codes."""
    entity = [(code or rng.choice(reference.VALUES["code"]), rng.randrange(2)) for code in rows["code"]]
    pairs = rng.sample(list(permutations(range(rows.height), 2)), 60)
    same = [(a, b) for a, b in pairs if entity[a] == entity[b]]
    different = [(a, b) for a, b in pairs if entity[a] != entity[b]]
    return Decisions(same=same[::2], different=different, approved=same[1::2])


@pytest.mark.parametrize("mode", ["bounded", "chained", "overlapping"])
@pytest.mark.parametrize("seed", SEEDS[:25])
def test_every_decision_and_must_agree_hold(seed, mode):
    rng, rows, document = reference.random_case(seed, must_agree=["code"])
    decisions = consistent_decisions(rng, rows)
    members = match_table(rows, document, MatchOptions(clusters=mode), decisions).members
    together = {pair for group in groups(members) for pair in permutations(group, 2)}
    assert set(decisions.same) <= together
    assert mode == "overlapping" or set(decisions.approved) <= together
    assert not set(decisions.different) & together
    assert all(rows["code"][list(group)].drop_nulls().n_unique() <= 1 for group in groups(members))
    assert mode == "overlapping" or members["row"].is_unique().all()


@pytest.mark.parametrize("seed", SEEDS[:15])
def test_reclustering_the_linked_rows_equals_a_new_run(seed, tmp_path):
    rng, rows, document = reference.random_case(seed, must_agree=["code"])
    rows, options = rows.with_columns(id=pl.Series(rng.sample(range(99), 30))), MatchOptions(key="id")
    save(match_table(rows, document, options), tmp_path)
    stored, decisions = StoredRun(tmp_path), consistent_decisions(rng, rows)
    decisions = Decisions(decisions.same[:1], decisions.different[:2], decisions.approved[:1])
    affected, members = stored.recluster(decisions.rows(), decisions)
    untouched = stored.members().filter(~pl.col("row").is_in(affected.tolist())).collect()
    assert (
        pl.concat([untouched, members])
        .sort("row")
        .equals(match_table(rows, document, options, decisions).members.sort("row"))
    )


@pytest.mark.parametrize("seed", SEEDS[:15])
def test_approving_clusters_changes_only_their_status(seed):
    _, rows, document = reference.random_case(seed)
    before = match_table(rows, document).members
    approved = before.drop_nulls("sibling").select("pivot", "row").rows()
    after = match_table(rows, document, decisions=Decisions(approved=approved)).members
    assert after["approved"].all()
    assert after.select("row", "pivot").equals(before.select("row", "pivot"))


@pytest.mark.parametrize(("seed", "size"), [(0, 60), (1, 60), (2, 60), (3, 6000)])
def test_row_order_and_threads_change_nothing(seed, size, monkeypatch):
    rng, rows, document = reference.random_case(seed, size)
    names = [name and reference.typo(rng, reference.typo(rng, name + " ltd")) for name in rows["name"]]
    rows = rows.with_columns(name=pl.Series(names), id=pl.Series(rng.sample(range(10 * size), size)))

    def by_key(table, threads):
        matched = matchwell.match(table, document, key="id", threads=threads).matched
        keys = {name: table["id"].gather(matched[name] - 1_000_000) for name in ("PivotId", "SiblingId")}
        return matched.select("id", "MatchingScore", "RuleId", **keys).sort("id")

    expected = by_key(rows, 1)
    assert not expected.is_empty()
    monkeypatch.setattr("matching.engine.clustering.clusters.UNITS_PER_CHUNK", 4)
    assert by_key(rows.sample(fraction=1, shuffle=True, seed=seed), 5).equals(expected)
