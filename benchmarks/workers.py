"""One run on one worker and then on several, each with one thread and a core of its own. Needs Linux.

python -m benchmarks.workers [--rows 1000000] [--workers 2]
"""

import argparse
import os
import re
import tempfile
from pathlib import Path

import numpy as np
import psutil

from tests.fixtures.crew import crew_in, seed
from tests.fixtures.programs import wait_for
from tests.fixtures.services import running_postgres
from tests.fixtures.site import MATCHWELL

ONE_THREAD = {"MATCHWELL_WORKER_THREADS": "1", "MATCHWELL_WORKER_JOBS": "1", "MATCHWELL_WARM_UP": "on"}
HOURS = 4 * 3600


def add_worker(crew, core):
    worker = crew.start_worker(["taskset", "--cpu-list", str(core), MATCHWELL, "worker"], **ONE_THREAD)
    wait_for(lambda: "The engine is compiled" in worker.log.read_text(), "the worker", HOURS)


def cpu_seconds(crew):
    return np.array([sum(psutil.Process(worker.process.pid).cpu_times()[:2]) for worker in crew.workers])


def timed_run(crew, project):
    before = cpu_seconds(crew)
    run = crew.ended(crew.start(project), HOURS)
    spent, seconds = cpu_seconds(crew) - before, (run.finished - run.started).total_seconds()
    crew.skip_audits()
    assert run.state == "done", run.failure
    steps = ", ".join(f"{name} {each:.1f}" for name, each in run.steps if each >= 0.05)
    print(f"{len(crew.workers)} worker(s): {seconds:.1f} s, {spent.round(1)} CPU-s ({steps})", flush=True)
    return seconds, crew.tables(run)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--workers", type=int, default=2)
    arguments, cores = parser.parse_args(), sorted(os.sched_getaffinity(0))
    if not 2 <= arguments.workers <= len(cores):
        parser.error(f"--workers is from 2 to the number of cores, {len(cores)}.")
    with tempfile.TemporaryDirectory() as folder, running_postgres() as server, crew_in(Path(folder), server) as crew:
        first, second = seed(crew.web.environment, arguments.rows, 2)
        add_worker(crew, cores[0])
        alone, expected = timed_run(crew, first)
        for core in cores[1 : arguments.workers]:
            add_worker(crew, core)
        together, tables = timed_run(crew, second)
        logs = "".join(worker.log.read_text() for worker in crew.workers)
        print("Shares done by helpers, in each stage:", ", ".join(re.findall(r"helpers did (\d+ of \d+)", logs)))
        assert tables == expected, [name for name in expected if tables[name] != expected[name]]
        print(f"{alone / together:.2f}x as fast. All {len(tables)} stored tables are the same, byte for byte.")


if __name__ == "__main__":
    main()
