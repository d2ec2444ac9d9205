"""`matchwell serve` as a real process."""

import os
import re
import signal
import socket
import stat
import subprocess
from urllib.parse import urlsplit

import psutil
import pytest

from tests.fixtures.programs import wait_for
from tests.fixtures.site import MATCHWELL, serving
from tests.fixtures.visitor import Visitor, visit
from tests.server.sample import COMPILING_SECONDS, check_sample, start_sample

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server") / "Zoë's data; 100%41 #1"  # A name that no URL may hold as it is.
    folder.mkdir()
    with serving(folder) as started:
        yield started


def refusal(*arguments):
    result = subprocess.run([MATCHWELL, *arguments], capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_the_printed_link_is_the_way_in(server):
    assert Visitor(server.url).get("/").path == "/sign-in/"
    assert visit(server).get("/").path == "/projects/"


def test_another_link_can_be_printed_and_revoked(server):
    visitor = Visitor(server.url)
    assert visitor.get(server.run("sign-in", "--user", "ana").stdout.strip()).path == "/projects/"
    assert server.run("sign-out", "--user", "ana").returncode == 0
    assert visitor.get("/").path == "/sign-in/"


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@posix
def test_its_data_is_private(server):
    paths = [server.data_dir, *server.data_dir.rglob("*")]
    assert {"secret-key", "matchwell.sqlite3", "queue.sqlite3"} <= {path.name for path in paths}
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_second_server_on_the_folder_is_refused(server):
    assert "already serving" in refusal("serve", "--port", "0", "--data-dir", server.data_dir)
    assert Visitor(server.url).get("/").status == 200


def test_a_port_in_use_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"Cannot listen on 127.0.0.1 port {port}" in refusal("serve", "--port", port, "--data-dir", tmp_path)


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    assert "as the data folder" in refusal("serve", "--port", "0", "--data-dir", tmp_path / "file" / "data")


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "matchwell.sqlite3").write_text("Not a database. " * 100)
    assert "Cannot use the database" in refusal("serve", "--port", "0", "--data-dir", tmp_path)
    assert (tmp_path / "matchwell.sqlite3").read_text() == "Not a database. " * 100


def test_asking_for_a_link_makes_no_data_folder(tmp_path):
    assert "No server has used" in refusal("sign-in", "--data-dir", tmp_path / "typo")
    assert not (tmp_path / "typo").exists()


@posix
@pytest.mark.parametrize("way", ["ctrl-c", "SIGTERM", "SIGKILL"])
def test_stopping_leaves_no_process(tmp_path, way):
    with serving(tmp_path, MATCHWELL_LOG_LEVEL="info") as server:
        wait_for(lambda: "The worker is ready" in server.log.read_text(), "the worker")
        family = psutil.Process(server.process.pid).children(recursive=True)
        if way == "ctrl-c":  # A terminal sends it to them all.
            for member in family:
                member.send_signal(signal.SIGINT)
        server.process.send_signal(getattr(signal, way, signal.SIGINT))
        assert server.process.wait(10) == (-signal.SIGKILL if way == "SIGKILL" else 0)
        wait_for(lambda: not any(map(is_running, family)), "the worker to stop", 10)
        assert "Traceback" not in server.log.read_text()


def test_a_killed_server_starts_again_with_its_users_and_unfinished_runs(tmp_path):
    with serving(tmp_path) as server:
        worker = worker_of(server)
        worker.suspend()
        try:
            visitor = visit(server)
            run = start_sample(visitor)
        finally:
            server.process.kill()
            worker.kill()
    with serving(tmp_path, port=urlsplit(server.url).port):
        wait_for(lambda: "Waiting for a worker" not in visitor.get(run).text, "a start before the lease ends", 45)
        check_sample(visitor, run)


def test_a_worker_that_dies_is_replaced_by_one_that_warms_up_and_runs_jobs(tmp_path):
    with serving(tmp_path, MATCHWELL_LOG_LEVEL="info", MATCHWELL_WARM_UP="on") as server:
        visitor = visit(server)
        wait_for(lambda: "The worker is ready" in server.log.read_text(), "the worker")
        worker_of(server).kill()
        check_sample(visitor, start_sample(visitor))
        replaced = re.compile(r"Starting another.*The engine is compiled", re.DOTALL)
        wait_for(lambda: replaced.search(server.log.read_text()), "the warm-up", COMPILING_SECONDS)


def worker_of(server):
    parent = psutil.Process(server.process.pid)
    return wait_for(lambda: [each for each in parent.children() if "spawn_main" in str(each.cmdline())], "a worker")[0]


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
