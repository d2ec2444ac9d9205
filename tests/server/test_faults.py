"""Runs on real workers, PostgreSQL and Redis, while one of them fails. The tests share their servers."""

import re
import signal
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
import pytest
from celery import Celery

from tests.fixtures.crew import crew_in, seed
from tests.fixtures.held_worker import HELPING
from tests.fixtures.programs import wait_for
from tests.fixtures.site import serving
from tests.fixtures.visitor import visit
from tests.server.sample import COMPILING_SECONDS, check_sample

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and resource limits")

ROWS, LEASE_SECONDS = 5000, 3
WORKER = [sys.executable, "-m", "tests.fixtures.held_worker"]
STAGES = ["Reading", "Standardising", "Comparing by", "Clustering", "Saving", "Preparing", "Comparing with run"]


@pytest.fixture(scope="module")
def servers(tmp_path_factory, postgres_server):
    """With `expected`: what one worker, all alone, makes of the table that every project has."""
    settings = {"LEASE_SECONDS": str(LEASE_SECONDS), "WORKER_JOBS": "1", "WORKER_THREADS": "1"}
    variables = {f"MATCHWELL_{name}": value for name, value in settings.items()}
    with crew_in(tmp_path_factory.mktemp("crew"), postgres_server, **variables) as crew:
        hire(crew)
        crew.projects = iter(seed(crew.web.environment, ROWS, 20))
        muster(crew, 1)
        crew.expected = outcome(crew, crew.start(next(crew.projects)))
        yield crew


@pytest.fixture
def crew(servers):
    """With two idle workers."""
    muster(servers, 2)
    yield servers
    for path in [*servers.web.data_dir.glob("held-*"), *servers.web.data_dir.glob("hold")]:
        path.unlink()


def hire(crew):
    crew.start_worker([*WORKER, "worker"], MATCHWELL_WARM_UP="on")


def living(crew):
    return [worker for worker in crew.workers if worker.process.poll() is None]


def muster(crew, count):
    for _ in range(count - len(living(crew))):
        hire(crew)
    for worker in living(crew):
        wait_for(lambda log=worker.log: "engine is compiled" in log.read_text(), "a worker", COMPILING_SECONDS)
    wait_for(lambda: len(crew.ask("SELECT 1 FROM matching_worker WHERE is_free")) >= count, "idle workers")


def kill(worker):
    worker.process.kill()
    worker.process.wait()


@contextmanager
def held(crew, stage, project):
    """Starts a run, and gives it with the worker that is waiting at this stage of it."""
    earlier = set(crew.web.data_dir.glob("held-*"))
    (crew.web.data_dir / "hold").write_text(stage)
    run = crew.start(project)
    [path] = wait_for(lambda: set(crew.web.data_dir.glob("held-*")) - earlier, stage, 30)
    [worker] = [worker for worker in crew.workers if path.name == f"held-{worker.process.pid}"]
    yield run, worker
    path.unlink()


def matched(visitor, run):
    answer = visitor.get(f"/projects/runs/{run}/downloads/matched.csv")
    assert answer.status == 200
    return answer.text


def outcome(crew, pk, attempts=1):
    """The stored tables and the main download of a run, which must finish, once, in one folder."""
    run = crew.ended(pk)
    crew.skip_audits()
    assert (run.state, run.failure, run.attempt) == ("done", "", attempts)
    assert len(crew.ask("SELECT 1 FROM matching_audit WHERE run_id = %s", pk)) == 1
    return crew.tables(run), matched(crew.visitor, pk)


def approve(visitor, run):
    """Approves a cluster. Returns the download as that leaves it."""
    before, review = matched(visitor, run), f"/projects/runs/{run}/review/?show=open"
    pivot, seen = re.search(r'"pivot": (\d+), "seen": "(\w+)"', visitor.get(review).text).groups()
    visitor.post(review, do="approve", pivot=pivot, seen=seen)
    after = matched(visitor, run)
    assert after != before
    return after


def finished_project(crew):
    project = next(crew.projects)
    run = crew.start(project)
    assert outcome(crew, run) == crew.expected
    return project, run


def test_two_workers_give_the_bytes_that_one_gives(crew):
    finished_project(crew)
    assert {"links-0-score.npy", "values-0.arrow", "members.parquet"} <= crew.expected[0].keys()
    assert re.search(r"Comparing by .*helpers did [1-9]", "".join(each.log.read_text() for each in crew.workers))


def test_a_run_finishes_while_the_other_worker_is_busy_and_a_run_delivered_twice_is_done_once(crew):
    with Celery(broker=crew.variables["MATCHWELL_REDIS_URL"], set_as_current=False, fixups=[]) as app:
        with held(crew, "Comparing by", next(crew.projects)) as (run, _):
            app.send_task("matching.tasks.perform", ["matching.Run", run])
            finished_project(crew)
        assert outcome(crew, run) == crew.expected
        app.send_task("matching.tasks.perform", ["matching.Run", run])
    finished_project(crew)
    assert outcome(crew, run) == crew.expected


def test_a_run_outlives_a_helper_that_is_killed_with_a_share(crew):
    with held(crew, HELPING, next(crew.projects)) as (run, helper):
        kill(helper)
    hire(crew)
    assert outcome(crew, run) == crew.expected


def test_the_run_of_a_killed_worker_goes_to_another_with_every_decision(crew):
    project, first = finished_project(crew)
    approve(crew.visitor, first)
    with held(crew, "Preparing", project) as (run, worker):
        kill(worker)
    hire(crew)
    reviewed = approve(crew.visitor, first)
    assert outcome(crew, run, attempts=2)[1] == reviewed


def test_a_frozen_worker_that_wakes_spoils_nothing(crew):
    with held(crew, "Saving", next(crew.projects)) as (run, worker):
        worker.process.send_signal(signal.SIGSTOP)
    try:
        assert outcome(crew, run, attempts=2) == crew.expected
    finally:
        worker.process.send_signal(signal.SIGCONT)
    muster(crew, 2)
    wait_for(lambda: len(crew.folders(crew.run(run))) == 1, "the first attempt to clear up", 10)
    assert outcome(crew, run, attempts=2) == crew.expected


def test_runs_outlive_redis_being_restarted_empty(crew):
    one, other = (held(crew, "Comparing by", next(crew.projects)) for _ in range(2))
    with one as (first, _), other as (second, _):
        lost = crew.start(next(crew.projects))
        crew.stop_redis()
        unsent = crew.start(next(crew.projects))
    assert outcome(crew, first) == outcome(crew, second) == crew.expected
    crew.start_redis()
    assert outcome(crew, lost) == outcome(crew, unsent) == crew.expected


def test_a_run_and_its_decisions_outlive_the_web_server_and_every_database_connection(crew):
    project, first = finished_project(crew)
    with held(crew, "Comparing by", project) as (run, _):
        reviewed = approve(crew.visitor, first)
        kill(crew.web)
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        assert crew.ask(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
    crew.start_web()
    assert outcome(crew, run)[1] == reviewed


def test_a_run_cancelled_at_any_stage_leaves_nothing_and_keeps_the_results_before_it(crew):
    project, first = finished_project(crew)
    reviewed = approve(crew.visitor, first)
    for stage in [HELPING, *STAGES]:
        with held(crew, stage, project) as (run, _):
            crew.visitor.post(f"/projects/runs/{run}/cancel/")
        wait_for(lambda run=run: not crew.folders(crew.run(run)), "the worker to clear up", 10)
        assert crew.run(run).state == "cancelled", stage
        assert crew.visitor.get(f"/projects/runs/{run}/downloads/matched.csv").status == 404
    assert matched(crew.visitor, first) == reviewed
    assert not crew.ask("SELECT 1 FROM matching_share")


def test_a_run_too_large_for_its_workers_fails_and_says_so(crew):
    [project] = seed(crew.web.environment, 300_000, 1)
    for worker in living(crew):
        process = psutil.Process(worker.process.pid)
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 60 * 2**20,) * 2)
    run = crew.start(project)
    # The page looks for a lapsed lease too, for when no worker is left to.
    wait_for(lambda: "ran out of memory" in crew.visitor.get(f"/projects/runs/{run}/").text, "the failure", 60)
    wait_for(lambda: not crew.folders(crew.run(run)), "the files to go", 10)
    assert crew.run(run).state == "failed"
    for worker in living(crew):
        kill(worker)


def test_the_single_server_finishes_a_run_that_it_was_killed_in(servers, tmp_path):
    with serving(tmp_path) as server:
        [project], visitor = seed(server.environment, ROWS, 1), visit(server)
        run = visitor.post(f"/projects/{project}/runs/new/").path
        wait_for(lambda: list(server.data_dir.glob("projects/*/run-*.1")), "the run to begin")
        family = psutil.Process(server.process.pid).children(recursive=True)
        for process in (server.process, *family):
            process.kill()
    with serving(tmp_path, port=urlsplit(server.url).port):
        check_sample(visitor, run)
        assert matched(visitor, run.split("/")[-2]) == servers.expected[1]
    assert [folder.suffix for folder in server.data_dir.glob("projects/*/run-*")] == [".2"]
