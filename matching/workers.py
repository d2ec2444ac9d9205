"""Which workers are alive, and which of them are free to help another."""

import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error
from django.db.models import QuerySet
from django.utils import timezone

from matching.models import Share, Worker

NAME = f"{socket.gethostname()[:80]}-{secrets.token_hex(4)}"  # This process, should it be a worker.

hung = threading.Event()  # A thread cannot be killed, so the process must end.
_tasks: list[object] = []
_resting_until = 0.0
_checking_in = threading.Lock()  # Or an older report could overtake a newer one.


def alive() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gt=timezone.now() - settings.LEASE)


def check_in() -> None:
    """Called several times in each lease. A request for help that was lost is thereby forgotten."""
    with _checking_in:
        Worker(NAME, is_free=_is_free()).save()


def forget_the_dead() -> None:
    """A dealer that is still alive does a share itself if its row has gone."""
    long_ago = timezone.now() - settings.LEASE
    Worker.objects.filter(seen__lt=long_ago).delete()
    Share.objects.filter(created__lt=long_ago).delete()


def check_out() -> None:
    with suppress(Error):
        Worker.objects.filter(name=NAME).delete()


def tasks_in_hand() -> int:
    return len(_tasks)


@contextmanager
def busy() -> Iterator[None]:
    _tasks.append(task := object())
    try:
        _report()
        yield
    finally:
        _tasks.remove(task)
        _report()


def rest() -> None:
    """Help nobody for a while, as whatever went wrong would go wrong again."""
    global _resting_until
    _resting_until = time.monotonic() + settings.LEASE.total_seconds()


def _is_free() -> bool:
    return not _tasks and time.monotonic() > _resting_until


def _report() -> None:
    if settings.REDIS_URL:  # Otherwise no other worker could ask.
        with _checking_in, suppress(Error):
            Worker.objects.filter(name=NAME).update(is_free=_is_free())
