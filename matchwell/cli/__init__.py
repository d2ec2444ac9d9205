"""The `matchwell` command."""

import os
import sys
from collections.abc import Callable

import typer

from matchwell.cli import server
from matchwell.cli.cleanse import cleanse
from matchwell.cli.group import group
from matchwell.cli.learning import evaluate, improve
from matchwell.cli.lookup import index, lookup
from matchwell.cli.match import match
from matchwell.cli.run import run
from matchwell.cli.starter import starter
from matchwell.cli.suggest import suggest
from tabular.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
_JOBS: list[Callable[..., None]] = [match, lookup, index, group, cleanse, suggest, improve, evaluate, starter, run]
for command in _JOBS + server.COMMANDS:
    app.command()(command)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads would spin on our cores.
    try:
        app()
    except InputError as error:
        sys.exit(str(error))
