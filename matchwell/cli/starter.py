"""`matchwell starter`."""

from typing import Annotated, Literal

import typer


def starter(name: Annotated[Literal["people", "companies", "products"], typer.Argument()]) -> None:
    """Print a knowledge base to start from, as YAML."""
    from kb.starters import starter_yaml

    print(starter_yaml(name), end="")
