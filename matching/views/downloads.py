"""A run's tables as downloads: at once where that is quick, and otherwise through a worker."""

import io
import tempfile
from pathlib import Path

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from matching import exports, jobs
from matching.models import Export
from matching.views.runs import finished_run, watch
from tabular.errors import InputError


def index(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk)
    context = {"run": run, "downloads": run.project.kind.downloads(run).items(), "formats": exports.FORMATS.items()}
    return render(request, "matching/downloads.html", context | {"tab": "downloads"})


def download(request: HttpRequest, pk: int, name: str, format: str) -> HttpResponseBase:
    run = finished_run(pk)
    if format not in exports.FORMATS or name not in run.project.kind.downloads(run):
        raise Http404
    if not exports.is_quick(run, format):
        return redirect(exports.request(run, name, format))
    with tempfile.TemporaryDirectory(dir=run.folder) as folder:
        path = Path(folder, f"{name}.{format}")
        try:
            exports.write(run, name, path)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("matching:downloads", pk)
        content = io.BytesIO(path.read_bytes())
    return FileResponse(content, as_attachment=True, filename=exports.file_name(run, name, format))


def export(request: HttpRequest, pk: int) -> HttpResponse:
    export = get_object_or_404(Export, pk=pk)
    jobs.revive(export)
    name = exports.file_name(export.run, export.name, export.format)
    return watch(request, export, "matching/export.html", run=export.run, file_name=name, tab="downloads")


def export_file(request: HttpRequest, pk: int) -> FileResponse:
    export = get_object_or_404(Export, pk=pk, state=Export.State.DONE)
    name = exports.file_name(export.run, export.name, export.format)
    return FileResponse(exports.path_of(export).open("rb"), as_attachment=True, filename=name)
