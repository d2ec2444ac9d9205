"""Setting up a lookup."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from matching.fuzzy import set_up as shared
from matching.lookup.forms import LookupForm
from matching.models import Project, StoredIndex
from matching.views.posted import number


def set_up(request: HttpRequest, project: Project) -> HttpResponse:
    """A new project can start from a stored index, with the reference and the settings that fit it."""
    if "index" in request.GET and not project.pk:
        stored = get_object_or_404(StoredIndex, pk=number(request.GET["index"]))
        project.other_table = stored.reference
        project.knowledge_base = stored.version.knowledge_base if stored.version else None
        project.settings = stored.settings | {"index_mode": "reuse", "key": ""}
    return shared.set_up(LookupForm, request, project)
