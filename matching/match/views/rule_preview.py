"""What the rule in the rule builder would do: on a table, and on two typed rows."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from kb.document import Document
from kb.forms.rule import unsaved_rule
from kb.models import KnowledgeBase
from matching.engine.mapping import needed_domains, suggest_mapping
from matching.engine.preview import LOWEST_SHOWN, Example, Preview, preview_rule, try_values
from matching.models import Project
from matching.review.differences import highlighted
from matching.review.waterfall import waterfalls
from tabular.errors import InputError, without_flags
from tabular.models import Upload
from tabular.options import Notation
from tabular.values import as_text

_previewing = threading.Lock()
_newest: dict[tuple[str | None, str], object] = {}


@dataclass(frozen=True)
class Column:
    """One bar of the histogram."""

    score: int
    pairs: int
    height: float
    passes: bool


@require_POST
def preview(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    table = _table(request, kb)
    context: dict[str, Any] = {"kb": kb, "table": table, "tables": Upload.objects.all(), "typed": _typed(request)}
    try:
        document = unsaved_rule(kb, request.POST)
        context |= _tried(request, document, table)
        if table:
            mapping = _mapping(request, kb, document, table)
            fed = {member for name in mapping for member in document.members(name)}
            unmapped = [name for name in needed_domains(document) if name not in fed]
            asked = [name for name in needed_domains(document) if name in unmapped or f"column-{name}" in request.POST]
            context["asked"] = [(name, mapping.get(name)) for name in asked]
            if not unmapped:
                with _turn(request) as is_wanted:
                    if not is_wanted:
                        return HttpResponse(status=204)
                    rows = table.table(list(dict.fromkeys(mapping.values())))
                    context |= _shown(preview_rule(rows, document, mapping, table.notation), rows)
    except InputError as error:
        context["problem"] = without_flags(error)
    return render(request, "matching/match/partials/rule_preview.html", context)


@require_POST
def values(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    context = {}
    with suppress(InputError):  # The preview above it says what is wrong with the rule.
        context = _tried(request, unsaved_rule(kb, request.POST), _table(request, kb))
    return render(request, "matching/match/partials/tried.html", context)


@contextmanager
def _turn(request: HttpRequest) -> Iterator[bool]:
    """Previews of a large table take turns, and one that a later edit has overtaken is skipped."""
    editor, ticket = (request.session.session_key, request.path), object()
    _newest[editor] = ticket
    with _previewing:
        yield _newest[editor] is ticket


def _table(request: HttpRequest, kb: KnowledgeBase) -> Upload | None:
    """The one chosen here, or last chosen, or else that of a project which uses this knowledge base."""
    remembered = f"sample-{kb.pk}"
    if (chosen := request.POST.get("table", "")[:12]).isdecimal() and int(chosen) != request.session.get(remembered):
        request.session[remembered] = int(chosen)
    project = Project.objects.filter(knowledge_base=kb).first()
    return Upload.objects.filter(pk=request.session.get(remembered, 0)).first() or (project.table if project else None)


def _mapping(request: HttpRequest, kb: KnowledgeBase, document: Document, table: Upload) -> dict[str, str]:
    project = Project.objects.filter(knowledge_base=kb, kind_name="match", table=table).first()
    needed = needed_domains(document)
    chosen = project.settings.get("mapping", {}) if project else {}
    chosen |= {name: request.POST[f"column-{name}"] for name in needed if f"column-{name}" in request.POST}
    usable = {
        name: column
        for name, column in chosen.items()
        if column in table.columns and set(document.members(name)) & set(needed)
    }
    return suggest_mapping(document, table.columns, usable)


def _typed(request: HttpRequest) -> dict[str, str]:
    return {name: value for name, value in request.POST.dict().items() if name.startswith(("left-", "right-"))}


def _tried(request: HttpRequest, document: Document, table: Upload | None) -> dict[str, Any]:
    names, typed = needed_domains(document), _typed(request)
    left, right = ({name: typed.get(f"{side}-{name}", "") for name in names} for side in ("left", "right"))
    context: dict[str, Any] = {"inputs": [(name, left[name], right[name]) for name in names]}
    if any(left.values()) and any(right.values()):
        try:
            context["tried"] = waterfalls(try_values(document, left, right, table.notation if table else Notation()))[0]
        except InputError as error:
            context["typed_problem"] = without_flags(error)
    return context


def _shown(preview: Preview, table: pl.DataFrame) -> dict[str, Any]:
    # On a scale of square roots, or the many poor pairs would flatten the few good ones.
    tallest = max(preview.histogram.values()) ** 0.5 or 1
    bars = [
        Column(score, pairs, 100 * pairs**0.5 / tallest, score >= int(preview.minimum))
        for score, pairs in preview.histogram.items()
    ]
    sides = [("Weakest matches", preview.passing), ("Nearest misses", preview.failing)]
    return {
        "preview": preview,
        "bars": bars,
        "threshold": 100 * (preview.minimum - LOWEST_SHOWN) / len(bars),
        "columns": table.columns,
        "sides": [(heading, [_pair(example, table) for example in examples]) for heading, examples in sides],
    }


def _pair(example: Example, table: pl.DataFrame) -> dict[str, Any]:
    cells = [as_text(column).fill_null("") for column in table[[example.left, example.right]]]
    return {
        "scored": example.explanation,
        "left": [highlighted(left, None) for left, _ in cells],
        "right": [highlighted(right, left) for left, right in cells],
    }
