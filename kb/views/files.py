"""Importing and exporting YAML."""

import re

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header

from kb import drafts
from kb.document import Document
from kb.forms.bases import FileForm, ImportForm
from kb.models import KnowledgeBase, Version
from kb.views.saving import posted, saved
from kb.yaml_file import to_yaml


def import_new(request: HttpRequest) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None)
    if kb := saved(form, lambda: drafts.create(form.cleaned_data["document"], name=form.cleaned_data["name"])):
        messages.success(request, f"Imported “{kb}” as a draft.")
        return redirect(kb)
    return render(request, "kb/import.html", {"form": form, "cancel_url": reverse("kb:list")})


def replace_draft(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    form = FileForm(posted(request), request.FILES or None)
    if saved(form, lambda: drafts.replace_draft(kb, form.cleaned_data["document"])):
        messages.success(request, "The draft now holds what the file does.")
        return redirect(kb)
    return render(request, "kb/replace.html", {"kb": kb, "form": form, "cancel_url": kb.get_absolute_url()})


def export_draft(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    return _download(drafts.to_document(kb), kb.name)


def export_version(request: HttpRequest, kb_id: int, number: int) -> HttpResponse:
    document = get_object_or_404(Version, knowledge_base=kb_id, number=number).to_document()
    return _download(document, f"{document.name} v{number}")


def _download(document: Document, name: str) -> HttpResponse:
    disposition = content_disposition_header(True, re.sub(r"[^\w ()-]", "_", name) + ".yaml")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(to_yaml(document), content_type="application/yaml; charset=utf-8", headers=headers)
