"""The commands of docker-compose.yml, on real PostgreSQL and Redis servers."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import redis
import yaml

from tests.fixtures.programs import running, wait_for
from tests.fixtures.site import MATCHWELL, serving
from tests.fixtures.visitor import visit
from tests.server.sample import check_sample, start_sample

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


def command(service):
    program, *arguments = SERVICES[service]["command"]
    return [MATCHWELL.with_name(program), *["127.0.0.1" if each == "0.0.0.0" else each for each in arguments]]


@pytest.fixture
def team(postgres_url, redis_url, tmp_path):
    variables = {"MATCHWELL_DATABASE_URL": postgres_url, "MATCHWELL_REDIS_URL": redis_url}
    for service in ("web", "worker"):
        assert variables.keys() <= SERVICES[service]["environment"].keys()
    return variables | {"MATCHWELL_DATA_DIR": str(tmp_path / "data"), "MATCHWELL_WARM_UP": "off"}


def test_a_team_runs_its_jobs_on_separate_workers(team, tmp_path):
    def worker(name, ready):
        return running(command("worker"), tmp_path / name, ready, env=os.environ | team, cwd=tmp_path)

    with ExitStack() as stack:
        early = stack.enter_context(worker("early.log", "Waiting for the web server"))
        web = stack.enter_context(serving(tmp_path, command("web"), **team))
        visitor = visit(web)
        check_sample(visitor, start_sample(visitor))
        early.terminate()
        assert early.wait(30) == 0

        waiting = start_sample(visitor)
        assert "Waiting for a worker" in visitor.get(waiting).text
        with redis.from_url(team["MATCHWELL_REDIS_URL"]) as queue:
            wait_for(lambda: queue.llen("celery"), "the job to reach Redis", 10)
        stack.enter_context(worker("late.log", "The worker is ready"))
        check_sample(visitor, waiting)

    with psycopg.connect(team["MATCHWELL_DATABASE_URL"]) as database:
        assert database.execute("SELECT state FROM matching_run").fetchall() == [("done",), ("done",)]
    assert list(web.data_dir.glob("*.sqlite3")) == []
    assert [log.name for log in tmp_path.glob("*.log") if "Traceback" in log.read_text()] == []


@pytest.mark.parametrize(
    ("service", "name", "message"),
    [
        ("web", "MATCHWELL_DATABASE_URL", "Cannot use the database"),
        ("worker", "MATCHWELL_REDIS_URL", "Cannot use Redis"),
    ],
)
def test_a_wrong_password_is_reported_and_not_shown(team, service, name, message):
    team[name] = team[name].replace("@", "hunter2@")
    arguments = [*command(service), *(["--port", "0"] if service == "web" else [])]
    result = subprocess.run(arguments, env=os.environ | team, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr.partition(":")[0]) == (1, message)
    assert "hunter2" not in result.stdout + result.stderr


def test_a_worker_needs_both_services():
    result = subprocess.run(command("worker"), capture_output=True, text=True, timeout=60)
    assert result.stderr == "MATCHWELL_DATABASE_URL is not set. Separate workers need both PostgreSQL and Redis.\n"
