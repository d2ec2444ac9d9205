"""The accuracy of `suggest` and then `match`, and how long each takes.

python -m benchmarks.suggest FOLDER...

A folder holds records.csv and truth.csv (id, entity), or holds such folders. The truth only scores the result, and
answers the questions that a reviewer would.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

import polars as pl

import matchwell
from benchmarks.measure import MATCHWELL, measure
from matchwell.api.knowledge import Knowledge

ROUNDS, QUESTIONS = 5, 10


def f1(matched: pl.DataFrame, truth: pl.DataFrame) -> float:
    def pairs(rows: pl.DataFrame, *columns: str) -> int:
        return sum(size * (size - 1) // 2 for size in rows.group_by(columns).len()["len"])

    found = matched.select(id=pl.first(), cluster="ClusterId").join(truth, on="id")
    either = pairs(found, "cluster") + pairs(truth, "entity")
    return 2 * pairs(found, "cluster", "entity") / either if either else 1.0


def after_answers(table: pl.DataFrame, kb: Knowledge, truth: pl.DataFrame) -> Knowledge:
    entity, answers = dict(truth.select("id", "entity").rows()), []
    for _ in range(ROUNDS):
        asked = matchwell.improve(table, kb, key="id", decisions=answers, ask=QUESTIONS).questions["left", "right"]
        said = ["same" if entity[left] == entity[right] else "different" for left, right in asked.rows()]
        answers.append(asked.with_columns(decision=pl.Series(said, dtype=pl.String)))
    return matchwell.improve(table, kb, key="id", decisions=answers)


def run(folder: Path, scratch: Path, *, quick: bool) -> tuple[list[float], str]:
    records, kb = folder / "records.csv", scratch / "kb.yaml"
    suggesting = measure(MATCHWELL, "suggest", records, "--out", kb, "--key", "id")
    matching = measure(MATCHWELL, "match", records, "--kb", kb, "--key", "id", "--out", scratch / "out")
    truth = pl.read_csv(folder / "truth.csv", infer_schema=False)
    scores = [f1(pl.read_csv(scratch / "out" / "matched.csv", infer_schema=False), truth)]
    if not quick:
        table = pl.read_csv(records, infer_schema=False)
        renamed = table.rename({name: f"c{place}" for place, name in enumerate(table.columns, 1)})
        scores.append(f1(matchwell.match(renamed, matchwell.suggest(renamed)).matched, truth))
        # The answers shape the rule alone. They are not given to `match` as decisions.
        scores.append(f1(matchwell.match(table, after_answers(table, kb, truth), key="id").matched, truth))
    return scores, f"suggest {suggesting.seconds:5.2f} s, match {matching.seconds:5.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--quick", action="store_true", help="leave out the renamed headers and the answers")
    arguments = parser.parse_args()
    sets = [path.parent for folder in arguments.folders for path in sorted(folder.rglob("records.csv"))]
    print(f"{'F1':28}" + ("  plain" if arguments.quick else f"  plain renamed {ROUNDS * QUESTIONS} answers"))
    results = []
    for folder in sets:
        with tempfile.TemporaryDirectory() as scratch:
            scores, times = run(folder, Path(scratch), quick=arguments.quick)
        results.append(scores)
        print(f"{folder.name:28}", *(f"{score:.4f} " for score in scores), "  ", times, flush=True)
    print(f"{'mean':28}", *(f"{mean(scores):.4f} " for scores in zip(*results, strict=True)))


if __name__ == "__main__":
    main()
