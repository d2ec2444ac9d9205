"""Suggest rules: from a table to a knowledge base, and on to its duplicates."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from kb import drafts
from kb.document import check
from matching import jobs, runs
from matching.models import Project, SuggestedRules
from matching.suggest.watching import restart, show
from tabular.errors import InputError
from tabular.models import Upload


def choose_table(request: HttpRequest) -> HttpResponse:
    if (table := request.GET.get("table", "")).isdecimal() and len(table) < 19:
        return redirect("matching:suggest-table", int(table))
    return redirect(reverse("tabular:upload", query={"next": request.path}))


def page(request: HttpRequest, pk: int) -> HttpResponse:
    table = get_object_or_404(Upload, pk=pk)
    reading = f"{table.version} {table.notation}"
    job, action = table.suggestions.filter(reading=reading).first(), request.POST.get("do")
    name = request.POST.get("name", "").strip() or drafts.unused_name(table.stem[:190].strip() or "Suggested")
    if "against" in request.GET:  # From the set-up of a project, whose second table must outlast these pages.
        request.session[f"against-{pk}"] = request.GET["against"]
    if action == "start":
        ignored = [column for column in table.columns if column in request.POST.getlist("ignored")]
        return restart(request, table.suggestions.all(), SuggestedRules(table=table, reading=reading, ignored=ignored))
    if job and action == "cancel":
        jobs.cancel(job)
        return redirect(job)
    if job and job.is_done and action in ("match", "edit"):
        try:
            return _accept(request, job, name, then_match=action == "match")
        except InputError as error:
            messages.error(request, str(error))
    return show(request, job, "matching/suggest/suggestion.html", table=table, name=name, section="tabular")


@transaction.atomic
def _accept(request: HttpRequest, job: SuggestedRules, name: str, *, then_match: bool) -> HttpResponse:
    document = check(job.summary["document"])
    kb = drafts.create(document, name=name)
    request.session[f"sample-{kb.pk}"] = job.table_id
    if not then_match:
        return redirect(kb)
    if other := request.session.pop(f"against-{job.table_id}", ""):
        chosen = {"table": job.table_id, "other_table": other, "knowledge_base": kb.pk}
        return redirect(reverse("matching:create", args=["match"], query=chosen))
    settings = {"key": job.summary["key"], "clusters": document.clusters}
    project = Project(name=kb.name, kind_name="match", table=job.table, knowledge_base=kb, settings=settings)
    return redirect(runs.start(project, request.user.get_username()))
