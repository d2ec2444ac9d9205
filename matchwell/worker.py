"""The Celery worker: on its own for a team, or as the child of `matchwell serve`."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from typing import Any

from django.conf import settings
from django.db import Error, connection

from matchwell.startup import database_errors_explained, start_django

CHECKS_PER_LEASE = 6
POLL_SECONDS = 0.1
NICENESS = 10
LONGEST_PAUSE_SECONDS = 30
UNUSED_TALK = ["gossip", "mingle", "heartbeat"]  # Workers know of each other through the database.

logger = logging.getLogger(__name__)


def work_for_team() -> None:
    """Take jobs from Redis until stopped."""
    from celery.signals import worker_ready

    from matching.workers import NAME, check_out
    from matchwell.celery import app

    _give_way()
    _wait_for_tables()
    _start_chores(alone=False)
    print("The worker is ready.", flush=True)
    worker_ready.connect(_wake_often)
    queues = f"--queues={app.conf.task_default_queue},{NAME}"  # Jobs, and requests to help with another's.
    level = f"--loglevel={settings.LOG_LEVEL}"  # Or Celery sets its own, for every logger.
    try:
        app.worker_main(["--quiet", "worker", queues, level, *(f"--without-{talk}" for talk in UNUSED_TALK)])
    finally:
        check_out()


def _wake_often(sender: Any, **details: object) -> None:
    """A thread that ends its task does not wake Celery's loop, which would leave the next job waiting for a second."""
    sender.timer.call_repeatedly(POLL_SECONDS, lambda: None)


def keep_child_running() -> None:
    """Run a worker in a process of its own, so that a job that exhausts the memory does not take the pages with it."""
    pause = 0.5
    while True:
        child = multiprocessing.get_context("spawn").Process(target=_work_as_child, name="worker", daemon=True)
        started = time.monotonic()
        child.start()
        try:
            while child.is_alive():
                time.sleep(0.2)  # Not `join`, which Ctrl+C cannot interrupt on Windows.
        finally:
            child.kill()
            child.join()
        # One that cannot start is tried less and less often.
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS) if time.monotonic() - started < LONGEST_PAUSE_SECONDS else 1
        logger.error("The worker stopped with exit code %s. Starting another in %g s.", child.exitcode, pause)
        time.sleep(pause)


def _work_as_child() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches both processes, and the parent acts on it.
    _give_way()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    start_django()
    from kombu.transport.sqlalchemy import Transport

    from matchwell.celery import app

    # Set on the class: as a transport option it would be handed to SQLAlchemy, which refuses it.
    Transport.polling_interval = POLL_SECONDS
    _start_chores(alone=True)
    # Celery's worker without its command line, which would take over Ctrl+C and the terminal.
    worker = app.WorkController(without_gossip=True, without_mingle=True, without_heartbeat=True)
    logger.info("The worker is ready.")
    worker.start()


def _give_way() -> None:
    """To the pages, where they share the machine. Linux passes this on only to threads that start later."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)


def _exit_with_parent() -> None:
    """A parent that is killed cannot stop its child, so the child watches it."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _wait_for_tables() -> None:
    """Only the web server migrates, so that no two processes do it at once."""
    if not _is_migrated():
        print("Waiting for the web server to bring the database up to date.", flush=True)
        while not _is_migrated():
            time.sleep(0.5)


def _is_migrated() -> bool:
    from django.db.migrations.executor import MigrationExecutor

    with database_errors_explained():
        executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _start_chores(*, alone: bool) -> None:
    from matching.engine.warm_up import warm_up
    from matching.runs import recover
    from matching.workers import alive, check_in

    def compile_engine() -> None:
        started = time.monotonic()
        warm_up()
        logger.info("The engine is compiled, after %.1f s.", time.monotonic() - started)

    # Polars deadlocks if it runs out of memory while printing a backtrace, as it does for having run out of memory.
    os.environ["RUST_BACKTRACE"] = "0"
    recover(alone=alone)  # Before any job is taken, or a worker that is alone would count its own as abandoned.
    if alone:
        alive().delete()
    check_in()
    connection.close()
    threading.Thread(target=_keep_recovering, daemon=True).start()
    if settings.WARM_UP:
        threading.Thread(target=compile_engine, daemon=True).start()


def _keep_recovering() -> None:
    """Another worker may die, or Redis lose the queue, at any time."""
    from matching.runs import recover
    from matching.workers import check_in, forget_the_dead, hung

    while not hung.wait(settings.LEASE.total_seconds() / CHECKS_PER_LEASE):
        try:
            check_in()
            forget_the_dead()
            recover()
        except Error as error:
            logger.warning("Cannot look for interrupted runs: %s", error)
        finally:
            connection.close()
    logger.error("The worker is stopping, so that its jobs can be tried again.")
    os._exit(1)
