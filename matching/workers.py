"""Which workers are alive, and which of them are free to help another."""

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error
from django.db.models import QuerySet
from django.utils import timezone

from matching.models import Worker

NAME = f"{socket.gethostname()[:80]}-{secrets.token_hex(4)}"  # This process, should it be a worker.

_tasks: list[object] = []
_checking_in = threading.Lock()  # Or an older report could overtake a newer one.


def alive() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gt=timezone.now() - settings.LEASE)


def check_in() -> None:
    """Called several times in each lease. A request for help that was lost is thereby forgotten."""
    with _checking_in:
        Worker(NAME, is_free=not _tasks).save()
    Worker.objects.filter(seen__lt=timezone.now() - settings.LEASE).delete()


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


def _report() -> None:
    if settings.REDIS_URL:  # Otherwise no other worker could ask.
        with _checking_in, suppress(Error):
            Worker.objects.filter(name=NAME).update(is_free=not _tasks)
