"""The pages that list, upload, preview and delete tables."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from tabular import uploads
from tabular.errors import InputError
from tabular.forms import UploadForm
from tabular.models import Upload

PAGE_ROWS = 50


def list_tables(request: HttpRequest) -> HttpResponse:
    page = Paginator(Upload.with_unreadable.all(), PAGE_ROWS).get_page(request.GET.get("page"))
    return render(request, "tabular/list.html", {"page": page})


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            table = uploads.store(form.cleaned_data["file"])
        except InputError as error:
            form.add_error("file", str(error))
        else:
            return redirect(_with_query(table.get_absolute_url(), next=_next(request)))
    cancel_url = _next(request) or reverse("tabular:list")
    return render(request, "tabular/upload.html", {"form": form, "cancel_url": cancel_url})


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    table = get_object_or_404(Upload.with_unreadable, pk=pk)
    if request.method == "POST":
        return redirect(_with_query(_next(request), table=str(pk)) if _next(request) else "tabular:list")
    return render(request, "tabular/preview.html", {"table": table, "rows": table.head(PAGE_ROWS).rows()})


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    table = get_object_or_404(Upload.with_unreadable, pk=pk)
    refusal = ""
    try:
        if request.method == "POST":
            uploads.delete(table)
            messages.success(request, f"Deleted “{table}”.")
            return redirect("tabular:list")
    except InputError as error:
        refusal = str(error)
    context = {"object": table, "cancel_url": table.get_absolute_url(), "refusal": refusal}
    return render(request, "confirm_delete.html", context)


def _next(request: HttpRequest) -> str:
    """The page of this site that asked for a table, if any did."""
    url = request.GET.get("next", "")
    return url if url.startswith("/") and url_has_allowed_host_and_scheme(url, allowed_hosts=None) else ""


def _with_query(url: str, **parameters: str) -> str:
    parts = urlsplit(url)
    query = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] not in parameters]
    return parts._replace(query=urlencode(query + [pair for pair in parameters.items() if pair[1]])).geturl()
