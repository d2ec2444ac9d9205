"""The review of a large run, timed over HTTP on a real server and worker.

python -m benchmarks.pages RECORDS.csv KB.yaml [--key id] [--decisions 50000]
"""

import argparse
import os
import re
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import polars as pl

from matchwell.startup import start_django
from tests.fixtures.site import serving
from tests.fixtures.visitor import visit

REPEATS = 7
DECISIONS_TIMED = 20
BLOCK = re.compile(r'"pivot": (\d+), "seen": "(\w+)"')


def finished(project):
    """The latest run, once it and its audit are over."""
    while (run := project.latest_run).is_active or (run.is_done and run.audit.is_active):
        time.sleep(0.2)
    assert run.is_done, run.failure
    return run


def timed(times, name, request):
    start = time.perf_counter()
    answer = request()
    times[name].append(1000 * (time.perf_counter() - start))
    assert answer.status < 300, (name, answer.status)
    assert "outcome message error" not in answer.text, name
    return answer.text


def report(title, times):
    print(f"\n{title:<44}{'first':>8}{'median':>8}{'worst':>8}  (ms)")
    for name, each in times.items():
        print(f"  {name:<42}{each[0]:8.0f}{statistics.median(each):8.0f}{max(each):8.0f}")


def time_pages(title, visitor, run, words):
    from matching.review.clusters import as_written

    url, times, clusters = run.get_absolute_url(), defaultdict(list), as_written(run).clusters
    largest = clusters.top_k(1, by="size")["pivot"].item()
    timed(times, "getting ready, in the background", lambda: visitor.get(url + "review/ready/"))
    for repeat in range(REPEATS):
        a, b = as_written(run).members_of([clusters["pivot"][repeat]])["row"][:2]
        pages = {
            "results": "",
            "queue": "review/",
            "middle page of all clusters": f"review/?show=all&page={len(clusters) // 20 + repeat}",
            "search for a new word": f"review/?show=all&q={next(words)}",
            "search for one letter": f"review/?show=all&q={'aeiount'[repeat]}",
            "filter by rule, score and size": "review/?rule=1&highest=90&smallest=3&order=largest",
            "unmatched rows, far in": f"review/?show=unmatched&page={2000 + repeat}",
            "largest cluster, with its graph": f"clusters/{largest}/",
            "a score explained": f"pairs/{a}/{b}/",
            "rows to add, by search": f"clusters/{a}/candidates/?q={next(words)}",
            "a golden record": f"clusters/{a}/golden/",
            "survivors' settings": "survivors/",
            "log of decisions": "decisions/",
            **({"changes": f"changes/?page={repeat}", "reopened": "review/?show=reopened"} if run.number > 1 else {}),
        }
        for name, path in pages.items():
            timed(times, name, lambda path=path: visitor.get(url + path))
    report(title, times)


def time_decisions(title, visitor, run):
    url, times = run.get_absolute_url() + "review/", defaultdict(list)
    page = visitor.get(url + "?show=open").text
    timed(times, "getting ready, in the background", lambda: visitor.get(url + "ready/"))
    for _ in range(DECISIONS_TIMED):
        for name in ("approve", "reject"):
            pivot, seen = BLOCK.search(page).groups()
            do = "approve" if name == "approve" else re.search(r"reject:\d+", page)[0]
            page = timed(times, name, lambda: visitor.post(url + "?show=open", do=do, pivot=pivot, seen=seen))  # noqa: B023
        page = timed(times, "undo", lambda: visitor.post(url + "?show=open", do="undo"))
    report(title, times)


def time_in_bulk(visitor, run):
    from matching.review.clusters import current

    url, times = run.get_absolute_url(), defaultdict(list)
    queue = url + "review/?show=open&lowest=80"
    do = re.search(r"approve-all:\w+", visitor.get(queue).text)[0]
    before = current(run).clusters["approved"].sum()
    timed(times, "approval by filter", lambda: visitor.post(queue, do=do))
    members = current(run).members
    matched = timed(times, "matched rows as CSV", lambda: visitor.get(url + "downloads/matched.csv"))
    assert (matched.count("\n") - 1, matched.count(",Approved,")) == (len(members), members["approved"].sum())
    for name in ("golden", "decisions"):
        timed(times, f"{name} as CSV", lambda name=name: visitor.get(f"{url}downloads/{name}.csv"))
    report(f"In bulk: {current(run).clusters['approved'].sum() - before:,} clusters", times)


def decide_many(run, count):
    """Separate decisions about separate clusters: three approvals for each row set apart."""
    from matching.models import Decision
    from matching.review.clusters import current
    from matching.review.desk import deciding, new_lines
    from matching.review.ledger import with_keys

    review = current(run)
    pivots = review.clusters.filter(approved=False, size=2)["pivot"].sort().sample(count, seed=1)
    pairs = review.members_of(pivots).filter(pl.col("row") != pl.col("pivot")).select("pivot", "row")
    lines = pl.concat([new_lines("different", pairs[: count // 4]), new_lines("approved", pairs[count // 4 :])])
    with deciding(run, "benchmark") as desk:
        texts = with_keys(run, lines).write_ndjson().splitlines()
        Decision.objects.bulk_create(desk.decision("Decided", lines=f"[{text}]") for text in texts)
        desk.apply(run.project.decisions.first().pk)


def next_month(table):
    """One row in a hundred deleted, and one in a hundred edited in its third column."""
    place, edited = pl.int_range(pl.len()) % 100, pl.nth(2)
    return table.with_columns(pl.when(place == 1).then(edited + "x").otherwise(edited)).filter(place != 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path)
    parser.add_argument("kb", type=Path)
    parser.add_argument("--key", default="id")
    parser.add_argument("--decisions", type=int, default=50_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        os.environ["MATCHWELL_DATA_DIR"] = str(server.data_dir)
        start_django()
        from kb import drafts
        from kb.yaml_file import read_yaml
        from matching.match.sample import start_sample
        from matching.models import Project
        from matching.runs import start
        from tabular.uploads import store, store_frame

        finished(start_sample("benchmark").project)  # So that neither timed run pays for loading the kernels.
        with arguments.records.open("rb") as file:
            table = store(file)
        kb = drafts.create(read_yaml(arguments.kb))
        project = Project(
            name="Pages", kind_name="match", table=table, knowledge_base=kb, settings={"key": arguments.key}
        )
        start(project, "benchmark")
        first, visitor = finished(project), visit(server)
        cells = table.head(500)[table.columns[2]].drop_nulls().unique(maintain_order=True)
        words = iter(cells.filter(cells.str.contains("^[A-Za-z]+$")))
        print(f"First run: {first.duration.total_seconds():.1f} s, {project.kind.outcome(first)}")
        time_pages("Pages", visitor, first, words)
        decide_many(first, arguments.decisions)
        time_decisions(f"Saved and shown, after {arguments.decisions:,} decisions", visitor, first)
        project.table = store_frame("Next month", next_month(table.table()))
        start(project, "benchmark")
        second = finished(project)
        print(f"\nRerun: {second.duration.total_seconds():.1f} s, {second.duration / first.duration:.2f}x the first")
        time_pages("Pages of the rerun", visitor, second, words)
        time_decisions("Saved and shown, on the rerun", visitor, second)
        time_in_bulk(visitor, second)
        time_decisions("Saved and shown, after the bulk approval", visitor, second)


if __name__ == "__main__":
    main()
