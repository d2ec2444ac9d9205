"""Many reviewers at once in a large run's results, over HTTP, while the same machine keeps matching that table.

python -m benchmarks.reviewers RECORDS.csv KB.yaml [--postgresql] [--reviewers 20] [--pause 2] [--seconds 60]
"""

import argparse
import os
import random
import re
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil

from benchmarks.pages import BLOCK
from matchwell.startup import start_django
from tests.fixtures.crew import crew_in
from tests.fixtures.services import running_postgres
from tests.fixtures.site import serving
from tests.fixtures.visitor import Visitor

TARGET_MS = 500
# How often a reviewer does each, in a hundred.
HABITS = {"approve": 45, "reject": 8, "undo": 2, "queue": 10, "explain": 15, "cluster": 10, "search": 5, "results": 5}


class Reviewer:
    """Works on a page of the queue that is their own, with a pause of random length before each click."""

    def __init__(self, server, run, number, words):
        from matchwell.sign_in import new_link
        from matchwell.team.accounts import add

        run.project.members.add(user := add(f"reviewer{number}", "operator"))
        self.visitor, self.chance, self.words = Visitor(server.url), random.Random(number), words
        self.visitor.get(new_link(server.url, user.username))
        self.url = run.get_absolute_url()
        self.queue = f"{self.url}review/?page={1 + 50 * number}"
        self.page = self.visitor.get(self.queue).text
        self.visitor.get(f"{self.url}review/ready/")  # As the page's script does.
        self.times, self.errors, self.saved, self.refused = defaultdict(list), [], 0, 0

    def work(self, until, pause):
        while (wait := self.chance.expovariate(1 / pause) if pause else 0) < until - time.monotonic():
            time.sleep(wait)
            [habit] = self.chance.choices(list(HABITS), list(HABITS.values()))
            start = time.perf_counter()
            answer = self.click(habit)
            self.times[habit].append(1000 * (time.perf_counter() - start))
            if answer.status != 200:
                self.errors.append((habit, answer.status))
            elif habit in ("approve", "reject", "undo"):
                is_refused = "outcome message error" in answer.text  # Another got there first, or nothing to undo.
                self.page, self.saved, self.refused = (
                    answer.text,
                    self.saved + 1 - is_refused,
                    self.refused + is_refused,
                )

    def click(self, habit):
        pivot, seen = BLOCK.search(self.page).groups()
        row = re.search(r"reject:(\d+)", self.page)[1]
        decisions = {"approve": "approve", "reject": f"reject:{row}", "undo": "undo"}
        if habit in decisions:
            return self.visitor.post(self.queue, do=decisions[habit], pivot=pivot, seen=seen)
        pages = {
            "queue": self.queue,
            "explain": f"{self.url}pairs/{pivot}/{row}/",
            "cluster": f"{self.url}clusters/{pivot}/",
            "search": f"{self.url}review/?show=all&q={self.chance.choice(self.words)}",
            "results": self.url,
        }
        return self.visitor.get(pages[habit])


def start_server(stack, postgresql):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    if not postgresql:
        return stack.enter_context(serving(folder))
    crew = stack.enter_context(crew_in(folder, stack.enter_context(running_postgres()), MATCHWELL_LOG_LEVEL="warning"))
    crew.start_worker()
    return crew.web


def match(project):
    from matching import jobs, runs

    run = runs.start(project, "benchmark")
    while run.is_active:
        time.sleep(0.2)
        run.refresh_from_db()
    assert run.is_done, run.failure
    jobs.cancel(run.audit)
    return run


def report(reviewers, cpu_seconds):
    times = {habit: [each for reviewer in reviewers for each in reviewer.times[habit]] for habit in HABITS}
    times["all"] = [each for listed in times.values() for each in listed]
    print(f"{'':10}{'pages':>8}{'median':>8}{'95%':>8}{'worst':>8}  (ms)")
    for habit, listed in times.items():
        if listed:
            print(f"{habit:10}{len(listed):8}", *(f"{each:7.0f}" for each in np.percentile(listed, [50, 95, 100])))
    errors = [error for reviewer in reviewers for error in reviewer.errors]
    print(f"{np.mean(np.array(times['all']) <= TARGET_MS):.1%} within {TARGET_MS} ms. Errors: {errors or 'none'}.")
    print(f"The web server spent {1000 * cpu_seconds / len(times['all']):.0f} ms of processor time on each page.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("kb", type=Path)
    parser.add_argument("--key", default="id")
    parser.add_argument("--postgresql", action="store_true", help="web and worker on PostgreSQL and Redis, not serve")
    parser.add_argument("--reviewers", type=int, default=20)
    parser.add_argument("--pause", type=float, default=2, help="a reviewer's mean seconds between clicks")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        server = start_server(stack, arguments.postgresql)
        os.environ.update(server.environment)
        start_django()
        from kb import drafts
        from kb.yaml_file import read_yaml
        from matching.models import Project
        from tabular.uploads import store

        with arguments.records.open("rb") as file:
            table = store(file)
        kb = drafts.create(read_yaml(arguments.kb))
        same = {"kind_name": "match", "table": table, "knowledge_base": kb, "settings": {"key": arguments.key}}
        run = match(Project(name="Reviewed", **same))
        cells = table.head(5000)[table.columns[2]].drop_nulls().unique(maintain_order=True)
        words = cells.filter(cells.str.contains("^[A-Za-z]+$")).to_list()
        reviewers = [Reviewer(server, run, number, words) for number in range(arguments.reviewers)]

        until, beside = time.monotonic() + arguments.seconds, []
        web = psutil.Process(server.process.pid)
        before = sum(web.cpu_times()[:2])
        with ThreadPoolExecutor(len(reviewers)) as pool:
            working = [pool.submit(reviewer.work, until, arguments.pause) for reviewer in reviewers]
            while time.monotonic() < until:
                beside.append(match(Project(name="Beside", **same)))
        for each in working:
            each.result()
        seconds = ", ".join(f"{each.duration.total_seconds():.1f}" for each in beside)
        print(f"{table.row_count:,} rows took {run.duration.total_seconds():.1f} s alone, and then {seconds} s.")
        report(reviewers, sum(web.cpu_times()[:2]) - before)
        saved, refused = sum(each.saved for each in reviewers), sum(each.refused for each in reviewers)
        assert run.project.decisions.count() == saved
        print(f"All {saved} decisions that were confirmed are stored; {refused} were refused with a reason.")


if __name__ == "__main__":
    main()
