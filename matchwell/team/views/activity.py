"""Who ran or published what, when, and how long each step took."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Model, QuerySet, Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from access.models import User
from kb.models import Version
from matching.models import Job, NightlyRun, Run
from matching.runs import ACTIVE

PAGE_SIZE = 50
VIEWS = {"": "Everything", "active": "Going on now", "failed": "Failed or refused", "published": "Published"}


def page(request: HttpRequest) -> HttpResponse:
    who, show = request.GET.get("who", "").replace("\0", ""), request.GET.get("show", "")
    # Each kind of event, with its fields for who and when.
    kinds: dict[str, tuple[QuerySet[Any], str, str]] = {
        "run": (Run.objects.select_related("project"), "started_by", "created"),
        "nightly": (NightlyRun.objects.select_related("project", "user"), "user__username", "created"),
        "version": (Version.objects.select_related("knowledge_base").defer("document"), "published_by", "published"),
    }
    first, *rest = [
        _in_view(found, show).filter(**({by: who} if who else {})).order_by().values_list(when, "pk", Value(kind))
        for kind, (found, by, when) in kinds.items()
    ]
    listed = Paginator(first.union(*rest, all=True).order_by("-created"), PAGE_SIZE).get_page(request.GET.get("page"))
    things = {kind: kinds[kind][0].in_bulk([pk for _, pk, its in listed if its == kind]) for kind in kinds}
    rows = [(kind, when, thing, _steps(thing)) for when, pk, kind in listed if (thing := things[kind].get(pk))]
    context = {"page": listed, "rows": rows, "views": VIEWS.items(), "show": show, "who": who}
    return render(request, "team/activity.html", context | {"users": User.objects.all(), "section": "activity"})


def _in_view(found: QuerySet[Any], show: str) -> QuerySet[Any]:
    if show not in VIEWS or not show:
        return found
    if issubclass(found.model, Job):
        return found.filter(state__in={"active": ACTIVE, "failed": [Job.State.FAILED], "published": []}[show])
    return found if show == "published" else found.filter(pk__in=[])


def _steps(thing: Model) -> list[tuple[str, float]]:
    if not isinstance(thing, Job) or not thing.started:
        return []
    return [("Waiting for a worker", (thing.started - thing.created).total_seconds()), *map(tuple, thing.steps)]
