"""The kinds of project. Each brings its own set-up page, work, results page and downloads; the rest is shared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import import_string

if TYPE_CHECKING:
    import polars as pl

    from matching.engine.work import Work
    from matching.models import Project, Run

# In the order in which a new project offers them. By path, because each kind imports the models.
KINDS = {
    "match": "matching.match.kind.KIND",
    "lookup": "matching.lookup.kind.KIND",
    "group": "matching.grouping.kind.KIND",
    "cleanse": "matching.cleanse.kind.KIND",
}

Summary = dict[str, Any]


@dataclass(frozen=True)
class Download:
    label: str
    description: str
    table: Callable[[], pl.DataFrame]  # Called for each download, so that it reflects the review.


@dataclass(frozen=True)
class Kind:
    label: str
    description: str
    # The page that sets up a new (unsaved) or existing project. It ends with `matching.runs.start`.
    set_up: Callable[[HttpRequest, Project], HttpResponse]
    # The work, on a worker. It writes into `run.folder` and returns `run.summary`; an InputError is shown as it stands.
    perform: Callable[[Run, Work], Summary]
    results: Callable[[HttpRequest, Run], HttpResponse]
    downloads: Callable[[Run], Mapping[str, Download]]
    # A finished run's outcome in a few words, for lists.
    outcome: Callable[[Run], str]
    # Called in the transaction that shows the results.
    finish: Callable[[Run], None] = lambda run: None
    # Further work once the results are showing. It returns `run.audit.summary`.
    audit: Callable[[Run, Work], Summary] | None = None


def kind_named(name: str) -> Kind:
    kind: Kind = import_string(KINDS[name])
    return kind
