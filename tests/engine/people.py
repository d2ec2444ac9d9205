"""Invented people with mistyped copies, housemates and placeholders, and the measure of a result against them."""

import random
from collections import Counter

import polars as pl

from tests.engine.reference import typo

SYLLABLES = [start + vowel for start in "bdfghklmnprstvz" for vowel in "aeiou"]


def people(entities=600, copies=(0, 0, 0, 1, 1, 2), seed=1):
    """The table, and each row's entity."""
    rng = random.Random(seed)

    def word(syllables=3):
        return "".join(rng.choices(SYLLABLES, k=syllables)).title()

    def home():
        street = f"{rng.randrange(1, 300)} {word()} {rng.choice(['Street', 'Road'])}"
        return {"street": street, "phone": f"{rng.randrange(200, 999)}-555-{rng.randrange(10_000):04}"}

    given, rows = [word(2) for _ in range(150)], []
    for entity in range(entities):
        if not entity or rng.random() > 0.25:
            family = {"last": word(), **home()}
        born = f"{rng.randrange(1940, 2005)}-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}"
        person = {"first": rng.choice(given), **family, "born": born, "email": f"{word(4).lower()}@mail.example"}
        for copy in range(1 + rng.choice(copies)):
            row = person | (home() if copy and rng.random() < 0.1 else {})
            row |= {name: typo(rng, row[name]) for name in ("first", "last", "street") if copy and rng.random() < 0.2}
            row |= {name: None for name in ("born", "email") if rng.random() < 0.1}
            rows.append(row | ({"phone": "000-000-0000"} if rng.random() < 0.05 else {}) | {"entity": entity})
    rng.shuffle(rows)
    table = pl.DataFrame(rows).with_row_index("id", 1).cast(pl.String)
    return table.drop("entity"), table["entity"].to_list()


def f1(clusters, entities):
    def pairs(items):
        return sum(size * (size - 1) // 2 for size in Counter(items).values())

    found = [(cluster, entities[row]) for cluster, rows in enumerate(clusters) for row in rows]
    return 2 * pairs(found) / (pairs(cluster for cluster, _ in found) + pairs(entities))
