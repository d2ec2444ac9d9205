"""Creating, editing and copying a draft's domains, composites and rules."""

from copy import copy as copy_of

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from kb import drafts
from kb.forms.composite import CompositeForm
from kb.forms.domain import DomainForm
from kb.forms.part import PartForm
from kb.models import Composite, Domain, KnowledgeBase
from kb.parts import Part
from kb.views.saving import posted, saved


def edit_domain(request: HttpRequest, kb_id: int, pk: int | None = None) -> HttpResponse:
    domain = find_part(Domain, kb_id, pk)
    return edit(request, domain, DomainForm(domain, posted(request)))


def edit_composite(request: HttpRequest, kb_id: int, pk: int | None = None) -> HttpResponse:
    composite = find_part(Composite, kb_id, pk)
    return edit(request, composite, CompositeForm(composite, posted(request)))


@require_POST
def copy(request: HttpRequest, model: type[Part], kb_id: int, pk: int) -> HttpResponse:
    part = find_part(model, kb_id, pk)
    messages.success(request, f"This is your copy of “{part}”.")
    return redirect(drafts.copy_part(part))


def find_part[AnyPart: Part](model: type[AnyPart], kb_id: int, pk: int | None) -> AnyPart:
    """A part of this knowledge base; a new one if there is no `pk`."""
    if pk is None:
        return model(knowledge_base=get_object_or_404(KnowledgeBase, pk=kb_id))
    return get_object_or_404(model, knowledge_base=kb_id, pk=pk)


def edit(request: HttpRequest, part: Part, form: PartForm) -> HttpResponse:
    kb, kind = part.knowledge_base, part._meta.model_name
    # Taken now, as a refused save leaves what was typed on the part.
    context = {"kb": kb, "form": form, "heading": part.name or f"New {kind}", "cancel_url": kb.get_absolute_url()}
    context |= {"part": copy_of(part), "kind": kind}
    if saved(form, lambda: save_form(form)):
        messages.success(request, f"Saved the {kind} “{part}”.")
        return redirect(kb)
    return render(request, f"kb/{kind}.html", context)


def save_form(form: PartForm) -> Part:
    try:
        return drafts.save_part(form.part, form.part_data(), form.cleaned_data["seen"])
    except drafts.ConflictError as conflict:
        form.catch_up(conflict.seen)
        raise
