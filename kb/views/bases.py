"""Pages about a whole knowledge base."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from kb import drafts
from kb.changes import changes
from kb.forms.bases import CreateForm, NameForm
from kb.models import KnowledgeBase
from kb.views.saving import posted, saved

PAGE_SIZE = 50


def index(request: HttpRequest) -> HttpResponse:
    listed = KnowledgeBase.objects.annotate(
        domain_count=Count("domains", distinct=True),
        rule_count=Count("rules", distinct=True),
        latest_number=Max("versions__number"),
    )
    page = Paginator(listed.order_by(Lower("name")), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "kb/list.html", {"page": page})


def detail(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    latest, draft = kb.latest_version, drafts.to_document(kb)
    published = latest.to_document() if latest else None
    context = {
        "kb": kb,
        "latest": latest,
        "unpublished": draft != published,
        "changes": changes(published, draft) if published and draft != published else [],
        "domains": kb.domains.all(),
        "composites": kb.composites.prefetch_related("members__domain"),
        "rules": kb.rules.prefetch_related("elements__domain", "elements__composite"),
    }
    return render(request, "kb/detail.html", context)


def create(request: HttpRequest) -> HttpResponse:
    """With `?table=<id>`, goes on to make domains from that table's columns."""
    form = CreateForm(posted(request))
    if not saved(form, lambda: drafts.create(form.document(), name=form.cleaned_data["name"])):
        return render(request, "kb/create.html", {"form": form, "cancel_url": reverse("kb:list")})
    kb = KnowledgeBase.objects.get(name=form.cleaned_data["name"])
    if (table := request.GET.get("table")) and not form.cleaned_data["starter"]:
        return redirect(reverse("kb:columns", args=[kb.pk], query={"table": table}))
    return redirect(kb)


def rename(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    form = NameForm(posted(request), initial={"name": kb.name})
    if saved(form, lambda: drafts.rename(kb, form.cleaned_data["name"])):
        return redirect(kb)
    kb.refresh_from_db()
    return render(request, "kb/rename.html", {"kb": kb, "form": form, "cancel_url": kb.get_absolute_url()})


@require_POST
def copy(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    messages.success(request, f"This is your copy of “{kb}”.")
    return redirect(drafts.copy(kb))
