"""The search for candidates, against comparing every pair."""

import random
from itertools import product

import numpy as np
import polars as pl
import pytest

import matchwell
from kb.document import check
from matching.engine.match import match_table
from matching.engine.options import MatchOptions
from matching.engine.preview import preview_rule
from matching.engine.search import links
from matching.engine.search.audit import audit
from tests.engine import reference
from tests.engine.helpers import element, knowledge, rule, table

SYLLABLES = ["".join(pair) for pair in product("bdklmnrstv", "aeiou")]
ENDINGS = ["Industries Private Limited", "Holding BV", "Global Services", "Investment Group"]


def mistyped_firms(count, seed=0):
    rng, rows = random.Random(seed), []
    while len(rows) < count:
        person, firm, city = ("".join(rng.choices(SYLLABLES, k=size)) for size in (3, 4, 2))
        row = [person, f"{firm} {rng.choice(ENDINGS)}", city, *(str(rng.randrange(10**size)) for size in (4, 6))]
        rows += [
            row,
            *([[reference.typo(rng, cell) if rng.random() < 0.4 else cell for cell in row]] * (rng.random() < 0.3)),
        ]
    return table("person firm city code phone", *rows)


@pytest.mark.parametrize(
    ("rows", "elements", "min_score"),
    [
        (4000, [element("firm", 100)], 93),
        (6000, [element("person", 100)], 80),
        (6000, [element("person", 60, comparer="rare-fragments", levels={0: 20}), element("city", 40)], 80),
        (6000, [element("person", 70), element("code", 30), element("city", match="prerequisite")], 70),
        (6000, [element("person", 60), element("phone", 40, tolerance="5")], 80),
        (6000, [element("person", 50), element("code", 50, "exact")], 80),
        (6000, [element("city", 50, "exact"), element("phone", 50)], 90),
        (31_000, [element(name, 25) for name in ("person", "city", "code", "phone")], 80),
    ],
)
def test_the_search_finds_nearly_every_passing_pair(rows, elements, min_score):
    document = check(knowledge(rule(*elements, min_score=min_score), phone={"type": "integer"}))
    matching = match_table(mistyped_firms(rows), document)
    checked = audit(matching.fields, matching.links)
    assert checked.passing > 50
    assert checked.share >= 0.99


def test_the_audit_notices_missed_pairs():
    matching = match_table(mistyped_firms(1000), check(knowledge(rule(element("person", 100)))))
    halved = links.Links(*(column[::2] for column in matching.links[0]))
    assert 0.35 < audit(matching.fields, [halved]).share < 0.65


def test_a_rule_that_matches_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(links, "MAX_LINKS", 1000)
    rows = pl.DataFrame({"city": "Leeds", "id": range(500)})
    with pytest.raises(matchwell.InputError, match="Rule 'Loose' matches more than 1,000 pairs"):
        matchwell.match(rows, knowledge(rule(element("city", 90), element("id", 10, "exact"), name="Loose")))


@pytest.mark.parametrize("seed", range(10))
def test_a_preview_of_a_small_table_is_exact(seed):
    _, rows, document = reference.random_case(seed, 60)
    document = document.model_copy(update={"rules": document.rules[:1]})
    pairs = reference.passing_pairs(match_table(rows, document).fields)
    preview = preview_rule(rows, document)
    assert (preview.matches, preview.matched_rows) == (len(pairs) // 2, len({a for a, _ in pairs}))
    assert sum(count for score, count in preview.histogram.items() if score >= preview.minimum) == preview.matches
    assert all((example.left, example.right) in pairs for example in preview.passing)
    assert not any((example.left, example.right) in pairs for example in preview.failing)


def test_a_preview_of_a_large_table_estimates_the_run():
    rows, document = mistyped_firms(20_000), check(knowledge(rule(element("person", 50), element("phone", 50))))
    run = match_table(rows, document, MatchOptions(clusters="chained"))
    assert np.isclose(preview_rule(rows, document).matched_rows, run.members.height, rtol=0.15)
