"""Suggest rules: from a table to a knowledge base, and on to its duplicates."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from kb import drafts
from kb.document import check
from matching import jobs, runs
from matching.match.forms import OTHER
from matching.models import Project, SuggestedRules
from matching.suggest.watching import restart, show
from matching.views.posted import number
from tabular.errors import InputError
from tabular.models import Upload


def choose_table(request: HttpRequest) -> HttpResponse:
    if (table := request.GET.get("table", "")).isdecimal() and len(table) < 19:
        return redirect("matching:suggest-table", int(table))
    return redirect(reverse("tabular:upload", query={"next": request.path}))


def page(request: HttpRequest, pk: int) -> HttpResponse:
    table = get_object_or_404(Upload, pk=pk)
    other = get_object_or_404(Upload, pk=number(against)) if (against := request.GET.get("against")) else None
    reading = " ".join(f"{each.version} {each.notation}" for each in (table, other) if each)
    earlier, action = table.suggestions.filter(other_table=other), request.POST.get("do")
    job = earlier.filter(reading=reading).first()
    name = request.POST.get("name", "").strip() or drafts.unused_name(table.stem[:190].strip() or "Suggested")
    if action == "start":
        ignored = [column for column in table.columns if column in request.POST.getlist("ignored")]
        return restart(
            request, earlier, SuggestedRules(table=table, other_table=other, reading=reading, ignored=ignored)
        )
    if job and action == "cancel":
        jobs.cancel(job)
        return redirect(job)
    if job and job.is_done and action in ("match", "edit"):
        try:
            return _accept(request, job, name, then_match=action == "match")
        except InputError as error:
            messages.error(request, str(error))
    return show(
        request, job, "matching/suggest/suggestion.html", table=table, other=other, name=name, section="tabular"
    )


@transaction.atomic
def _accept(request: HttpRequest, job: SuggestedRules, name: str, *, then_match: bool) -> HttpResponse:
    document = check(job.summary["document"])
    kb = drafts.create(document, name=name)
    request.session[f"sample-{kb.pk}"] = job.table_id
    if not then_match:
        return redirect(kb)
    if job.other_table_id:
        chosen = {"table": job.table_id, "other_table": job.other_table_id, "knowledge_base": kb.pk}
        chosen |= {f"{OTHER}map-{domain}": column for domain, column in job.summary["against_mapping"].items()}
        return redirect(reverse("matching:create", args=["match"], query=chosen))
    settings = {"key": job.summary["key"], "clusters": document.clusters}
    project = Project(name=kb.name, kind_name="match", table=job.table, knowledge_base=kb, settings=settings)
    return redirect(runs.start(project, request.user.get_username()))
