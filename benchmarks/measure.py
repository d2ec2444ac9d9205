"""Timing whole processes, and scoring clusters."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl

MATCHWELL = Path(sys.executable).with_name("matchwell")


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.cpu_seconds:6.2f} CPU-s {self.megabytes:6,.0f} MB"


def measure(*command: object) -> Measured:
    """A process inherits its starter's peak memory, so keep the benchmark's own below what it measures."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        output.seek(0)
        if status:
            raise RuntimeError(output.read())
        return Measured(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def median(runs: list[Measured]) -> Measured:
    return sorted(runs)[len(runs) // 2]


def pairwise(found: pl.DataFrame, truth: pl.DataFrame) -> str:
    """`found` has id and ClusterId; `truth` has id and entity."""

    def pairs(rows: pl.DataFrame, *columns: str) -> int:
        return (
            rows.group_by(columns)
            .len()["len"]
            .cast(pl.Int64)
            .to_frame()
            .select(pl.first() * (pl.first() - 1) // 2)
            .sum()
            .item()
        )

    found = found.drop_nulls("ClusterId").join(truth, on="id")
    right, claimed, real = pairs(found, "ClusterId", "entity"), pairs(found, "ClusterId"), pairs(truth, "entity")
    precision, recall, f1 = right / max(claimed, 1), right / max(real, 1), 2 * right / max(claimed + real, 1)
    return f"precision {precision:.4f}, recall {recall:.4f}, F1 {f1:.4f}"
