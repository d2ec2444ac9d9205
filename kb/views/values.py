"""A domain's values: searching, editing, importing and exporting them."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from kb import values
from kb.entries import Entry, search
from kb.forms.columns import TableForm
from kb.forms.values import STATUS_LABELS, AddValuesForm, EntryForm, SheetForm
from kb.models import Domain
from kb.value_sheets import from_sheet, to_sheet
from kb.views.bases import PAGE_SIZE
from kb.views.files import download_table
from kb.views.parts import find_part
from kb.views.saving import posted, saved
from tabular.errors import InputError


def index(request: HttpRequest, kb_id: int, pk: int) -> HttpResponse:
    domain = find_part(Domain, kb_id, pk).source
    if request.method == "POST":
        _act_on_ticked(request, domain)
        return redirect(request.get_full_path())
    entries = values.listed(domain)
    found = search(entries, request.GET.get("q", ""), request.GET.get("status", ""))
    page = Paginator(range(len(found)), PAGE_SIZE).get_page(request.GET.get("page"))
    counts = dict(entries["status"].value_counts().iter_rows())
    statuses = [(status, label, counts.get(status, 0)) for status, label in STATUS_LABELS.items()]
    context = {"page": page, "entries": found[list(page)].to_dicts(), "statuses": statuses, "total": len(entries)}
    return render(request, "kb/values.html", _context(domain) | context)


def add(request: HttpRequest, kb_id: int, pk: int) -> HttpResponse:
    domain, form = find_part(Domain, kb_id, pk).source, AddValuesForm(posted(request))
    return _adding(request, domain, form, lambda: values.add(domain, form.entries()), "kb/values_add.html", {})


def import_table(request: HttpRequest, kb_id: int, pk: int) -> HttpResponse:
    domain, table_form = find_part(Domain, kb_id, pk).source, TableForm(request.GET)
    if not (upload := table_form.chosen()):
        about = "A list with the leading value in one column, and any synonyms beside it."
        page = {"form": table_form, "heading": f"Import values into {domain}", "about": about}
        return render(request, "kb/choose_table.html", _context(domain) | page)
    form = SheetForm(upload.columns, posted(request))
    context = {"upload": upload, "rows": upload.head(5).rows()}

    def add_rows() -> int:
        return values.add(domain, from_sheet(upload.table(), **form.cleaned_data))

    return _adding(request, domain, form, add_rows, "kb/values_import.html", context)


def edit(request: HttpRequest, kb_id: int, pk: int) -> HttpResponse:
    """The URL holds the entry as the user saw it."""
    domain, asked = find_part(Domain, kb_id, pk).source, request.GET
    if asked.get("status") not in STATUS_LABELS:
        raise Http404
    old = Entry(asked.get("value", ""), asked["status"], asked.get("leader") or None)  # type: ignore[arg-type]
    form = EntryForm(posted(request), initial=old._asdict())
    if saved(form, lambda: values.replace(domain, old, form.entry())):
        messages.success(request, f"Saved “{form.entry().value}”.")
        return redirect(_list_url(domain, q=form.entry().leader or form.entry().value))
    return render(request, "kb/form.html", _context(domain) | {"form": form, "heading": old.value})


def export(request: HttpRequest, kb_id: int, pk: int, format: str) -> HttpResponse:
    domain = find_part(Domain, kb_id, pk).source
    return download_table(to_sheet(values.listed(domain)), f"{domain} values", format)


def _adding(
    request: HttpRequest, domain: Domain, form: Any, add: Callable[[], int], template: str, context: dict[str, Any]
) -> HttpResponse:
    def add_and_tell() -> None:
        count = add()
        messages.success(request, f"Added {count:,} value{pluralize(count)} to “{domain}”.")

    if saved(form, add_and_tell):
        return redirect(_list_url(domain))
    return render(request, template, _context(domain) | context | {"form": form})


def _act_on_ticked(request: HttpRequest, domain: Domain) -> None:
    ticked = request.POST.getlist("ticked")
    try:
        if not ticked:
            raise InputError("Tick at least one value first.")
        if request.POST.get("action") == "remove":
            count = values.remove(domain, ticked)
            messages.success(request, f"Removed {count:,} value{pluralize(count)}, counting synonyms and errors.")
        else:
            values.mark(domain, ticked, "invalid" if request.POST.get("action") == "invalid" else "correct")
            messages.success(request, f"Marked {len(ticked):,} value{pluralize(len(ticked))}.")
    except InputError as error:
        messages.error(request, str(error))


def _list_url(domain: Domain, **query: str) -> str:
    return reverse("kb:values", args=[domain.knowledge_base_id, domain.pk], query=query)


def _context(domain: Domain) -> dict[str, Any]:
    return {"kb": domain.knowledge_base, "part": domain, "kind": "domain", "cancel_url": _list_url(domain)}
