"""Starting the server: all of it on one machine, or its web and worker parts for a team."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

import filelock
import waitress
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from matchwell import data_folder, environment, worker
from matchwell.startup import database_errors_explained, has_database, start_django
from tabular import limits
from tabular.errors import InputError

LARGEST_REQUEST = limits.FILE_BYTES + 2**20  # A file, and the form around it.
THREADS = 24  # Enough that reviewers who wait their turn to decide hold up no other page.
ADDRESS_FILE = "address"  # Where the server last listened, for links that are made later.


def serve(host: str, port: int, data_dir: Path | None) -> None:
    """Serve the pages and run the jobs, until stopped. With a Redis URL the jobs are left to separate workers."""
    if environment.text("MATCHWELL_REDIS_URL"):
        serve_web(host, port, data_dir)
        return
    _use_folder(data_dir)
    with _only_server(data_folder.prepare()), _listen(host, port) as listener, _until_stopped():
        url = _start(listener, host)
        _empty_queue()
        threading.Thread(target=_serve_pages, args=[listener], daemon=True).start()
        _announce(url)
        worker.keep_child_running()


def serve_web(host: str, port: int, data_dir: Path | None) -> None:
    """Serve a team's pages, until stopped."""
    _join_team(data_dir)
    with _listen(host, port) as listener, _until_stopped():
        url = _start(listener, host)
        _check_redis()
        print("Runs wait for a worker: start one or more with `matchwell worker`.", flush=True)
        _announce(url)
        _serve_pages(listener)


def serve_worker(data_dir: Path | None) -> None:
    """Run a team's jobs, until stopped."""
    _join_team(data_dir)
    with _until_stopped():
        start_django()
        _check_redis()
        worker.work_for_team()


def join_server(data_dir: Path | None) -> str:
    """Start Django on the data of a server that has run before. Returns the address that browsers use."""
    _use_folder(data_dir)
    start_django()
    address = settings.DATA_DIR / ADDRESS_FILE
    if not (address.exists() and has_database()):
        raise InputError(f"No server has used {settings.DATA_DIR}. Start `matchwell serve`, or give its --data-dir.")
    return str(settings.SITE_URL or address.read_text())


def prepare_database(data_dir: Path | None) -> None:
    """Start Django on a data folder and a database that may both be new."""
    _use_folder(data_dir)
    data_folder.prepare()
    start_django()
    with database_errors_explained():
        call_command("migrate", interactive=False, verbosity=0)


def _use_folder(data_dir: Path | None) -> None:
    # Through the environment, which the settings read and the worker inherits.
    if data_dir:
        os.environ["MATCHWELL_DATA_DIR"] = str(data_dir)


def _join_team(data_dir: Path | None) -> None:
    for name in ("MATCHWELL_DATABASE_URL", "MATCHWELL_REDIS_URL"):
        if not environment.text(name):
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
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


def _start(listener: socket.socket, host: str) -> str:
    """Start Django and bring the database up to date. Returns the address that browsers use."""
    name = socket.gethostname().lower() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    os.environ["MATCHWELL_URL"] = environment.text("MATCHWELL_URL") or f"http://{name}:{listener.getsockname()[1]}"
    start_django()
    with database_errors_explained():
        call_command("migrate", interactive=False, verbosity=0)
    call_command("clearsessions")
    connection.close()  # Pages are served on other threads, each with its own.
    import_module(settings.ROOT_URLCONF)  # Now, so that the first page is as quick as the rest.
    (settings.DATA_DIR / ADDRESS_FILE).write_text(settings.SITE_URL)
    return str(settings.SITE_URL)


def _empty_queue() -> None:
    """The SQLite queue never redelivers or deletes, so each start begins a new one; runs are kept in the database."""
    from matchwell.celery import app

    settings.QUEUE_FILE.unlink(missing_ok=True)
    # Made now, or the first page and the worker would race to create its tables.
    with app.connection_for_write() as broker:
        app.amqp.queues[app.conf.task_default_queue](broker).declare()


def _check_redis() -> None:
    from kombu.exceptions import OperationalError

    from matchwell.celery import app

    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError as error:
        raise InputError(f"Cannot use Redis: {error}") from None


def _announce(url: str) -> None:
    from matchwell.sign_in import starting_link

    link = starting_link(url)
    how = (
        "Open this link to sign in. It works once; `matchwell sign-in` prints another."
        if link
        else "Sign in here with your password, or with a link from `matchwell sign-in`."
    )
    print(
        f"Matchwell is running at {url}, with its data in {settings.DATA_DIR}\n{how}\n\n"
        f"    {link or f'{url}/sign-in/'}\n\n"
        f"Press Ctrl+C to stop.",
        flush=True,
    )


def _serve_pages(listener: socket.socket) -> None:
    from matchwell.wsgi import application

    scheme = "https" if settings.SITE_URL.startswith("https://") else "http"  # As the browser sees it, past a proxy.
    # A decision lets go of the interpreter at each of its hundred queries, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    waitress.serve(
        application, sockets=[listener], threads=THREADS, max_request_body_size=LARGEST_REQUEST, url_scheme=scheme
    )
