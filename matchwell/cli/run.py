"""`matchwell run`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from matchwell import environment
from matchwell.cli.server import DataDir
from tabular.errors import InputError


def run(
    project: Annotated[str, typer.Argument(help="The project's name, or its number.")],
    table: Annotated[
        Path | None,
        typer.Option("--input", exists=True, dir_okay=False, help="A new version of the project's table."),
    ] = None,
    download: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Save the result that the file is named after: out/matched.csv."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Go on where a check would refuse.")] = False,
    timeout: Annotated[
        float | None, typer.Option(min=0.001, metavar="MINUTES", help="Stop the run after this long.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Run a saved project on the server, and wait for it.

    Exit codes: 0 done, 1 failed, 2 not started, 3 refused by a check, 4 stopped, 5 timed out, 6 no server.
    """
    from matchwell.scheduled import Exit, NotDoneError, Server, run_project

    try:
        with _access(data_dir) as (url, token):
            lines = run_project(
                Server(url, token), project, table=table, downloads=download or [], force=force, minutes=timeout
            )
    except (NotDoneError, InputError, OSError) as error:
        print(error, file=sys.stderr)
        usual = Exit.NOT_STARTED if isinstance(error, InputError) else Exit.FAILED
        raise typer.Exit(error.code if isinstance(error, NotDoneError) else usual) from None
    print(*lines, sep="\n")


@contextmanager
def _access(data_dir: Path | None) -> Iterator[tuple[str, str]]:
    """The server's address, and a token. Whoever has its data folder acts as the first administrator."""
    if token := environment.text("MATCHWELL_TOKEN"):
        if not (url := environment.site_url("MATCHWELL_URL")):
            raise InputError("With MATCHWELL_TOKEN, set MATCHWELL_URL to the server's address.")
        if not (token.isascii() and token.isprintable()):
            raise InputError("MATCHWELL_TOKEN is not an API token. Create one on your account page.")
        yield url, token
        return
    from matchwell.serve import join_server

    try:
        url = join_server(data_dir)
    except InputError as error:
        raise InputError(f"{error} For a server elsewhere, set MATCHWELL_URL and MATCHWELL_TOKEN.") from None
    from matchwell.team import accounts, tokens

    with tokens.borrowed(accounts.administrators()[0], "matchwell run") as token:
        yield url, token
