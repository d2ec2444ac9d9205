"""The wrapper around every job, with small jobs that stand for any kind of project."""

import threading
import time
from datetime import timedelta

import polars as pl
import pytest
from django.conf import settings
from django.db import OperationalError, transaction
from django.utils import timezone

from matching import jobs, runs, workers
from matching.models import Project, Run
from tabular.errors import InputError
from tabular.uploads import store_frame


@pytest.fixture
def run(db, data_dir):
    table = store_frame("Names", pl.DataFrame({"name": ["Ada"]}))
    return runs.start(Project(name="Names", kind_name="match", table=table), "steward")


def stored(run):
    return Run.objects.get(pk=run.pk)


def test_a_job_delivered_twice_is_done_once(run):
    done, duplicate = [], stored(run)
    for delivery in (run, duplicate, run):
        jobs.perform(delivery, lambda job, work: {"rows": 1}, then=done.append)
    assert (len(done), stored(run).state, stored(run).summary) == (1, "done", {"rows": 1})
    assert run.folder.is_dir()


@pytest.mark.parametrize(
    ("error", "failure"),
    [
        (InputError("No such column."), "No such column."),
        (MemoryError(), "out of memory"),
        (pl.exceptions.PanicException("Cannot allocate memory to hold CompactString"), "out of memory"),
        (RuntimeError("can't start new thread"), "out of memory"),
        (OSError(28, "No space left on device"), "No space left"),
        (KeyError("x"), "KeyError"),
    ],
)
def test_a_failed_job_says_why_and_leaves_no_files(run, error, failure):
    def fail(job, work):
        (job.folder / "half").touch()
        raise error

    jobs.perform(run, fail)
    assert stored(run).state == "failed"
    assert failure in stored(run).failure
    assert not run.folder.exists()


@pytest.mark.parametrize("fails", [False, True])
def test_a_job_keeps_the_time_of_each_step(run, fails):
    def three_steps(job, work):
        work.part(0, 0.1, "Reading")
        work.part(0.1, 0.9).part(0, 1, "Comparing")
        time.sleep(0.05)
        work.part(0.9, 1, "Reading")
        if fails:
            raise InputError("No such column.")
        return {}

    jobs.perform(run, three_steps)
    steps = dict(stored(run).steps)
    assert list(steps) == ["Starting", "Reading", "Comparing"]
    assert 0.05 <= steps["Comparing"] <= stored(run).duration.total_seconds()


def test_a_job_cancelled_while_it_waits_never_starts(run):
    jobs.cancel(run)
    jobs.perform(run, lambda job, work: {})
    assert (stored(run).state, stored(run).started) == ("cancelled", None)


@pytest.mark.django_db(transaction=True)
def test_a_job_reports_progress_and_stops_when_cancelled(run, monkeypatch):
    monkeypatch.setattr(jobs, "HEARTBEAT_SECONDS", 0.02)
    reached_the_end = []

    def work_until_stopped(job, work):
        for _ in range(1000):
            work.part(0.5, 1, "Comparing")
            time.sleep(0.005)
            if job.stage == "Comparing":
                jobs.cancel(job)
        reached_the_end.append(True)

    jobs.perform(run, work_until_stopped)
    assert (stored(run).state, stored(run).stage, stored(run).progress) == ("cancelled", "Comparing", 0.5)
    assert not reached_the_end
    assert not run.folder.exists()


def test_an_interrupted_job_is_tried_once_more_and_then_fails(run):
    Run.objects.update(state="running", attempt=1)
    runs.recover()
    assert stored(run).state == "running", "its lease still holds"
    runs.recover(alone=True)
    assert stored(run).state == "queued"
    Run.objects.update(state="running", attempt=2, lease=timezone.now() - timedelta(seconds=1))
    runs.recover()
    assert (stored(run).state, stored(run).failure) == ("failed", jobs.INTERRUPTED)


def test_a_worker_given_up_for_dead_cannot_finish_its_successors_job(run):
    def overtaken(job, work):
        runs.recover(alone=True)
        jobs.perform(stored(job), lambda job, work: {"by": "second"})
        return {"by": "first"}

    jobs.perform(run, overtaken)
    assert stored(run).summary == {"by": "second"}
    assert stored(run).folder.is_dir()


@pytest.mark.django_db(transaction=True)
def test_an_error_after_the_commit_leaves_the_results_in_place(run):
    jobs.perform(run, lambda job, work: {}, then=lambda job: transaction.on_commit(lambda: 1 / 0))
    assert (stored(run).state, run.folder.is_dir()) == ("done", True)


def test_a_job_that_loses_the_database_is_left_to_be_tried_again(run):
    def lose_it(job, work):
        raise OperationalError

    jobs.perform(run, lose_it)
    Run.objects.update(lease=timezone.now())
    runs.recover()
    assert (stored(run).state, run.folder.exists()) == ("queued", False)


def test_a_job_that_hangs_gives_up_its_lease(run, monkeypatch):
    monkeypatch.setattr(jobs, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(jobs, "STALL_SECONDS", 0)
    monkeypatch.setattr(workers, "hung", threading.Event())
    jobs.perform(
        run, lambda job, work: {"noticed": workers.hung.wait(10), "lease": job.lease - job.started == settings.LEASE}
    )
    assert stored(run).summary == {"noticed": True, "lease": True}


def test_the_files_of_a_cancelled_job_go_even_if_its_worker_died(run):
    run.folder.mkdir(parents=True)
    jobs.cancel(run)
    runs.recover()
    assert run.folder.exists(), "its worker may still be writing"
    Run.objects.update(lease=timezone.now())
    runs.recover()
    assert not run.folder.exists()


def test_a_new_run_replaces_one_that_is_unfinished(run):
    second = runs.start(run.project, "steward")
    assert (stored(run).state, second.state, second.number) == ("cancelled", "queued", 2)
