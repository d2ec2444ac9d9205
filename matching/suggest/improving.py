"""Improve rules: a new rule from a project's decisions, and the pairs to decide next."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from kb import drafts
from kb.document import check
from kb.models import KnowledgeBase
from matching import jobs, runs
from matching.match.views.acting import act
from matching.models import Job, Run, Study
from matching.review.clusters import current
from matching.review.ledger import across, ledger_at
from matching.suggest.watching import restart, show, with_cells
from matching.views.posted import number
from matching.views.runs import finished_run
from tabular.errors import InputError


def page(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "match")
    studies, action = run.studies.filter(aim="improve"), request.POST.get("do")
    job = studies.first()
    if action == "start":
        return restart(request, studies, Study(run=run, aim="improve"))
    if job and action == "cancel":
        jobs.cancel(job)
        return redirect(job)
    outcome = act(request, run) if action else None
    is_part = bool(outcome and "HX-Request" in request.headers)
    context: dict[str, Any] = {"run": run, "tab": "improve", "outcome": outcome}
    context["frame"] = f"matching/match/{'partials/region' if is_part else 'reviewing'}.html"
    context["editable"] = run.is_current()
    if job and job.is_done:
        context |= _findings(run, job.summary)
    return show(request, None if is_part else job, "matching/suggest/improve.html", **context | {"study": job})


@require_POST
def use(request: HttpRequest, pk: int) -> HttpResponse:
    """The new rule takes the place of the draft's rules. All else in the draft stays."""
    run = finished_run(pk, "match")
    job = get_object_or_404(
        run.studies, aim="improve", state=Job.State.DONE, pk=number(request.POST.get("study") or "0")
    )
    kb, who = get_object_or_404(KnowledgeBase, versions=run.version_id), request.user.get_username()
    draft, proposed = drafts.to_document(kb).model_dump(), job.summary["document"]
    known = {composite["name"] for composite in draft["composites"]}
    added = [composite for composite in proposed["composites"] if composite["name"] not in known]
    try:
        with transaction.atomic():
            improved = check(draft | {"rules": proposed["rules"], "composites": draft["composites"] + added})
            drafts.replace_draft(kb, improved, request.POST.get("seen"))
            if "run" not in request.POST or run.project.knowledge_base != kb:
                messages.success(request, "The draft now has the new rule. Publish it to use it.")
                return redirect(kb)
            drafts.publish(kb, who)
            # A minimum that was chosen for the old rules is on another scale.
            run.project.settings["min_score"] = None
            return redirect(runs.start(run.project, who))
    except InputError as error:
        messages.error(request, str(error))
        return redirect(job)


def _findings(run: Run, found: dict[str, Any]) -> dict[str, Any]:
    revision = current(run).revision
    asked = with_cells(run, ({"left": a, "right": b} for a, b in found["questions"]))
    lines = ledger_at(run, revision).about([question["left"] for question in asked])
    unanswered = [each for each in asked if not len(lines.filter(across([each["left"]], [each["right"]])))]
    kb = KnowledgeBase.objects.filter(versions=run.version_id).first()
    return {
        "questions": unanswered,
        "is_outdated": revision != found["revision"],
        "wrong": with_cells(run, found["wrong"]),
        "mended": with_cells(run, found["mended"]),
        "kb": kb,
        "has_draft": kb and drafts.has_unpublished_changes(kb),
    }
