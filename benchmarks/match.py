"""`matchwell match` as a whole process: time, memory, accuracy and the audit, beside a peer.

python -m benchmarks.match FOLDER [--kb KB.yaml] [--peer 'COMMAND {records} {out}'] [--decisions 50000]

The folder holds records.csv and, for accuracy, truth.csv (`id,entity`); `benchmarks.invent` writes one. A peer writes
a CSV file of id and ClusterId. With `--decisions`, a rerun under that many decisions is timed too.
"""

import argparse
import shlex
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.measure import MATCHWELL, measure, median, pairwise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kb", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--decisions", type=int)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    records, truth = args.folder / "records.csv", args.folder / "truth.csv"
    with tempfile.TemporaryDirectory() as scratch:
        out, peer_out = Path(scratch, "out"), Path(scratch, "peer.csv")
        command = [MATCHWELL, "match", records, "--kb", args.kb or args.folder / "kb.yaml", "--out", out]
        command += ["--key", "id"] if truth.exists() else []
        peer = [part.format(records=records, out=peer_out) for part in shlex.split(args.peer or "")]
        print(measure(*command, "--audit").output, end="")  # This also compiles the engine and reads the file in.
        turns = [[measure(*each) for each in (command, peer) if each] for _ in range(args.repeats)]
        ours, *theirs = (median(list(runs)) for runs in zip(*turns, strict=True))
        for name, timing, result in zip(
            ("Matchwell", "Peer"), (ours, *theirs), (out / "matched.csv", peer_out), strict=False
        ):
            found = pl.scan_csv(result, infer_schema=False)
            accuracy = truth.exists() and pairwise(
                found.select("id", "ClusterId").collect(), pl.read_csv(truth, infer_schema=False)
            )
            print(f"{name:<10}{timing}  {accuracy or ''}")
        for timing in theirs:
            print(f"{timing.seconds / ours.seconds:.2f} times its speed. It printed: {timing.output.strip()[-200:]}")
        if args.decisions:
            write_decisions(out / "matched.csv", args.decisions, decisions := Path(scratch, "decisions.csv"))
            rerun = median(
                [measure(*command, "--previous", out, "--decisions", decisions) for _ in range(args.repeats)]
            )
            print(f"{'Rerun':<10}{rerun}  {rerun.seconds / ours.seconds:.2f} times a first run")


def write_decisions(matched: Path, count: int, path: Path) -> None:
    """One for each of the first clusters; every tenth rejects a row."""
    pairs = pl.scan_csv(matched).group_by("ClusterId").agg(left=pl.col("id").first(), right=pl.col("id").last())
    decision = pl.when(pl.col("ClusterId") % 10 == 0).then(pl.lit("different")).otherwise(pl.lit("same"))
    pairs.sort("ClusterId").head(count).select("left", "right", decision=decision).sink_csv(path)


if __name__ == "__main__":
    main()
