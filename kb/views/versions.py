"""Publishing, and the published versions."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from kb import drafts
from kb.models import KnowledgeBase, Version
from kb.views.bases import PAGE_SIZE
from kb.yaml_file import to_yaml


@require_POST
def publish(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    messages.success(request, f"The draft is published as version {drafts.publish(kb).number}.")
    return redirect(kb)


def index(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    page = Paginator(kb.versions.all(), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "kb/versions.html", {"kb": kb, "page": page})


def detail(request: HttpRequest, kb_id: int, number: int) -> HttpResponse:
    version = get_object_or_404(Version, knowledge_base=kb_id, number=number)
    document = version.to_document()
    context = {"kb": version.knowledge_base, "version": version, "document": document, "yaml": to_yaml(document)}
    return render(request, "kb/version.html", context)
