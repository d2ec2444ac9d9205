"""Every job through every interface, on tables of several sizes and shapes. It prints a table of seconds.

python -m benchmarks.everything [--rows 1000 100000 1000000] [--shapes NAME...] [--jobs NAME...]

Python is a call in a process that has run the job before. The command is a whole process, from file to file. REST and
Pages are requests to a real server and worker, from starting the job until it is done. No browser draws the pages.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import polars as pl

import matchwell
from benchmarks.measure import MATCHWELL, measure
from benchmarks.shapes import SHAPES, write_shape
from matching.engine.warm_up import warm_up
from tabular.read import read_table
from tabular.write import write_table
from tests.fixtures.api import Api
from tests.fixtures.site import serving

JOBS = ["match", "lookup", "group", "cleanse", "suggest"]
INTERFACES = ["Python", "Command", "REST", "Pages"]
REVIEW_PAGES = {"match": "review", "lookup": "matches", "group": "groups", "cleanse": "values"}

Timings = Iterator[tuple[str, str, float]]


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def from_files(folder: Path, column: str, jobs: list[str]) -> Timings:
    records, reference, kb, out = (folder / name for name in ("records.csv", "reference.csv", "kb.yaml", "out.csv"))
    calls = {
        "match": (partial(matchwell.match, records, kb, folder / "out"), ["--kb", kb, "--out", folder / "out"]),
        "lookup": (
            partial(matchwell.lookup, records, reference, out, on=column),
            [reference, "--on", column, "--out", out],
        ),
        "group": (partial(matchwell.group, records, out, on=column), ["--on", column, "--out", out]),
        "cleanse": (partial(matchwell.cleanse, records, kb, out), ["--kb", kb, "--out", out]),
        "suggest": (partial(matchwell.suggest, records), ["--out", folder / "suggested.yaml"]),
    }
    yield "import", "Python", timed(lambda: read_table(records))
    yield "export", "Python", timed(partial(write_table, read_table(records), out))
    for job in jobs:
        call, arguments = calls[job]
        yield job, "Python", timed(call)
        yield job, "Command", measure(MATCHWELL, job, records, *arguments).seconds


class Site:
    """A server, through its REST API and its pages."""

    def __init__(self, api: Api):
        self.api = api
        token = next(cookie.value for cookie in api.visitor.cookies if cookie.name == "matchwell_csrf")
        options = {"follow_redirects": True, "timeout": None, "trust_env": False}
        self.pages = httpx.Client(
            base_url=api.url, cookies=api.visitor.cookies, headers={"X-CSRFToken": token}, **options
        )

    def timings(self, folder: Path, column: str, jobs: list[str]) -> Timings:
        records, reference, kb = (
            {"file": (name, (folder / name).read_bytes())} for name in ("records.csv", "reference.csv", "kb.yaml")
        )
        start = time.perf_counter()
        table = self.api("POST", "/tables", files=records)["id"]
        yield "import", "REST", time.perf_counter() - start
        yield "import", "Pages", timed(lambda: self.page("/tables/upload/", files=records))
        by_rules = {"knowledge_base": self.api("POST", "/knowledge-bases/import", files=kb)["id"]}
        by_column = {"settings": {"columns": [{"column": column}]}}
        other = {"other_table": self.api("POST", "/tables", files=reference)["id"]}
        projects = {"match": by_rules, "lookup": by_column | other, "group": by_column, "cleanse": by_rules}
        for job in jobs:
            if job == "suggest":
                yield job, "Pages", timed(lambda: self.suggest(table))
            else:
                yield from self.project_timings(job, {"kind": job, "table": table} | projects[job])

    def project_timings(self, job: str, project: dict[str, object]) -> Timings:
        first, second = (self.api("POST", "/projects", project)["id"] for _ in range(2))  # A rerun would do more.
        for interface, start_run in {
            "REST": lambda: self.api("POST", f"/projects/{first}/runs")["id"],
            "Pages": lambda: re.search(r"\d+", self.page(f"/projects/{second}/runs/new/", data={}).url.path)[0],
        }.items():
            start, run = time.perf_counter(), start_run()
            while not (answer := self.api.over(run)):
                time.sleep(0.1)
            assert answer["state"] == "done", answer["failure"]
            yield job, interface, time.perf_counter() - start
            while job == "match" and "hx-get" in self.page(f"/projects/runs/{run}/audit/").text:
                time.sleep(0.5)  # Or the audit would share the cores with what is timed next.
        self.page(f"/projects/runs/{run}/")
        yield (
            f"{job}: first review page",
            "Pages",
            timed(lambda: self.page(f"/projects/runs/{run}/{REVIEW_PAGES[job]}/")),
        )
        if job == "match":
            yield "export", "REST", timed(lambda: self.api("GET", f"/runs/{run}/downloads/survivors"))
            yield "export", "Pages", timed(lambda: self.download(f"/projects/runs/{run}/downloads/survivors.csv"))

    def download(self, path: str) -> None:
        """A large file is left to a worker, whose page then offers it."""
        if (waiting := self.page(path).url.path) != path:
            while "<progress" in self.page(waiting).text:
                time.sleep(0.1)
            self.page(f"{waiting}file/")

    def suggest(self, table: int) -> None:
        self.page(path := f"/projects/suggest/{table}/", data={"do": "start"})
        while "<progress" in self.page(path).text:
            time.sleep(0.1)

    def page(self, path: str, **sent: object) -> httpx.Response:
        return self.pages.request("POST" if sent else "GET", path, **sent).raise_for_status()


def time_all(site: Site, shape: str, rows: int, jobs: list[str]) -> dict[str, dict[str, float]]:
    seconds: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        write_shape(shape, rows, folder := Path(scratch))
        table = pl.read_csv(folder / "records.csv", infer_schema=False)
        column = "street" if "street" in table.columns else table.columns[1]
        table.select("id", column).head(rows // 3).write_csv(folder / "reference.csv")
        del table
        for job, interface, each in (*from_files(folder, column, jobs), *site.timings(folder, column, jobs)):
            seconds.setdefault(job, {})[interface] = each
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    args = parser.parse_args()
    warm_up()
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch)) as server:
        site = Site(Api.of(server))
        time_all(site, "five-rules", 3000, args.jobs)  # So that no process is timed loading its kernels.
        print("| Shape | Rows | Job |", " | ".join(INTERFACES), "|\n|---|---:|---|" + "---:|" * len(INTERFACES))
        for rows in args.rows:
            for shape in args.shapes:
                for job, seconds in time_all(site, shape, rows, args.jobs).items():
                    cells = (f"{seconds[each]:.2f}" if each in seconds else "" for each in INTERFACES)
                    print(f"| {shape} | {rows:,} | {job} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
