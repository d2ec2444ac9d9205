"""The server's commands. Django and Celery are imported inside each, so that the file commands start without them."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import typer

Host = Annotated[str, typer.Option(help="The address to listen on. The default is this machine only.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on; 0 takes any free one.")]
DataDir = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder for the database, uploads and results.", file_okay=False)
]


def serve(host: Host = "127.0.0.1", port: Port = 8000, data_dir: DataDir = None) -> None:
    """Start Matchwell for the browser, and print a link to sign in."""
    from matchwell.serve import serve

    serve(host, port, data_dir)


def sign_in(
    user: Annotated[str, typer.Option(help="Who the link signs in. A new name makes a new user.")] = "steward",
    role: Annotated[
        Literal["operator", "editor", "administrator"] | None,
        typer.Option(help="Give the user this role. Without it, a new user is an operator."),
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Print a fresh one-time link to sign in."""
    from matchwell.serve import join_server

    url = join_server(data_dir)
    from access.roles import Role
    from matchwell.sign_in import new_link

    print(new_link(url, user, Role(role) if role else None))


def sign_out(user: Annotated[str, typer.Option(help="Who to sign out.")] = "steward", data_dir: DataDir = None) -> None:
    """Sign a user out of every browser, and cancel their password, API tokens and unused links."""
    from matchwell.serve import join_server

    join_server(data_dir)
    from matchwell.sign_in import revoke

    revoke(user)
    print(f"{user} is signed out, and needs a new link to return.")


def web(host: Host = "127.0.0.1", port: Port = 8000, data_dir: DataDir = None) -> None:
    """Serve only the pages, for a team with PostgreSQL and Redis."""
    from matchwell.serve import serve_web

    serve_web(host, port, data_dir)


def worker(data_dir: DataDir = None) -> None:
    """Run only the jobs, for a team with PostgreSQL and Redis."""
    from matchwell.serve import serve_worker

    serve_worker(data_dir)


def backup(file: Annotated[Path, typer.Argument(help="The ZIP file to write.")], data_dir: DataDir = None) -> None:
    """Save the database, tables and results in one file. The server may be running."""
    from matchwell.serve import join_server

    join_server(data_dir)
    from matchwell.team.backups import back_up

    back_up(file)
    print(f"Saved {file}. It holds no secret key: keep a copy of that elsewhere, for the saved connections.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file that `backup` wrote.")],
    data_dir: DataDir = None,
) -> None:
    """Restore a backup into a new data folder and an empty database."""
    from matchwell.serve import prepare_database

    prepare_database(data_dir)
    from matchwell.team import backups

    backups.restore(file)
    print(f"Restored {file}. Start the server on the same data folder.")


COMMANDS: list[Callable[..., None]] = [serve, sign_in, sign_out, web, worker, backup, restore]
