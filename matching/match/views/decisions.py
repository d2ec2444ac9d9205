"""The project's log of decisions, and importing into it."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from matching.match.views.acting import act, respond
from matching.review.desk import deciding
from matching.review.exchange import take_in
from matching.views.runs import finished_run
from tabular.errors import InputError
from tabular.uploads import read_sent


class ImportForm(forms.Form):
    file = forms.FileField(
        help_text="A table with the columns left, right and decision: two keys, and “same” or “different”. "
        "A download of another project's decisions will do."
    )


def log(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "match")
    outcome = act(request, run)
    decisions = run.project.decisions.filter(undoes=None).select_related("undone").defer("lines", "withdraws")
    page = Paginator(decisions, 50).get_page(request.GET.get("page"))
    return respond(request, "log.html", run, outcome, page=page, tab="decisions")


def import_decisions(request: HttpRequest, pk: int) -> HttpResponse:
    run, back = finished_run(pk, "match"), reverse("matching:decisions", args=[pk])
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            table = read_sent(file)
            with deciding(run, request.user.get_username()) as desk:
                decision = take_in(desk, table, file.name)
            messages.success(request, f"{decision}.")
            return redirect(back)
        except InputError as error:
            form.add_error("file", str(error))
    return render(request, "matching/match/import.html", {"run": run, "form": form, "cancel_url": back})
