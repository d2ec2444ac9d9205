"""Importing and exporting files."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header

from kb import drafts
from kb.document import Document
from kb.forms.bases import ImportForm, ReplaceForm
from kb.models import KnowledgeBase, Version
from kb.views.saving import posted, saved
from kb.yaml_file import to_yaml
from tabular.write import write_table


def import_new(request: HttpRequest) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None)
    if saved(form, lambda: drafts.create(form.cleaned_data["document"], name=form.cleaned_data["name"])):
        kb = KnowledgeBase.objects.get(name=form.cleaned_data["name"] or form.cleaned_data["document"].name)
        messages.success(request, f"Imported “{kb}” as a draft.")
        return redirect(kb)
    return render(request, "kb/import.html", {"form": form, "cancel_url": reverse("kb:list")})


def replace_draft(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    form = ReplaceForm(posted(request), request.FILES or None, initial={"stamp": kb.stamp})
    if saved(form, lambda: drafts.replace_draft(kb, form.cleaned_data["document"], form.cleaned_data["stamp"])):
        messages.success(request, "The draft now holds what the file does.")
        return redirect(kb)
    return render(request, "kb/replace.html", {"kb": kb, "form": form, "cancel_url": kb.get_absolute_url()})


def export_draft(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    return _download(drafts.to_document(kb), kb.name)


def export_version(request: HttpRequest, kb_id: int, number: int) -> HttpResponse:
    document = get_object_or_404(Version, knowledge_base=kb_id, number=number).to_document()
    return _download(document, f"{document.name} v{number}")


def download_table(table: pl.DataFrame, name: str, format: str) -> HttpResponse:
    with TemporaryDirectory() as folder:
        write_table(table, path := Path(folder, f"table.{format}"))
        return _attachment(path.read_bytes(), name, format)


def _download(document: Document, name: str) -> HttpResponse:
    return _attachment(to_yaml(document).encode(), name, "yaml")


def _attachment(content: bytes, name: str, suffix: str) -> HttpResponse:
    disposition = content_disposition_header(True, re.sub(r"[^\w ()-]", "_", name) + f".{suffix}")
    return HttpResponse(content, content_type="application/octet-stream", headers={"Content-Disposition": disposition})
