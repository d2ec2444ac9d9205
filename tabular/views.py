"""The pages that list, upload, preview and delete tables."""

from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from tabular import uploads
from tabular.errors import InputError
from tabular.forms import ReadingForm, UploadForm
from tabular.models import Upload
from tabular.preview import SHOWN_COLUMNS, glance, open_questions, shown_rows

PAGE_ROWS = 50
PREVIEW_ROWS = 25


def list_tables(request: HttpRequest) -> HttpResponse:
    page = Paginator(Upload.with_unreadable.all(), PAGE_ROWS).get_page(request.GET.get("page"))
    return render(request, "tabular/list.html", {"page": page})


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            table = uploads.store(form.cleaned_data["file"], keep_unreadable=True)
        except InputError as error:
            form.add_error("file", str(error))
        else:
            return redirect(_with_query(table.get_absolute_url(), next=_next(request)))
    cancel_url = _next(request) or reverse("tabular:list")
    return render(request, "tabular/upload.html", {"form": form, "cancel_url": cancel_url})


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    table = get_object_or_404(Upload.with_unreadable, pk=pk)
    original, users = glance(table), uploads.users(table)
    form = ReadingForm(table, original, bool(users), request.POST if request.method == "POST" else None)
    if form.is_valid() and _apply(form, table):
        if "confirm" in request.POST and not table.problem:
            return redirect(_with_query(_next(request), table=str(pk)) if _next(request) else "tabular:list")
        original = glance(table)
        form = ReadingForm(table, original, bool(users))
    context = {"table": table, "form": form, "original": original, "users": users, "next": _next(request)}
    if not table.problem:
        page = Paginator(range(table.row_count), PREVIEW_ROWS).get_page(request.GET.get("page"))
        context |= {
            "page": page,
            "columns": table.columns[:SHOWN_COLUMNS],
            "rows": shown_rows(table, (page.number - 1) * PREVIEW_ROWS, PREVIEW_ROWS),
            "questions": open_questions(table),
        }
    return render(request, "tabular/preview.html", context)


@require_POST
def copy(request: HttpRequest, pk: int) -> HttpResponse:
    table = get_object_or_404(Upload.with_unreadable, pk=pk)
    try:
        table = uploads.copy(table)
    except InputError as error:
        messages.error(request, str(error))
    return redirect(_with_query(table.get_absolute_url(), next=_next(request)))


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    table = get_object_or_404(Upload.with_unreadable, pk=pk)
    if request.method == "POST":
        with suppress(InputError):  # The page gives the reason.
            uploads.delete(table)
            messages.success(request, f"Deleted “{table}”.")
            return redirect("tabular:list")
    context = {
        "object": table,
        "cancel_url": table.get_absolute_url(),
        "consequence": "The table and the uploaded copy of its file are removed.",
        "refusal": uploads.refusal(table, "deleted"),
    }
    return render(request, "confirm_delete.html", context)


def _apply(form: ReadingForm, table: Upload) -> bool:
    try:
        uploads.reread(table, form.options)
        uploads.set_notation(table, form.notation)
    except InputError as error:
        table.refresh_from_db()
        form.add_error(None, str(error))
        return False
    table.name = form.cleaned_data["name"]
    table.save(update_fields=["name"])
    return True


def _next(request: HttpRequest) -> str:
    """The page of this site that asked for a table, if any did."""
    url = request.GET.get("next", "")
    return url if url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None) else ""


def _with_query(url: str, **parameters: str) -> str:
    parts = urlsplit(url)
    query = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] not in parameters]
    return parts._replace(query=urlencode(query + [pair for pair in parameters.items() if pair[1]])).geturl()
