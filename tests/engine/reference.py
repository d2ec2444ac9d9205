"""Slow and obvious: a rule's score straight from the specification, and seeded tables to try it on."""

import random
from itertools import combinations

import numpy as np
import polars as pl

from kb.document import check
from matching.engine.compare.scoring import similarities
from matching.engine.compare.similarity import new_scratch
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
        options["comparer"] = rng.choice(
            ["words", "words", "edit-distance", "jaro-winkler", "sounds-alike", "rare-fragments"]
        )
    elif rng.random() < 0.5:
        options["tolerance"] = rng.choice(["1", "10%"] if domain == "code" else ["1 day", "1 year"])
    return element(domain, weight, **options)


def with_levels(rng, part):
    """The element as a suggested rule might have it."""
    scores = sorted([rng.randrange(50), *(rng.randrange(30, 101) for _ in range(3)), rng.randrange(70, 101)])
    levels = dict(zip([0, rng.randrange(1, 70), 80, 99, 100], scores, strict=True))
    comparer = {"comparer": "rare-fragments"} if part.get("comparer") == "words" and rng.random() < 0.5 else {}
    return part | comparer | {"levels": levels, "rarity": rng.random() < 0.4, "if_missing": "unknown"}


def random_document(rng, must_agree=()):
    rules = []
    for number in range(rng.randint(1, 3)):
        *weighted, spare = rng.sample(list(VALUES), rng.randint(2, 4))
        cuts = [0, *sorted(rng.sample(range(5, 100, 5), len(weighted) - 1)), 100]
        elements = [random_element(rng, domain, cuts[at + 1] - cuts[at]) for at, domain in enumerate(weighted)]
        elements += [element(spare, match="prerequisite")] if rng.random() < 0.3 else []
        minimum, extras = rng.choice([50, 65, 75, 80, 90, 100]), random.Random(str(elements))
        if minimum <= 65:
            elements = [with_levels(extras, e) if "weight" in e and extras.random() < 0.6 else e for e in elements]
        rules.append(rule(*elements, name=f"Rule {number}", min_score=minimum))
    return check(knowledge(*rules, must_agree=must_agree, **TYPES))


def random_case(seed, rows=30, must_agree=()):
    rng = random.Random(seed)
    return rng, random_table(rng, rows), random_document(rng, must_agree)


def rule_score(fields, position, a, b, scratch):
    """None where the pair fails. Only each element's own similarity comes from the engine."""
    written = fields.document.rules[position]
    earned = counted = unknown = evidence = 0
    alike = similarities(fields.values, fields.rules[position], *np.array([[a], [b]], np.int32), scratch)[0]
    for part, score in zip(written.elements, alike, strict=True):
        codes = fields.domains[part.domain].codes
        present = int((codes[[a, b]] >= 0).sum())
        if part.match == "prerequisite":
            if present < 2 or score < 100:
                return None
            continue
        if present < 2:
            score = {"neutral": (np.nan, 50), "mismatch": (0, 0), "match": (100, 0), "unknown": (50, 50)}[
                part.if_missing
            ][present]
            unknown += part.weight * (part.if_missing == "neutral")
        evidence += present == 2 and score > 0
        if present == 2 and part.levels:
            score = np.interp(score, *zip(*part.scale(), strict=True))
        if present == 2 and part.rarity and score > 50:
            commoner = max((codes == codes[row]).sum() for row in (a, b))
            score = 50 + (score - 50) * float(np.float32(1 - np.log(max(commoner - 1, 1)) / np.log(len(codes))))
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
