"""Deleting a knowledge base, or one of its parts."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from kb import drafts
from kb.models import KnowledgeBase
from kb.parts import Part
from kb.views.parts import find_part
from tabular.errors import InputError


def delete(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    return _confirm(request, kb, kb, "Its draft and all its published versions are deleted.", reverse("kb:list"))


def delete_part(request: HttpRequest, model: type[Part], kb_id: int, pk: int) -> HttpResponse:
    part = find_part(model, kb_id, pk)
    kb = part.knowledge_base
    consequence = f"The {model._meta.verbose_name} leaves the draft of “{kb}”. Published versions keep it."
    return _confirm(request, kb, part, consequence, kb.get_absolute_url())


def _confirm(
    request: HttpRequest, kb: KnowledgeBase, thing: KnowledgeBase | Part, consequence: str, next_url: str
) -> HttpResponse:
    context = {"object": thing, "consequence": consequence, "cancel_url": kb.get_absolute_url()}
    if request.method != "POST":
        return render(request, "confirm_delete.html", context | {"refusal": drafts.why_not_delete(thing)})
    try:
        drafts.delete(thing)
    except InputError as error:
        return render(request, "confirm_delete.html", context | {"refusal": str(error)})
    messages.success(request, f"Deleted “{thing}”.")
    return redirect(next_url)
