"""Cleansing a large table, editing a large domain, and the people starter beside another knowledge base.

python benchmarks/cleansing.py [--rows 1000000] [--values LIST.csv] [--people FOLDER --against KB.yaml]

`--values` gives a real list, in the column `--column`, in place of the invented towns. `--people` is a folder with
records.csv and truth.csv (`id,entity`).
"""

import argparse
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from kb.document import check
from kb.starters import starter_yaml
from kb.words import words
from kb.yaml_file import to_yaml

MATCHWELL = Path(sys.executable).with_name("matchwell")
SYLLABLES = [start + vowel + end for start in "bdfghklmnprstvw" for vowel in "aeiou" for end in ("", "n", "r", "l")]


def invented(chance: random.Random, count: int) -> list[str]:
    names: dict[str, None] = {}
    while len(names) < count:
        names["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))).title()] = None
    return list(names)


def mistyped(chance: random.Random, text: str) -> str:
    at, letter = chance.randrange(max(len(text) - 1, 1)), chance.choice(string.ascii_lowercase)
    head, tail = text[:at], text[at:]
    return head + chance.choice([letter + tail[1:], tail[1:], letter + tail, tail[1:2] + tail[0] + tail[2:]])


def timed(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([MATCHWELL, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def cleansing(folder: Path, rows: int, towns: list[str]) -> None:
    """One town in ten has a typing slip, and one in a hundred has two."""
    chance = random.Random(1)
    names, truth = invented(chance, 30_000), chance.choices(towns, k=rows)
    typed = [mistyped(chance, town) if chance.random() < 0.1 else town for town in truth]
    table = {
        "Town": [
            mistyped(chance, a) if a != b and a and chance.random() < 0.1 else a
            for a, b in zip(typed, truth, strict=True)
        ],
        "Company": [
            f"{name} {chance.choice(['Inc.', 'Ltd', 'Intl Co', 'Group'])}" for name in chance.choices(names, k=rows)
        ],
        "Country": chance.choices(["UK", "France", "DE", "Untied States", "n/a", "USA"], k=rows),
        "Email": [f"{name}{chance.randrange(999)}@mail.example".lower() for name in chance.choices(names, k=rows)],
        "Postcode": [str(chance.randrange(9000, 99_999)) for _ in range(rows)],
    }
    five_digits = {"name": "Five digits", "conditions": [{"test": "matches-pattern", "value": "00000"}]}
    domains = [
        {"name": "Town", "values": towns, "complete": True},
        {"name": "Company", "terms": {"Inc": "Incorporated", "Intl": "International"}},
        {"name": "Country", "kind": "country", "missing": ["n/a"]},
        {"name": "Email", "kind": "email"},
        {"name": "Postcode", "rules": [five_digits]},
    ]
    pl.DataFrame(table).write_csv(folder / "in.csv")
    (folder / "kb.yaml").write_text(to_yaml(check({"name": "Benchmark", "domains": domains})), "utf-8")
    command = "cleanse", folder / "in.csv", "--kb", folder / "kb.yaml", "--out", folder / "out.csv"
    seconds = min(timed(*command) for _ in range(2))
    print(f"Cleansing {rows:,} rows, five domains, {len(towns):,} known towns: {seconds:.1f} s")

    out = pl.read_csv(folder / "out.csv", columns=["Town_Source", "Town_Output", "Town_Status"], infer_schema=False)
    source, output, right = words(out["Town_Source"]), words(out["Town_Output"]), words(pl.Series(truth))
    corrected = out["Town_Status"] == "Corrected"
    print(f"  Damaged towns corrected unasked: {corrected.sum() / (source != right).sum():.1%}")
    print(f"  Of those, right: {(output == right).filter(corrected).mean():.2%}")


def editing(folder: Path, count: int) -> None:
    os.environ |= {"MATCHWELL_DATA_DIR": str(folder), "MATCHWELL_SECRET_KEY": "benchmark"}
    from matchwell.startup import start_django

    start_django()
    from django.core.management import call_command
    from django.test import Client

    from access.models import User
    from kb import drafts

    call_command("migrate", verbosity=0)
    kb = drafts.create(
        check({"name": "Large", "domains": [{"name": "Town", "values": invented(random.Random(2), count)}]})
    )
    drafts.publish(kb)
    client, page = Client(SERVER_NAME="localhost"), kb.get_absolute_url()
    client.force_login(User.objects.create_user("steward", "administrator"))
    client.get(page)
    values = f"{kb.domains.get().get_absolute_url()}values/"
    steps = {
        "list": lambda: client.get(values),
        "search": lambda: client.get(values, {"q": "bala"}),
        "add a value": lambda: client.post(f"{values}add/", {"synonyms": "Quay = Qy"}),
        "show the draft": lambda: client.get(page),
        "publish": lambda: client.post(f"{page}publish/"),
        "export YAML": lambda: client.get(f"{page}export/"),
    }
    print(f"A domain of {count:,} values:")
    for name, step in steps.items():
        start = time.perf_counter()
        if step().status_code >= 400:
            sys.exit(f"The step '{name}' failed.")
        print(f"  {name}: {time.perf_counter() - start:.2f} s")


def people(folder: Path, data: Path, against: Path) -> None:
    def pairs(frame: pl.DataFrame, *keys: str) -> int:
        return frame.group_by(*keys).len().select((pl.col("len").cast(int) * (pl.col("len") - 1) // 2).sum()).item()

    (folder / "starter.yaml").write_text(starter_yaml("people"), "utf-8")
    truth = pl.read_csv(data / "truth.csv")
    for kb in (against, folder / "starter.yaml"):
        seconds = min(timed("match", data / "records.csv", "--kb", kb, "--out", folder / "people") for _ in range(3))
        matched = pl.read_csv(folder / "people" / "matched.csv", columns=["id", "ClusterId"]).join(truth, on="id")
        f1 = 2 * pairs(matched, "ClusterId", "entity") / (pairs(matched, "ClusterId") + pairs(truth, "entity"))
        print(f"Matching with {kb.name}: {seconds:.1f} s, F1 {f1:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--values", type=Path)
    parser.add_argument("--column", default="city")
    parser.add_argument("--people", type=Path)
    parser.add_argument("--against", type=Path)
    given = parser.parse_args()
    if bool(given.people) != bool(given.against):
        parser.error("--people and --against go together")
    listed = pl.read_csv(given.values, infer_schema=False)[given.column].drop_nulls() if given.values else None
    towns = invented(random.Random(0), 100_000) if listed is None else listed.unique(maintain_order=True).to_list()
    with tempfile.TemporaryDirectory() as folder:
        cleansing(Path(folder), given.rows, towns)
        if given.people:
            people(Path(folder), given.people, given.against)
        editing(Path(folder), 200_000)


if __name__ == "__main__":
    main()
