"""`matchwell run`, backups and Schemathesis, on real servers."""

import os
import subprocess
import zipfile

import httpx
import pytest

from tabular.database_writer import write_database
from tests.fixtures.api import Api
from tests.fixtures.programs import free_port, wait_for
from tests.fixtures.shops import SHOPS
from tests.fixtures.site import MATCHWELL, serving


def matchwell(*arguments, **variables):
    environment = os.environ | {f"MATCHWELL_{name}": str(value) for name, value in variables.items()}
    return subprocess.run([MATCHWELL, *arguments], env=environment, capture_output=True, text=True)


def connect(api, folder):
    write_database({"shops": SHOPS}, url := f"sqlite:///{folder}/sales.db", "replace")
    assert "answers" in api.visitor.post("/manage/connections/new/", name="Sales", url=url).text


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """One server for these tests. None of them depends on what another leaves, except that fuzzing must come last."""
    with serving(folder := tmp_path_factory.mktemp("server")) as server:
        connect(api := Api.of(server).fill(), folder)
        yield server, api


def test_a_scheduler_runs_a_project_and_learns_how_it_went(filled, tmp_path):
    (server, api), new, out = filled, tmp_path / "new.csv", tmp_path / "survivors.csv"

    def run(*arguments, **variables):
        result = matchwell("run", *arguments, **{"URL": server.url, "TOKEN": api.token} | variables)
        assert "Traceback" not in result.stderr
        return result.returncode, result.stdout + result.stderr

    SHOPS.reverse().write_csv(new)
    done = server.run("run", "MATCH", "--input", new, "--download", out)
    assert done.stdout == f"match, run 2: 1 cluster of 2 rows. Match rate 50%.\nSaved {out}.\n", done.stderr
    assert len(out.read_text().splitlines()) == 4

    SHOPS.drop("name").write_csv(new)
    assert run("1", "--input", new) == (3, "“shops.csv” has lost the column 'name', so nothing was run or written.\n")
    assert api("GET", "/tables")["count"] == 2
    assert run("1", "--input", new, "--force")[0] == 1
    assert run("other")[0] == run("1", TOKEN="mw_wrong")[0] == run("1", "--download", tmp_path / "all.csv")[0] == 2
    assert run("1", URL=f"http://127.0.0.1:{free_port()}")[0] == 6


def test_a_team_without_a_worker_is_unwell_and_a_run_times_out(postgres_url, redis_url, tmp_path):
    import redis

    team = {"MATCHWELL_DATABASE_URL": postgres_url, "MATCHWELL_REDIS_URL": redis_url}
    with serving(tmp_path, **team) as server:
        api = Api.of(server).fill([])
        api("POST", "/projects", {"kind": "match", "table": 1, "knowledge_base": 1})
        assert server.run("run", "1", "--timeout", "0.01").returncode == 5
        assert api("GET", "/nightly-runs/1")["state"] == "cancelled"
        before = httpx.get(f"{server.url}/health/", trust_env=False)
        redis.from_url(redis_url).shutdown(nosave=True)
        after = httpx.get(f"{server.url}/health/", trust_env=False, timeout=30)
        assert server.run("backup", tmp_path / "team.zip").returncode == 0
    assert (before.status_code, before.json()["broker"], before.json()["workers"]) == (503, "ok", 0)
    assert (after.json()["broker"], after.json()["database"]) == ("failing", "ok")
    assert b"Quokka rules" in zipfile.ZipFile(tmp_path / "team.zip").read("records.jsonl")


def test_a_backup_of_a_running_server_is_restored_onto_postgresql(filled, postgres_url, tmp_path):
    def results(api):
        downloads = [api("GET", f"/runs/{first}/downloads/{name}") for name in ("matched", "decisions")]
        return downloads, api("GET", "/indexes/1/lookup?value=Quokka+Bakry")

    (server, api), backup, folder = filled, tmp_path / "monday.zip", tmp_path / "data"
    api("PATCH", "/projects/1", {"kind": "match", "table": 1})
    first = api("POST", "/projects/1/runs")["id"]
    wait_for(lambda: api.over(first), "the run")
    api("POST", f"/runs/{first}/clusters/decisions", {"action": "merge", "row": 0, "others": [3]})
    before, key = results(api), (server.data_dir / "secret-key").read_text()
    assert server.run("backup", backup).returncode == 0
    with zipfile.ZipFile(backup) as archive:
        assert not any(key.encode() in archive.read(name) for name in archive.namelist())
    assert backup.stat().st_mode & 0o077 == 0
    assert "is in use" in server.run("restore", backup).stderr

    restored = matchwell("restore", backup, DATA_DIR=folder, DATABASE_URL=postgres_url)
    assert restored.returncode == 0, restored.stderr
    with serving(tmp_path, MATCHWELL_DATABASE_URL=postgres_url, MATCHWELL_SECRET_KEY=key) as second:
        api = Api(second.url, api.token)
        assert results(api) == before
        assert api("POST", "/connections/1/tables", {"table": "shops"})["row_count"] == 4
        run = api("POST", "/projects/1/runs")["id"]
        assert wait_for(lambda: api.over(run), "the rerun")["outcome"] == "1 cluster of 3 rows"


def test_a_file_that_is_no_backup_is_refused(tmp_path):
    (tmp_path / "notes.zip").write_text("Not a backup")
    assert "not a Matchwell backup" in matchwell("restore", tmp_path / "notes.zip", DATA_DIR=tmp_path / "data").stderr


def fuzz(api, folder, examples, phases="examples,fuzzing"):
    """Each endpoint is aimed at things that exist, or it would learn only to answer 404. Deleting comes last."""
    ids = dict.fromkeys(["kb_id", "table_id", "project_id", "index_id", "connection_id", "nightly_id", "run_id"], 1)
    ids["run_id"] = api("GET", "/projects/1")["current_run"]
    kinds = {"matches": 2, "groups": 3, "values": 4}
    config = "[parameters]\n" + "".join(f'"path.{name}" = {value}\n' for name, value in ids.items())
    for path, run in kinds.items():
        config += f'[[operations]]\ninclude-path-regex = "/{path}"\nparameters = {{ "path.run_id" = {run} }}\n'
    (folder / "schemathesis.toml").write_text(config)
    command = [MATCHWELL.with_name("schemathesis"), "run", f"{api.url}/api/openapi.json", "--no-color"]
    command += ["--checks", "not_a_server_error", "--header", f"Authorization: Bearer {api.token}", "--seed", "1"]
    command += ["--max-examples", str(examples), "--phases", phases, "--request-timeout", "300"]
    for methods in ("--exclude-method", "--include-method"):
        result = subprocess.run([*command, methods, "DELETE"], cwd=folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout[-20_000:]
        print(result.stdout)


def test_schemathesis_finds_no_server_error(filled, tmp_path):
    server, api = filled
    fuzz(api, tmp_path, examples=5)
    assert "Traceback" not in server.log.read_text()
