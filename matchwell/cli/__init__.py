"""The `matchwell` command."""

import sys

import typer

from matchwell.cli import server
from matchwell.cli.cleanse import cleanse
from matchwell.cli.group import group
from matchwell.cli.lookup import index, lookup
from matchwell.cli.match import match
from matchwell.cli.starter import starter
from matchwell.cli.suggest import suggest
from tabular.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (match, lookup, index, group, cleanse, suggest, starter, *server.COMMANDS):
    app.command()(command)


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(str(error))
