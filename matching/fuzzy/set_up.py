"""The set-up page."""

from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode

from matching import runs
from matching.fuzzy.forms import TABLES, ComparisonForm, Values, saved_values
from matching.models import Project


def set_up(form_class: type[ComparisonForm], request: HttpRequest, project: Project) -> HttpResponse:
    """What has been chosen so far travels in the URL, so it outlasts a visit to the upload pages."""
    submitted = request.method == "POST" and "HX-Request" not in request.headers
    values = _values(request.POST or request.GET, project)
    form = form_class(project, values, bound=submitted, changed=request.headers.get("HX-Trigger-Name", ""))
    if form.is_valid():
        with transaction.atomic():
            return redirect(runs.start(form.apply(), request.user.get_username()))
    kept: Values = {name: value for name, value in request.GET.items() if name == "index"}
    so_far = f"{request.path}?{urlencode(kept | form.so_far(), doseq=True)}"
    tables = [
        (field, reverse("tabular:upload", query={"next": f"{so_far}&for={field.name}"}))
        for field in form
        if field.name in TABLES
    ]
    context = {"form": form, "project": project, "tables": tables, "unusual": form.unusual()}
    return render(request, f"matching/{project.kind_name}/set_up.html", context)


def _values(sent: QueryDict, project: Project) -> Values:
    values: Values = sent.dict()
    if "keep" in sent:
        values["keep"] = [name for name in sent.getlist("keep") if name]
    if "threshold" not in sent and project.settings:  # Until the tables are chosen, the page has no other fields.
        values = saved_values(project) | values
    if "table" in sent:  # From the upload pages.
        values["reference" if sent.get("for") == "reference" else "source"] = sent["table"]
    return values
