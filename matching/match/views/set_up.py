"""Setting up a matching project."""

from urllib.parse import urlencode

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from matching import runs
from matching.match.forms import MatchForm
from matching.match.sample import start_sample
from matching.models import Project
from tabular.values import as_text

PREVIEW_ROWS = 5


def set_up(request: HttpRequest, project: Project) -> HttpResponse:
    """What has been chosen so far travels in the URL, so it outlasts a visit to the upload pages."""
    submitted = request.method == "POST" and "HX-Request" not in request.headers
    form = MatchForm(project, (request.POST or request.GET).dict(), bound=submitted)
    if form.is_valid():
        with transaction.atomic():
            return redirect(runs.start(form.apply(), request.user.get_username()))
    so_far = {
        name: form[name].value() or ""
        for name in form.fields
        if name != "table" and (form.chosen_table or name != "key")
    }
    back = f"{request.path}?{urlencode(so_far)}"
    context = {"form": form, "project": project, "upload_url": reverse("tabular:upload", query={"next": back})}
    if table := form.chosen_table:
        context["head"] = list(zip(*(as_text(column) for column in table.head(PREVIEW_ROWS)), strict=True))
    return render(request, "matching/match/set_up.html", context)


@require_POST
def sample(request: HttpRequest) -> HttpResponse:
    return redirect(start_sample(request.user.get_username()))
