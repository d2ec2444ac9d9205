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


COMMANDS: list[Callable[..., None]] = [serve, sign_in, sign_out, web, worker]
