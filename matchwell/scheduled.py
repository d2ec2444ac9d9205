"""What `matchwell run` does: start a project's nightly run through the REST API, and wait for it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from typing import Any, get_args

import httpx

from tabular.options import Format
from tabular.write import check_file

POLL_SECONDS = 0.3
# A restart of the web server does not stop a run, so it should not fail the job that waits for one.
OUTAGE_SECONDS = 120


class Exit(IntEnum):
    FAILED = 1
    NOT_STARTED = 2
    REFUSED = 3
    CANCELLED = 4
    TIMED_OUT = 5
    UNREACHABLE = 6


class NotDoneError(Exception):
    def __init__(self, code: Exit, message: str) -> None:
        super().__init__(message)
        self.code = code


class Server:
    def __init__(self, url: str, token: str) -> None:
        self.url = url
        headers, patience = {"Authorization": f"Bearer {token}"}, httpx.Timeout(3600, connect=10)
        is_local = httpx.URL(url).host in ("127.0.0.1", "localhost", "::1")  # No proxy could reach it.
        self._client = httpx.Client(base_url=f"{url}/api", headers=headers, timeout=patience, trust_env=not is_local)

    def ask(self, method: str, path: str, **options: Any) -> Any:
        with self._answer(method, path, **options) as response:
            return response.json() if response.read() else None

    def save(self, path: str, target: Path) -> None:
        partial = target.with_name(f"{target.name}.partial")
        try:
            with (
                self._answer("GET", path, params={"format": target.suffix[1:].lower()}) as response,
                partial.open("wb") as file,
            ):
                file.writelines(response.iter_bytes())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    @contextmanager
    def _answer(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._client.stream(method, path, **options) as response:
                is_json = response.headers.get("Content-Type", "").startswith("application/json")
                if response.is_client_error and is_json:
                    response.read()
                    raise NotDoneError(Exit.NOT_STARTED, response.json()["detail"])
                if not response.is_success or not (is_json or "Content-Disposition" in response.headers):
                    raise NotDoneError(
                        Exit.UNREACHABLE, f"{self.url} did not answer as Matchwell does (HTTP {response.status_code})."
                    )
                yield response
        except httpx.RequestError as error:
            raise NotDoneError(Exit.UNREACHABLE, f"Cannot reach {self.url}: {error}.") from None


def run_project(
    server: Server, name: str, *, table: Path | None, downloads: list[Path], force: bool, minutes: float | None
) -> list[str]:
    """Returns the lines of its summary."""
    deadline = time.monotonic() + 60 * minutes if minutes else float("inf")
    project = _project(server, name)
    _check_downloads(server, project, downloads, table)
    with _uploaded(server, table, like=project["table"]) as given:
        nightly = server.ask("POST", f"/projects/{project['id']}/nightly-runs", json={"table": given, "force": force})
        return _see_through(server, project, nightly, downloads, deadline)


@contextmanager
def _uploaded(server: Server, table: Path | None, like: int) -> Iterator[int | None]:
    """A file that no run came to use is not left on the server, which refuses to delete any other."""
    if table is None:
        yield None
        return
    with table.open("rb") as file:
        given = server.ask("POST", "/tables", files={"file": file}, data={"like": like})["id"]
    try:
        yield given
    except NotDoneError as error:
        if error.code != Exit.UNREACHABLE:
            with suppress(NotDoneError):
                server.ask("DELETE", f"/tables/{given}")
        raise


def _see_through(server: Server, project: Any, nightly: Any, downloads: list[Path], deadline: float) -> list[str]:
    try:
        nightly = _wait(server, nightly, deadline)
        if nightly["state"] == "cancelled":
            raise NotDoneError(Exit.CANCELLED, "The run was stopped, and nothing was written.")
        if nightly["state"] == "failed":
            raise NotDoneError(Exit.REFUSED if nightly["was_refused"] else Exit.FAILED, nightly["failure"])
        for target in downloads:
            server.save(f"/runs/{nightly['run']}/downloads/{_result(target)}", target)
        run, summary = server.ask("GET", f"/runs/{nightly['run']}"), nightly["summary"]
    except NotDoneError as error:
        error.code = Exit.FAILED if error.code == Exit.NOT_STARTED else error.code
        raise
    return [
        f"{project['name']}, run {run['number']}: {run['outcome']}. Match rate {summary['match_rate']:g}%.",
        *(f"Wrote {count:,} rows to {written}." for written, count in summary["written"].items()),
        *(f"Saved {target}." for target in downloads),
    ]


def _project(server: Server, name: str) -> Any:
    found = server.ask("GET", "/projects", params={"name": name})["items"]
    if len(found) > 1:
        ids = ", ".join(str(project["id"]) for project in found)
        raise NotDoneError(Exit.NOT_STARTED, f"Several projects are named '{name}'. Give one of their numbers: {ids}.")
    if not (found or name.isdecimal()):
        raise NotDoneError(Exit.NOT_STARTED, f"There is no project named '{name}', or you are not a member of it.")
    return found[0] if found else server.ask("GET", f"/projects/{int(name)}")


def _check_downloads(server: Server, project: Any, downloads: list[Path], table: Path | None) -> None:
    run = project["current_run"]
    offered = [each["name"] for each in server.ask("GET", f"/runs/{run}/downloads")] if run and downloads else None
    for target in downloads:
        check_file(target, [table] if table else [])
        if target.suffix[1:].lower() not in get_args(Format):
            raise NotDoneError(Exit.NOT_STARTED, f"'{target}' must end in .csv, .xlsx or .parquet.")
        if offered and _result(target) not in offered:
            raise NotDoneError(Exit.NOT_STARTED, f"Name '{target}' after one of the results: {', '.join(offered)}.")


def _result(target: Path) -> str:
    return target.name.partition(".")[0]


def _wait(server: Server, nightly: Any, deadline: float) -> Any:
    path, answered = f"/nightly-runs/{nightly['id']}", time.monotonic()
    while nightly["state"] in ("queued", "running"):
        time.sleep(POLL_SECONDS)
        is_late = time.monotonic() > deadline
        try:
            nightly = server.ask("POST", f"{path}/cancel") if is_late else server.ask("GET", path)
            answered = time.monotonic()
        except NotDoneError as error:
            if error.code != Exit.UNREACHABLE or is_late or time.monotonic() > answered + OUTAGE_SECONDS:
                raise
        if is_late and nightly["state"] == "cancelled":
            raise NotDoneError(Exit.TIMED_OUT, "The run took too long, and was stopped. Nothing was written.")
    return nightly
