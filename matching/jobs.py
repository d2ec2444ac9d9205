"""The one wrapper around every job: queueing, claiming, progress, cancelling, failure and recovery.

The database holds a job's state. The broker only carries its id, and may lose that or deliver it twice.
"""

import logging
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

from celery import current_app
from django.db import DatabaseError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from matching.engine.work import Work
from matching.kinds import Summary
from matching.models import Job
from tabular.errors import InputError

LEASE = timedelta(seconds=60)
HEARTBEAT_SECONDS = 0.3
MOST_ATTEMPTS = 2
INTERRUPTED = "It was interrupted twice: the server was stopped, or its worker ran out of memory."

SomeJob = TypeVar("SomeJob", bound=Job)
State = Job.State
logger = logging.getLogger(__name__)


class StoppedError(Exception):
    """The job is no longer this worker's: it was cancelled, deleted or handed to another."""


def queue(job: SomeJob) -> SomeJob:
    """Save a new job, and tell the workers once it is committed."""
    job.lease = timezone.now() + LEASE
    job.save()
    transaction.on_commit(lambda: _send(job))
    return job


def cancel(job: Job) -> None:
    """Takes effect at once. A worker that has the job finds out between chunks, and clears up."""
    _row(job).filter(state__in=[State.QUEUED, State.RUNNING]).update(state=State.CANCELLED, finished=timezone.now())


def perform(
    job: SomeJob, work: Callable[[SomeJob, Work], Summary], then: Callable[[SomeJob], None] = lambda job: None
) -> None:
    """Do a job, unless another worker has. `then` is called in the transaction that marks it as done."""
    now = timezone.now()
    if not _change(job, State.QUEUED, state=State.RUNNING, attempt=job.attempt + 1, started=now, lease=now + LEASE):
        return
    try:
        with _heartbeat(job) as progress:
            job.folder.mkdir(parents=True, exist_ok=True)
            summary = work(job, Work(progress))
        with transaction.atomic():
            if _change(job, State.RUNNING, state=State.DONE, summary=summary, progress=1, finished=timezone.now()):
                then(job)
                return
    except StoppedError:
        pass
    except InputError as error:
        _fail(job, str(error))
    except MemoryError:
        _fail(job, "The worker ran out of memory.")
    except OSError as error:
        _fail(job, f"A file could not be read or written: {error.strerror or error}.")
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in Polars is no Exception.
        logger.exception("%s failed.", job)
        _fail(job, f"Matchwell met an unexpected error ({type(error).__name__}). The server's log has the details.")
    shutil.rmtree(job.folder, ignore_errors=True)


def revive(job: Job, *, abandoned: bool = False) -> None:
    """Queue an unfinished job again if its lease has run out, or if it is known to be abandoned."""
    now = timezone.now()
    if not job.is_active or (job.lease > now and not abandoned):
        return
    was_running = job.state == State.RUNNING
    if was_running and job.attempt >= MOST_ATTEMPTS:
        changes: dict[str, Any] = {"state": State.FAILED, "failure": INTERRUPTED, "finished": now}
    else:
        changes = {"state": State.QUEUED, "lease": now + LEASE, "progress": 0, "stage": ""}
    if _row(job).filter(state=job.state, attempt=job.attempt, lease=job.lease).update(**changes):
        if was_running:
            shutil.rmtree(job.folder, ignore_errors=True)
        if changes["state"] == State.QUEUED:
            transaction.on_commit(lambda: _send(job))
    job.refresh_from_db()


def _send(job: Job) -> None:
    try:
        current_app.send_task("matching.tasks.perform", [job._meta.label, job.pk])
    except BrokerError as error:
        logger.warning("%s could not be queued, and will be once its lease runs out: %s", job, error)


def _row(job: Job) -> QuerySet[Any]:
    return type(job)._base_manager.filter(pk=job.pk)


def _change(job: Job, expected: str, /, **changes: Any) -> bool:
    """Update the job only if this attempt of it is still in the expected state."""
    if not _row(job).filter(state=expected, attempt=job.attempt).update(**changes):
        return False
    for name, value in changes.items():
        setattr(job, name, value)
    return True


def _fail(job: Job, failure: str) -> None:
    _change(job, State.RUNNING, state=State.FAILED, failure=failure.replace("\0", ""), finished=timezone.now())


@contextmanager
def _heartbeat(job: Job) -> Iterator[Callable[[str, float], None]]:
    """Gives the progress callback. A thread of its own renews the lease, however long one step of the work takes."""
    latest = "Starting", 0.0
    over, lost = threading.Event(), threading.Event()

    def progress(stage: str, share: float) -> None:
        nonlocal latest
        if lost.is_set():
            raise StoppedError
        latest = stage, share

    def beat() -> None:
        while not (over.wait(HEARTBEAT_SECONDS) or lost.is_set()):
            try:
                if not _change(job, State.RUNNING, stage=latest[0], progress=latest[1], lease=timezone.now() + LEASE):
                    lost.set()
            except DatabaseError:
                connection.close()  # The next beat reconnects, and the lease outlasts many.
        with suppress(DatabaseError):
            connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        over.set()
        thread.join()
