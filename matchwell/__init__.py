"""Knowledge-base matching, fuzzy lookup and fuzzy grouping. docs/commands.md describes what is offered here."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matchwell.api.cleanse import cleanse as cleanse
    from matchwell.api.evaluate import evaluate as evaluate
    from matchwell.api.group import group as group
    from matchwell.api.improve import improve as improve
    from matchwell.api.lookup import lookup as lookup
    from matchwell.api.lookup import lookup_index as lookup_index
    from matchwell.api.match import match as match
    from matchwell.api.suggest import suggest as suggest
    from tabular.errors import InputError as InputError
    from tabular.options import Notation as Notation
    from tabular.options import ReadOptions as ReadOptions
    from tabular.options import WriteOptions as WriteOptions

# Each name is imported on first use, so that the server and `--help` start without the engine.
_HOMES = {
    "match": "matchwell.api.match",
    "lookup": "matchwell.api.lookup",
    "lookup_index": "matchwell.api.lookup",
    "group": "matchwell.api.group",
    "cleanse": "matchwell.api.cleanse",
    "suggest": "matchwell.api.suggest",
    "improve": "matchwell.api.improve",
    "evaluate": "matchwell.api.evaluate",
    "InputError": "tabular.errors",
    "Notation": "tabular.options",
    "ReadOptions": "tabular.options",
    "WriteOptions": "tabular.options",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'matchwell' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
