"""Measure fuzzy lookup and grouping on labelled folders.

    python benchmarks/lookup.py accuracy FOLDER... [--all-columns] [--exhaustive] [--without 0.5]
    python benchmarks/lookup.py speed FOLDER [--peer 'COMMAND {folder} {out}']... [--runs 3]
    python benchmarks/lookup.py one-value FOLDER
    python benchmarks/lookup.py grouping FOLDER

A folder holds input.csv and reference.csv, each with `id` first, and truth.csv (input_id,reference_id). The column
after `id` is compared, at threshold 0. A peer writes a CSV file with id, id_ref and _Confidence.

top1 is the share of the inputs with a true match whose first answer is one. recall_at_p90 is that share among the
surest answers that together are 90% right, and best_f1 is the F1 at the best cut of the confidence.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import matchwell

COMMAND = str(Path(sys.executable).with_name("matchwell"))
BANDS = [0.15, 0.35, 0.65, 0.85, 0.95]


def read(path):
    return pl.read_csv(path, infer_schema=False)


def tables(folder):
    return [read(folder / f"{name}.csv") for name in ("input", "reference", "truth")]


def judged(result, truth):
    """Each input's first answer, surest first, and whether it is right."""
    answers = result.unique("id", keep="first").drop_nulls("id_ref")
    right = truth.select(id="input_id", id_ref="reference_id", right=True)
    answers = answers.join(right, on=["id", "id_ref"], how="left")
    return answers.select(pl.col("right").fill_null(False), confidence=pl.col("_Confidence").cast(float))


def quality(answers, truth):
    findable = max(truth["input_id"].n_unique(), 1)
    cuts = answers.group_by("confidence").agg(pl.sum("right"), seen=pl.len()).sort("confidence", descending=True)
    right, seen = (cuts[name].cum_sum().to_numpy() for name in ("right", "seen"))
    return {
        "top1": right.max(initial=0) / findable,
        "recall_at_p90": right[right >= 0.9 * seen].max(initial=0) / findable,
        "best_f1": (2 * right / (seen + findable)).max(initial=0),
    }


def written(figures):
    return "  ".join(f"{name} {value:.3f}" for name, value in figures.items())


def accuracy(options):
    scores, pooled = [], []
    for folder in options.folders:
        rows, reference, truth = tables(folder)
        gone = truth["reference_id"].unique().sort().sample(fraction=options.without, seed=1).implode()
        reference, truth = (
            reference.filter(~pl.col("id").is_in(gone)),
            truth.filter(~pl.col("reference_id").is_in(gone)),
        )
        shared = [name for name in rows.columns[1:] if name in reference.columns]
        on = shared if options.all_columns else shared[0]
        result = matchwell.lookup(rows, reference, on=on, threshold=0, exhaustive=options.exhaustive)
        pooled.append(judged(result.rows, truth))
        scores.append(quality(pooled[-1], truth))
        print(f"{folder.name:40} {written(scores[-1])}  with a match {truth['input_id'].n_unique() / len(rows):.0%}")
    print(f"{'Mean':40} {written(pl.DataFrame(scores).mean().row(0, named=True))}")
    answers = pl.concat(pooled)
    bands = answers.group_by(band=pl.Series(np.digitize(answers["confidence"], BANDS))).agg(
        pl.len(), pl.mean("confidence", "right")
    )
    print("\nConfidence      Answers   Mean  Right")
    for band, count, confidence, right in bands.sort("band").rows():
        print(f"{[0, *BANDS][band]:.2f} to {[*BANDS, 1][band]:.2f} {count:10,} {confidence:6.2f} {right:6.2f}")


def timed(command, runs):
    """The quickest run of a whole process: its seconds, and a description."""
    measured = []
    for _ in range(runs):
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command[0]} failed.")
        measured.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024**2))
    seconds, busy, memory = min(measured)
    return seconds, f"{seconds:.2f} s ({busy:.1f} s of CPU), {memory:.2f} GB"


def speed(options):
    folder, out = options.folders[0], options.scratch / "out.csv"
    rows, _, truth = tables(folder)
    files = folder / "input.csv", folder / "reference.csv"
    ours = [COMMAND, "lookup", *files, "--on", rows.columns[1], "--threshold", 0, "--out", out]
    seconds, cost = timed(ours, options.runs)
    print(f"Matchwell: {cost}  {written(quality(judged(read(out), truth), truth))}")
    for peer in options.peer:
        theirs, cost = timed([part.format(folder=folder, out=out) for part in shlex.split(peer)], 1)
        print(f"{peer}: {cost}  {written(quality(judged(read(out), truth), truth))}  {theirs / seconds:.1f}x as long")


def one_value(options):
    folder, path = options.folders[0], options.scratch / "reference.index"
    values = read(folder / "input.csv").to_series(1)
    for mode in ("store", "store", "reuse"):  # The first also loads the compiled loops.
        start = time.perf_counter()
        index = matchwell.lookup_index(folder / "reference.csv", path, on=values.name, index_mode=mode)
        print(f"{mode}: {time.perf_counter() - start:.2f} s, {path.stat().st_size / 1024**2:.0f} MB")
    index.find("first")
    for top in (1, 5):
        times = []
        for value in values.drop_nulls().head(500):
            start = time.perf_counter()
            index.find(value, top=top, threshold=0)
            times.append(1000 * (time.perf_counter() - start))
        median, slow = np.percentile(times, [50, 95])
        print(f"Top {top} of {len(index.index.table):,} rows: median {median:.1f} ms, 95% within {slow:.1f} ms")


def grouping(options):
    """Groups the reference and the input as one table, in which an input belongs with its true match."""
    rows, reference, truth = tables(options.folders[0])
    column, source, out = rows.columns[1], options.scratch / "both.csv", options.scratch / "out.csv"
    entities = dict(truth.rows())
    rows = rows.select(column, entity=pl.col("id").replace_strict(entities, default="input " + pl.col("id")))
    both = pl.concat([reference.select(column, entity="id"), rows])
    both.write_csv(source)
    _, cost = timed([COMMAND, "group", source, "--on", column, "--out", out], options.runs)
    result = read(out)
    right, found, real = (
        result.group_by(by).len().select((pl.col("len").cast(int) * (pl.col("len") - 1) // 2).sum()).item()
        for by in (["_key_out", "entity"], "_key_out", "entity")
    )
    print(f"{len(both):,} rows: {cost}  {written({'precision': right / max(found, 1), 'recall': right / real})}")


def main():
    jobs = {"accuracy": accuracy, "speed": speed, "one-value": one_value, "grouping": grouping}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--all-columns", action="store_true", help="compare every column that both tables have")
    parser.add_argument("--exhaustive", action="store_true", help="compare every pair, to show what the search misses")
    parser.add_argument("--without", type=float, default=0, help="first remove this share of the true matches")
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--runs", type=int, default=3)
    with tempfile.TemporaryDirectory() as scratch:
        options = parser.parse_args(namespace=argparse.Namespace(scratch=Path(scratch)))
        jobs[options.job](options)


if __name__ == "__main__":
    main()
