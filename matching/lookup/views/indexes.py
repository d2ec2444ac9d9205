"""Stored indexes, and looking up one value in one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from matching.lookup import indexes
from matching.lookup.blocks import matches_in
from matching.models import StoredIndex
from tabular.errors import InputError


def listing(request: HttpRequest) -> HttpResponse:
    page = Paginator(StoredIndex.objects.select_related("reference"), 25).get_page(request.GET.get("page"))
    outdated = [each for each in page if indexes.newer_reference(each) or indexes.has_newer_knowledge(each)]
    return render(request, "matching/lookup/indexes.html", {"page": page, "outdated": outdated})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(StoredIndex, pk=pk)
    context: dict[str, object] = {"stored": stored}
    try:
        index = indexes.ready(stored)
        names = [each.reference_name for each in index.comparison.columns]
        typed = [*request.GET.getlist("value"), *[""] * len(names)][: len(names)]
        context["inputs"] = zip(names, typed, strict=True)
        if any(map(str.strip, typed)):
            context["columns"], context["candidates"] = matches_in(index, typed)
    except InputError as error:
        context["problem"] = str(error)
    if request.headers.get("HX-Target") == "matches":
        return render(request, "matching/lookup/partials/matches.html", context)
    context |= {
        "newer_reference": indexes.newer_reference(stored),
        "has_newer_knowledge": indexes.has_newer_knowledge(stored),
        "users": indexes.users(stored),
    }
    return render(request, "matching/lookup/index.html", context)


@require_POST
def rebuild(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(StoredIndex, pk=pk)
    try:
        indexes.rebuild(stored)
        messages.success(request, f"Rebuilt the index from “{stored.reference}”.")
    except InputError as error:
        messages.error(request, f"The index was not rebuilt. {error}")
    return redirect(stored)


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(StoredIndex, pk=pk)
    if request.method == "POST":
        indexes.delete(stored)
        messages.success(request, f"Deleted “{stored}”.")
        return redirect("matching:indexes")
    consequence = "Its reference and all results stay. A project that reuses it cannot run until it is stored again."
    context = {"object": stored, "cancel_url": stored.get_absolute_url(), "consequence": consequence}
    return render(request, "confirm_delete.html", context)
