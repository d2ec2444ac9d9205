"""The one wrapper around every job: queueing, claiming, progress, cancelling, failure and recovery.

The database holds a job's state. The broker only carries its id, and may lose that or deliver it twice.
"""

import logging
import re
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import Error, InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from matching import workers
from matching.engine.work import Work
from matching.kinds import Summary
from matching.models import Job
from matching.spreading.dealer import Spreader
from tabular.errors import InputError, without_flags

HEARTBEAT_SECONDS = 0.3
MOST_ATTEMPTS = 2
# No step is silent for nearly this long. A library that runs out of memory can hang rather than fail.
STALL_SECONDS = 2 * 3600
# How Polars and Python's threads say it, where they raise no MemoryError.
NO_MEMORY = re.compile(r"allocate memory|memory allocation|out of memory|can't start new thread|spawn thread", re.I)
SPARE_BYTES = 256 * 2**20
OUT_OF_MEMORY = "The worker ran out of memory."
LONGEST_STAGE = 200  # A stage may hold a rule's name.
INTERRUPTED = "It was interrupted twice: the server was stopped, or its worker ran out of memory or lost the database."

State = Job.State
logger = logging.getLogger(__name__)
# When each thread last reported progress. Not each job: a nightly run does its project's run within itself.
_heard: dict[int, float] = {}


class StoppedError(Exception):
    """The job is no longer this worker's: it was cancelled, deleted or handed to another."""


def queue[SomeJob: Job](job: SomeJob) -> SomeJob:
    """Save a new job, and tell the workers once it is committed."""
    job.lease = timezone.now() + settings.LEASE
    job.save()
    transaction.on_commit(lambda: _send(job))
    return job


def cancel(job: Job) -> None:
    """Takes effect at once. A worker that has the job finds out between chunks, and clears up."""
    _row(job).filter(state__in=[State.QUEUED, State.RUNNING]).update(state=State.CANCELLED, finished=timezone.now())


def perform[SomeJob: Job](
    job: SomeJob, work: Callable[[SomeJob, Work], Summary], then: Callable[[SomeJob], None] = lambda job: None
) -> None:
    """Do a job, unless another worker has. `then` is called in the transaction that marks it as done."""
    now = timezone.now()
    claim = {"state": State.RUNNING, "attempt": job.attempt + 1, "started": now, "lease": now + settings.LEASE}
    if not _change(job, State.QUEUED, **claim):
        return
    with workers.busy():
        _attempt(job, work, then)
    # The database is asked, as an error may have followed the commit.
    if not _row(job).filter(state=State.DONE, attempt=job.attempt).exists():
        _clear_up(job)


def _attempt[SomeJob: Job](
    job: SomeJob, work: Callable[[SomeJob, Work], Summary], then: Callable[[SomeJob], None]
) -> None:
    try:
        with _heartbeat(job) as progress:
            job.folder.mkdir(parents=True, exist_ok=True)
            spreader = Spreader(job.folder) if settings.REDIS_URL else None
            summary = work(job, Work(progress, settings.WORKER_THREADS, spreader))
        with transaction.atomic():
            if _end(job, State.DONE, summary=summary, progress=1):
                then(job)
    except StoppedError:
        pass
    except InputError as error:
        _fail(job, without_flags(error))
    except MemoryError:
        _fail(job, OUT_OF_MEMORY)
    except OSError as error:
        unusable = f"A file could not be read or written: {error.strerror or error}."
        _fail(job, OUT_OF_MEMORY if _lacks_memory(error) else unusable)
    except (InterfaceError, OperationalError) as error:
        logger.warning("%s lost the database, and will be tried again once its lease runs out: %s", job, error)
        _reconnect()
    except KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # A panic in Polars is no Exception.
        logger.exception("%s failed.", job)
        unexpected = f"Matchwell met an unexpected error ({type(error).__name__}). The server's log has the details."
        _fail(job, OUT_OF_MEMORY if _lacks_memory(error) else unexpected)


def _lacks_memory(error: BaseException) -> bool:
    """A library that is refused memory may fail with any words, so the process also asks for a little more."""
    try:
        bytes(SPARE_BYTES)  # Never touched, so it costs nothing.
    except MemoryError:
        return True
    return NO_MEMORY.search(str(error)) is not None


def revive(job: Job, *, abandoned: bool = False) -> None:
    """Queue an unfinished job again if its lease has run out, or if it is known to be abandoned."""
    now = timezone.now()
    if not job.is_active or (job.lease > now and not abandoned):
        return
    was_running = job.state == State.RUNNING
    if was_running and job.attempt >= MOST_ATTEMPTS:
        changes: dict[str, Any] = {"state": State.FAILED, "failure": INTERRUPTED, "finished": now}
    else:
        changes = {"state": State.QUEUED, "lease": now + settings.LEASE, "progress": 0, "stage": ""}
    if _row(job).filter(state=job.state, attempt=job.attempt, lease=job.lease).update(**changes):
        if was_running:
            _clear_up(job)
        if changes["state"] == State.QUEUED:
            transaction.on_commit(lambda: _send(job))
    job.refresh_from_db()


def clear_up_cancelled(model: type[Job]) -> None:
    """A worker that dies as its job is cancelled leaves files behind. The lease is wound back to mark this as done."""
    cancelled = model._base_manager.filter(state=State.CANCELLED, lease__gt=F("finished"), lease__lt=timezone.now())
    for job in cancelled:
        _clear_up(job)
        _row(job).update(lease=F("finished"))


def _clear_up(job: Job) -> None:
    shutil.rmtree(job.folder, ignore_errors=True)


def _reconnect() -> None:
    """The database may have been restarted while the work had no need of it."""
    if not (connection.in_atomic_block or connection.is_usable()):
        connection.close()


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


def _end(job: Job, state: str, **changes: Any) -> bool:
    return _change(job, State.RUNNING, state=state, steps=job.steps, finished=timezone.now(), **changes)


def _fail(job: Job, failure: str) -> None:
    _end(job, State.FAILED, failure=failure.replace("\0", ""))


class _Progress:
    """The work's progress callback. It times each stage, and stops the work once the job is lost."""

    def __init__(self) -> None:
        self.stage, self.share, self.is_lost = "Starting", 0.0, False
        self._thread, now = threading.get_ident(), time.monotonic()
        self._starts, _heard[self._thread] = [(self.stage, now)], now

    def __call__(self, stage: str, share: float) -> None:
        if self.is_lost:
            raise StoppedError
        _heard[self._thread] = now = time.monotonic()
        if stage and stage != self.stage:
            self.stage = stage
            self._starts.append((stage, now))
        self.share = share

    def has_stalled(self) -> bool:
        return time.monotonic() > _heard[self._thread] + STALL_SECONDS

    def steps(self) -> list[list[str | float]]:
        """A stage that comes round again is listed once."""
        seconds: dict[str, float] = defaultdict(float)
        for (stage, start), (_, end) in pairwise([*self._starts, ("", time.monotonic())]):
            seconds[stage] += end - start
        return [[stage, round(spent, 3)] for stage, spent in seconds.items()]


@contextmanager
def _heartbeat(job: Job) -> Iterator[_Progress]:
    """A thread of its own renews the lease, however long one step of the work takes."""
    progress, over = _Progress(), threading.Event()

    def beat() -> None:
        while not (over.wait(HEARTBEAT_SECONDS) or progress.is_lost):
            if progress.has_stalled():
                logger.error("%s has hung while '%s'.", job, progress.stage)
                workers.hung.set()
                break
            shown = {"stage": progress.stage[:LONGEST_STAGE], "progress": progress.share, "steps": progress.steps()}
            try:
                progress.is_lost = not _change(job, State.RUNNING, lease=timezone.now() + settings.LEASE, **shown)
            except Error:
                connection.close()  # The next beat reconnects, and the lease outlasts many.
        with suppress(Error):
            connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        over.set()
        thread.join()
        job.steps = progress.steps()
        _reconnect()
