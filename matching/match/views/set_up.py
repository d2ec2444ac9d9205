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
    chosen, who = (request.POST or request.GET).dict(), request.user.get_username()
    if "left" in chosen:  # Back from uploading the second table, which the upload pages call `table`.
        chosen |= {"table": chosen["left"], "other_table": chosen.get("table", "")}
    form = MatchForm(project, chosen, bound=submitted)
    if form.is_valid():
        with transaction.atomic():
            return redirect(runs.start(form.apply(who), who))
    so_far = form.so_far()
    left = so_far.pop("table")
    uploads = [
        reverse("tabular:upload", query={"next": f"{request.path}?{urlencode(query)}"})
        for query in (so_far, so_far | {"left": left})
    ]
    context: dict[str, object] = {"form": form, "project": project, "upload_urls": uploads}
    if table := form.chosen_table:
        context["head"] = list(zip(*(as_text(column) for column in table.head(PREVIEW_ROWS)), strict=True))
    return render(request, "matching/match/set_up.html", context)


@require_POST
def sample(request: HttpRequest) -> HttpResponse:
    return redirect(start_sample(request.user.get_username()))
