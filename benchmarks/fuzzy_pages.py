"""The pages of a large lookup and a large grouping, timed over HTTP on a real server and worker.

python -m benchmarks.fuzzy_pages INPUT.csv REFERENCE.csv NAMES.csv [--decisions 2000]
"""

import argparse
import os
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote

from benchmarks.pages import REPEATS, report, timed
from matchwell.startup import start_django
from tests.fixtures.site import serving
from tests.fixtures.visitor import visit


def run_of(kind, **values):
    """A finished run with the settings that the set-up page offers."""
    from matching.grouping.forms import GroupingForm
    from matching.lookup.forms import LookupForm
    from matching.models import Project
    from matching.runs import start

    form_class, project = {"lookup": LookupForm, "group": GroupingForm}[kind], Project(kind_name=kind)
    form = form_class(project, form_class(project, values, bound=False).so_far(), bound=True)
    assert form.is_valid(), form.errors
    start(form.apply(), "benchmark")
    while (run := project.latest_run).is_active:
        time.sleep(0.2)
    assert run.is_done, run.failure
    print(f"\nRun: {run.duration.total_seconds():.1f} s, {project.kind.outcome(run)}")
    return run


def values_of(table, column, count):
    return table.table([column]).to_series().drop_nulls().unique(maintain_order=True).head(count).to_list()


def time_pages(title, visitor, run, review, more):
    url, times = run.get_absolute_url(), defaultdict(list)
    for repeat, value in enumerate(values_of(run.table, run.settings["columns"][0]["column"], REPEATS)):
        pages = {
            "results": url,
            "getting ready, as the results open": f"{url}{review}ready/",
            "review": url + review,
            "a page far in, weakest first": f"{url}{review}?order=weakest&page={500 + repeat}",
            "search for a new word": f"{url}{review}?q={quote(value.split()[0])}",
        }
        for name, path in (pages | more(repeat, quote(value))).items():
            timed(times, name, lambda path=path: visitor.get(path))
    report(title, times)


def time_decisions(title, visitor, run, review, actions):
    url, times = run.get_absolute_url() + review, defaultdict(list)
    page = timed(times, "review", lambda: visitor.get(url))
    for repeat in range(REPEATS):
        for action in actions:
            fields = {"do": re.findall(rf"{action}:[\d:]+", page)[-1], "clean": f"Typed {repeat}"}
            page = timed(times, action, lambda fields=fields: visitor.post(url, **fields))
        page = timed(times, "undo", lambda: visitor.post(url, do="undo"))
    report(title, times)


def decide_many(run, pairs):
    """Separate decisions: three that accept a pair for each one that rejects."""
    from matching.fuzzy.log import deciding, new_lines

    with deciding(run, "benchmark", id) as desk:
        for place, pair in enumerate(pairs):
            desk.record("Decided", new_lines((*pair, "same" if place % 4 else "different")))


def time_lookup(visitor, table, reference, decisions):
    from matching.lookup.state import current
    from matching.models import StoredIndex

    run = run_of("lookup", source=table.pk, reference=reference.pk, index_mode="store")
    url, index_url = run.get_absolute_url(), StoredIndex.objects.get().get_absolute_url()

    def more(row, value):
        return {"other candidates": f"{url}matches/{row}/candidates/", "one value": f"{index_url}?value={value}"}

    time_pages("Lookup", visitor, run, "matches/", more)
    times = defaultdict(list)
    for repeat in range(REPEATS):
        timed(times, "moved and counted", lambda repeat=repeat: visitor.post(url, threshold=0.69 + repeat / 100))
    report("Threshold", times)
    time_decisions("Saved and shown", visitor, run, "matches/", ["accept", "reject"])
    state = current(run)
    best = state.result.best().unique("reference_row").sample(decisions, seed=1).select("row", "reference_row")
    decide_many(run, [(state.found.left.shown(row), state.found.right.shown(other)) for row, other in best.rows()])
    time_decisions(f"After {decisions:,} decisions", visitor, run, "matches/", ["accept", "reject"])


def time_grouping(visitor, table, decisions):
    from matching.grouping.state import corrections

    run = run_of("group", source=table.pk)
    url = run.get_absolute_url()
    time_pages("Grouping", visitor, run, "groups/", lambda row, _: {"nearest groups": f"{url}groups/{row}/others/"})
    time_decisions("Saved and shown", visitor, run, "groups/", ["type", "drop"])
    decide_many(run, corrections(run).sample(decisions, seed=1).select("left", "right").rows())
    time_decisions(f"After {decisions:,} decisions", visitor, run, "groups/", ["type", "drop"])
    times = defaultdict(list)
    timed(times, "moved to 0.9, with examples", lambda: visitor.post(url, threshold=0.9))
    while (job := run.regroupings.first()) and job.is_active:
        time.sleep(0.2)
    timed(times, "counted", lambda: visitor.get(url))
    report("Threshold", times)
    if job:
        print(f"  Regrouped on the worker in {job.duration.total_seconds():.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=3)
    parser.add_argument("--decisions", type=int, default=2000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        os.environ["MATCHWELL_DATA_DIR"] = str(server.data_dir)
        start_django()
        from tabular.uploads import store

        tables = []
        for path in arguments.files:
            with path.open("rb") as file:
                tables.append(store(file))
        visitor = visit(server)
        time_lookup(visitor, *tables[:2], arguments.decisions)
        time_grouping(visitor, tables[2], arguments.decisions)


if __name__ == "__main__":
    main()
