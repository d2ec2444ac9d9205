"""Slow and obvious: a rule's score straight from the specification, and seeded tables to try it on."""

import random
from itertools import combinations

import numpy as np
import polars as pl

from kb.document import check
from matching.engine.scoring import element_scores
from matching.engine.similarity import new_scratch
from tests.engine.helpers import element, knowledge, rule

VALUES = {
    "name": ["dana reyes", "reyes dana", "d reyes", "dana rayes", "danareyes", "otter press", "otter", "elm bakery"],
    "city": ["leeds", "leads", "leedes", "dover", "st ives", "saint ives"],
    "code": ["1234", "1243", "12345", "99", "98", "n/a"],
    "born": ["1980-03-04", "1980-04-03", "1980-03-05", "1981-03-04", "1999-12-31"],
}
TYPES = {"code": {"type": "integer"}, "born": {"type": "date"}}


def typo(rng, text):
    at = rng.randrange(len(text))
    letter = rng.choice("aeilnrst")
    return text[:at] + rng.choice(["", letter, letter + text[at]]) + text[at + 1 :]


def random_table(rng, rows):
    def cell(domain):
        value = rng.choice(VALUES[domain])
        return None if rng.random() < 0.2 else typo(rng, value) if domain == "name" and rng.random() < 0.3 else value

    columns = {domain: [cell(domain) for _ in range(rows)] for domain in VALUES}
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))


def random_element(rng, domain, weight):
    options = {"if_missing": rng.choice(["neutral", "neutral", "mismatch", "match"])}
    if rng.random() < 0.25:
        return element(domain, weight, "exact", **options)
    if domain not in TYPES:
        options["comparer"] = rng.choice(["words", "words", "edit-distance", "jaro-winkler", "sounds-alike"])
    elif rng.random() < 0.5:
        options["tolerance"] = rng.choice(["1", "10%"] if domain == "code" else ["1 day", "1 year"])
    return element(domain, weight, **options)


def random_document(rng, must_agree=()):
    rules = []
    for number in range(rng.randint(1, 3)):
        *weighted, spare = rng.sample(list(VALUES), rng.randint(2, 4))
        cuts = [0, *sorted(rng.sample(range(5, 100, 5), len(weighted) - 1)), 100]
        elements = [random_element(rng, domain, cuts[at + 1] - cuts[at]) for at, domain in enumerate(weighted)]
        elements += [element(spare, match="prerequisite")] if rng.random() < 0.3 else []
        rules.append(rule(*elements, name=f"Rule {number}", min_score=rng.choice([50, 65, 75, 80, 90, 100])))
    return check(knowledge(*rules, must_agree=must_agree, **TYPES))


def random_case(seed, rows=30, must_agree=()):
    rng = random.Random(seed)
    return rng, random_table(rng, rows), random_document(rng, must_agree)


def rule_score(fields, position, a, b, scratch):
    """None where the pair fails. Only each element's own score comes from the engine."""
    written = fields.document.rules[position]
    earned = counted = unknown = evidence = 0
    for part, score in zip(
        written.elements, element_scores(fields.values, fields.rules[position], a, b, scratch), strict=True
    ):
        present = int((fields.domains[part.domain].codes[[a, b]] >= 0).sum())
        if part.match == "prerequisite":
            if present < 2 or score < 100:
                return None
            continue
        if present < 2:
            score = {"neutral": (np.nan, 50), "mismatch": (0, 0), "match": (100, 0)}[part.if_missing][present]
            unknown += part.weight * (part.if_missing == "neutral")
        evidence += present == 2 and score > 0
        if not np.isnan(score):
            earned, counted = earned + part.weight * score, counted + part.weight
    passes = evidence and unknown < 50 and round(earned / counted, 8) >= written.min_score
    return earned / counted if passes else None


def passing_pairs(fields):
    """{(a, b): [each rule's score or None]}, both ways round."""
    scratch, pairs = new_scratch(), {}
    for a, b in combinations(range(fields.rows), 2):
        scores = [rule_score(fields, position, a, b, scratch) for position in range(len(fields.rules))]
        if any(score is not None for score in scores):
            pairs[a, b] = pairs[b, a] = scores
    return pairs


def connected(pairs, rows):
    groups = {row: {row} for row in range(rows)}
    for a, b in pairs:
        if groups[a] is not groups[b]:
            merged = groups[a] | groups[b]
            groups |= dict.fromkeys(merged, merged)
    return sorted({tuple(sorted(group)) for group in groups.values() if len(group) > 1})
