"""Whatever reviewers do, the amended clusters are those that a rerun gives, and every decision holds."""

import random

import pytest

from matching.review.clusters import current
from matching.review.ledger import ledger_at
from tests.fixtures.projects import Steward, rules, table_of

KEYS = "abcdefghijkl"


def act(steward, chance):
    key, other = chance.sample(KEYS, 2)
    overrule = {"overrule": ""} if chance.random() < 0.5 else {}
    match chance.choice(["approve", "reject", "split", "merge", "pivot", "same", "different", "undo"]):
        case "approve":
            steward.approve(key)
        case "reject":
            steward.reject(key, **overrule)
        case "merge":
            steward.merge(key, other, **overrule)
        case "pivot":
            steward.post(f"pivot:{steward.row(key)}", **steward.sees(key))
        case "split":
            rows = [line.row for line in steward.page(f"clusters/{steward.row(key)}/").context["cluster"].lines]
            steward.post("split", ticked=chance.sample(rows, len(rows) // 2), **steward.sees(key), **overrule)
        case "undo":
            steward.post(
                f"undo:{chance.choice(steward.project.decisions.all()).pk}"
                if steward.project.decisions.exists()
                else "undo"
            )
        case decision:
            steward.mark(key, decision, other, **overrule)


@pytest.mark.parametrize("seed", range(3))
def test_any_review_holds_and_survives_a_rerun(client, seed):
    chance = random.Random(seed)
    names = [
        f"{chance.choice(['Moss', 'Mosse', 'Quay'])} {chance.choice(['Hall', 'Mall', 'Malt', 'Wells'])}" for _ in KEYS
    ]
    steward = Steward.start(client, table_of(names), rules("name"), clusters=["bounded", "chained"][seed % 2])
    for _ in range(15):
        act(steward, chance)
        review = current(steward.run)
        homes = review.pivots_of(range(len(KEYS)))
        for line in ledger_at(steward.run, review.revision).lines.to_dicts():
            left, right = (homes.get(row, row) for row in (line["left_row"], line["right_row"]))
            assert (left == right) == (line["decision"] != "different"), line
    matched = steward.download("matched")
    assert sorted([*matched["id"], *steward.download("unmatched")["id"]]) == list(KEYS)
    assert steward.rerun().download("matched").equals(matched)
