"""A list of entries that a domain could learn, which the user accepts or rejects in bulk."""

import json
from typing import Any

import polars as pl
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from kb import drafts, values
from kb.lessons import unlisted
from kb.models import Domain
from matching.review.differences import highlighted
from matching.views.paging import paged
from tabular.errors import InputError

PAGE_SIZE = 100
VIEWS = {"error": "Misspellings", "synonym": "Synonyms", "correct": "Correct values", "invalid": "Invalid values"}


def proposals_page(
    request: HttpRequest, template: str, domain: Domain | None, proposed: pl.DataFrame | None, context: dict[str, Any]
) -> HttpResponse:
    """`proposed` has an entry's columns, and `rows`. Those that the draft already lists are not offered."""
    if domain is None or proposed is None:
        return render(request, template, context)
    offered = unlisted(proposed, drafts.to_document(domain.knowledge_base).named(domain.name))
    counts = dict(offered["status"].value_counts().iter_rows())
    view = request.GET["view"] if request.GET.get("view") in VIEWS else next(filter(counts.get, VIEWS), "error")
    found = offered.filter(status=view)
    if request.method == "POST":
        _act(request, domain, found)
        return redirect(request.get_full_path())
    page, listed = paged(request, found, PAGE_SIZE)
    shown = [
        each | {"id": json.dumps(each["value"]), "marked": highlighted(each["value"], each["leader"])}
        for each in listed.to_dicts()
    ]
    views = [
        (status, label, counts.get(status, 0)) for status, label in VIEWS.items() if status in counts or status == view
    ]
    listing = {"domain": domain, "view": view, "views": views, "page": page, "proposals": shown}
    return render(
        request, template, context | listing | {"known": len(proposed) - len(offered), "offered": len(offered)}
    )


def _act(request: HttpRequest, domain: Domain, found: pl.DataFrame) -> None:
    action = "reject" if "reject" in request.POST else "accept"
    if request.POST.get(action) != "all":
        # Values travel as JSON, which a browser leaves as it is, line breaks and all.
        ticked = set(request.POST.getlist("ticked"))
        found = found.filter(pl.Series([json.dumps(value) in ticked for value in found["value"]], dtype=pl.Boolean))
    try:
        if found.is_empty():
            raise InputError("Tick at least one value first.")
        counted = f"{len(found):,} value{pluralize(len(found))}"
        if action == "accept":
            values.learn(domain, found)
            messages.success(
                request, f"Added {counted} to the draft of “{domain}”. Publish the draft to put it to use."
            )
        else:
            values.dismiss(domain, found)
            messages.success(request, f"Rejected {counted}.")
    except InputError as error:
        messages.error(request, str(error))
