"""Publishing, the published versions, and going back to one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from kb import drafts
from kb.changes import changes
from kb.entries import LISTS
from kb.forms.bases import DraftForm
from kb.models import KnowledgeBase, Version
from kb.views.bases import PAGE_SIZE
from kb.views.saving import posted, saved
from kb.yaml_file import to_yaml

MOST_VALUES_SHOWN = 2000


@require_POST
def publish(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    version = drafts.publish(kb, request.user.get_username())
    messages.success(request, f"The draft is published as version {version.number}.")
    return redirect(kb)


def index(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    page = Paginator(kb.versions.defer("document"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "kb/versions.html", {"kb": kb, "page": page})


def detail(request: HttpRequest, kb_id: int, number: int) -> HttpResponse:
    """With what changed since the version `?since=`, by default the one before."""
    version = get_object_or_404(Version, knowledge_base=kb_id, number=number)
    kb, document = version.knowledge_base, version.to_document()
    others = list(kb.versions.exclude(number=number).values_list("number", flat=True))
    since = next((other for other in others if str(other) == request.GET.get("since", str(number - 1))), None)
    is_long = sum(len(getattr(domain, key)) for domain in document.domains for key in LISTS) > MOST_VALUES_SHOWN
    context = {
        "kb": kb,
        "version": version,
        "others": others,
        "since": since,
        "changes": changes(kb.versions.get(number=since).to_document(), document) if since else [],
        "yaml": None if is_long else to_yaml(document),
    }
    return render(request, "kb/version.html", context)


def restore(request: HttpRequest, kb_id: int, number: int) -> HttpResponse:
    version = get_object_or_404(Version, knowledge_base=kb_id, number=number)
    kb = version.knowledge_base
    document = version.to_document().model_copy(update={"name": kb.name})
    form = DraftForm(posted(request), initial={"stamp": kb.stamp})
    if saved(form, lambda: drafts.replace_draft(kb, document, form.cleaned_data["stamp"])):
        messages.success(request, f"The draft now holds version {number}. Publish it to put it to use.")
        return redirect(kb)
    context = {"kb": kb, "form": form, "version": version, "changes": changes(drafts.to_document(kb), document)}
    return render(request, "kb/restore.html", context | {"cancel_url": version.get_absolute_url()})
