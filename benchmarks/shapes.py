"""Invented tables and rules of awkward shapes."""

from pathlib import Path

import polars as pl

from benchmarks.invent import CYRILLIC, LATIN, WEIGHTS, Inventor, rule, write

SHAPES = [
    "people",
    "long-text",
    "60-columns",
    "non-latin",
    "heavy-repeats",
    "low-threshold",
    "five-rules",
    "one-cluster",
]


def write_shape(shape: str, rows: int, folder: Path) -> None:
    inventor = Inventor(rows, CYRILLIC if shape == "non-latin" else LATIN)
    table, rules = inventor.people(), [rule(WEIGHTS, 50 if shape == "low-threshold" else 70)]
    if shape == "long-text":
        table = pl.select(
            text=pl.concat_str([inventor.words(20_000, 1 + word % 3) for word in range(30)], separator=" ")
        )
        rules = [rule({"text": 100}, 85)]
    elif shape == "60-columns":
        table = pl.DataFrame({f"field {number}": inventor.words(10 * 2 ** (number % 12), 2) for number in range(60)})
        rules = [rule(dict.fromkeys(table.columns[:20], 5), 80)]
    elif shape == "heavy-repeats":
        table = pl.DataFrame({"title": inventor.words(40) + " " + inventor.words(30), "city": inventor.words(20)})
        rules = [rule({"title": 80, "city": 20}, 90)]
    elif shape == "five-rules":
        pairs = ("last_name", "born"), ("last_name", "street"), ("phone", "first_name")
        rules += [rule({"email": 100}, 98), *(rule(dict.fromkeys(pair, 50), 95) for pair in pairs)]
    elif shape == "one-cluster":
        table = table.with_columns(city=pl.lit("leeds"))
        rules += [rule({"city": 100}, 80)]
    write(folder, inventor.with_copies(table), *rules)
