"""The Celery worker: on its own for a team, or as the child of `matchwell serve`."""

import multiprocessing
import os
import signal
import threading
from multiprocessing.process import BaseProcess

from matchwell.startup import start_django


def work() -> None:
    """Take jobs from the queue until stopped."""
    start_django()
    from matchwell.celery import app

    app.worker_main(["--quiet", "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"])


def start_child() -> BaseProcess:
    child = multiprocessing.get_context("spawn").Process(target=_work_as_child, name="worker")
    child.start()
    return child


def _work_as_child() -> None:
    from kombu.transport.sqlalchemy import Transport

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches both processes, and the parent acts on it.
    # Set on the class: as a transport option it would be handed to SQLAlchemy, which refuses it.
    Transport.polling_interval = 0.1
    work()


def _exit_with_parent() -> None:
    """A parent that is killed cannot stop its child, so the child watches it."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
