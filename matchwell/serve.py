"""Starting the server: all of it on one machine, or its web and worker parts for a team."""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import waitress
from django.conf import settings
from django.core.management import call_command

from matchwell import data_folder, worker
from matchwell.startup import database_errors_explained, has_database, start_django
from tabular.errors import InputError

LARGEST_REQUEST = 8 * 2**30
ADDRESS_FILE = "address"  # Where the server last listened, for links that are made later.

logger = logging.getLogger(__name__)


def serve(host: str, port: int, data_dir: Path | None) -> None:
    """Serve the pages and run the jobs, until stopped. With a Redis URL the jobs are left to separate workers."""
    if os.environ.get("MATCHWELL_REDIS_URL"):
        serve_web(host, port, data_dir)
        return
    _use_folder(data_dir)
    with _only_server(data_folder.prepare()), _listen(host, port) as listener, _until_stopped():
        url = _start(listener, host)
        _empty_queue()
        threading.Thread(target=_serve_pages, args=[listener], daemon=True).start()
        _announce(url)
        _keep_worker_running()


def serve_web(host: str, port: int, data_dir: Path | None) -> None:
    """Serve a team's pages, until stopped."""
    _join_team(data_dir)
    with _listen(host, port) as listener, _until_stopped():
        _announce(_start(listener, host))
        print("Runs wait for a worker: start one or more with `matchwell worker`.", flush=True)
        _serve_pages(listener)


def serve_worker(data_dir: Path | None) -> None:
    """Run a team's jobs, until stopped."""
    _join_team(data_dir)
    print("The Matchwell worker is starting.", flush=True)
    worker.work()


def fresh_link(username: str, data_dir: Path | None) -> str:
    """A new sign-in link for a server that has been started before."""
    _use_folder(data_dir)
    start_django()
    from matchwell.sign_in import new_link

    address = settings.DATA_DIR / ADDRESS_FILE
    if not (address.exists() and has_database()):
        raise InputError(f"No server has used {settings.DATA_DIR}. Start `matchwell serve`, or give its --data-dir.")
    return new_link(settings.SITE_URL or address.read_text(), username)


def _use_folder(data_dir: Path | None) -> None:
    # Through the environment, which the settings read and the worker inherits.
    if data_dir:
        os.environ["MATCHWELL_DATA_DIR"] = str(data_dir)


def _join_team(data_dir: Path | None) -> None:
    for name in ("MATCHWELL_DATABASE_URL", "MATCHWELL_REDIS_URL"):
        if not os.environ.get(name):
            raise InputError(f"{name} is not set. Separate workers need both PostgreSQL and Redis.")
    _use_folder(data_dir)
    data_folder.prepare()


@contextmanager
def _only_server(folder: Path) -> Iterator[None]:
    """The system holds this lock for the process, so a killed server leaves none behind."""
    try:
        lock = filelock.FileLock(folder / "server.lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"Matchwell is already serving {folder}. Stop it, or choose another --data-dir.") from None
    with lock:
        yield


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise InputError(f"Cannot listen on {host} port {port}: {cause}. Choose another --port or --host.") from None


@contextmanager
def _until_stopped() -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def _start(listener: socket.socket, host: str) -> str:
    """Start Django and bring the database up to date. Returns the address that browsers use."""
    name = socket.gethostname().lower() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    os.environ["MATCHWELL_URL"] = os.environ.get("MATCHWELL_URL") or f"http://{name}:{listener.getsockname()[1]}"
    start_django()
    with database_errors_explained():
        call_command("migrate", interactive=False, verbosity=0)
    call_command("clearsessions")
    (settings.DATA_DIR / ADDRESS_FILE).write_text(settings.SITE_URL)
    return str(settings.SITE_URL)


def _empty_queue() -> None:
    """The SQLite queue never redelivers or deletes, so each start begins a new one; runs are kept in the database."""
    from matchwell.celery import app

    settings.QUEUE_FILE.unlink(missing_ok=True)
    # Made now, or the first page and the worker would race to create its tables.
    with app.connection_for_write() as connection:
        app.amqp.queues[app.conf.task_default_queue](connection).declare()


def _announce(url: str) -> None:
    from matchwell.sign_in import new_link

    print(
        f"Matchwell is running at {url}, with its data in {settings.DATA_DIR}\n"
        f"Open this link to sign in. It works once; `matchwell sign-in` prints another.\n\n"
        f"    {new_link(url)}\n\n"
        f"Press Ctrl+C to stop.",
        flush=True,
    )


def _serve_pages(listener: socket.socket) -> None:
    from matchwell.wsgi import application

    waitress.serve(application, sockets=[listener], threads=8, max_request_body_size=LARGEST_REQUEST)


def _keep_worker_running() -> None:
    while True:
        child = worker.start_child()
        try:
            while child.is_alive():
                time.sleep(0.5)  # Not `join`, which Ctrl+C cannot interrupt on Windows.
        finally:
            child.kill()
            child.join()
        time.sleep(1)
        logger.error("The worker stopped with exit code %s. Starting another.", child.exitcode)
