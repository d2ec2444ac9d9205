"""A table's profile, and its placeholders wherever they matter."""

from contextlib import suppress
from functools import lru_cache
from typing import Any
from uuid import UUID

import polars as pl
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from kb import document, drafts, values
from kb.forms.columns import TableForm
from kb.forms.rule import unsaved_rule
from kb.models import Domain, KnowledgeBase
from kb.recognise import recognise
from kb.typed import ANY_NOTATION
from matching.engine.cleansing.profile import Count, Profile, profile
from matching.engine.mapping import needed_domains
from matching.models import Project
from tabular.columns import column_named
from tabular.errors import InputError
from tabular.models import Upload

COLUMNS_PER_PAGE = 12


def page(request: HttpRequest, pk: int) -> HttpResponse:
    """Placeholders are offered to the knowledge base `?kb=`, by default the one last edited."""
    table, kbs = get_object_or_404(Upload, pk=pk), KnowledgeBase.objects.all()
    kb = next((each for each in kbs if str(each.pk) == request.GET.get("kb")), kbs.order_by("-edited").first())
    if request.method == "POST" and kb:
        domain = get_object_or_404(Domain, knowledge_base=kb, name=request.POST.get("domain"))
        values.add_missing(domain, [request.POST.get("value", "")])
        messages.success(request, f"“{request.POST.get('value')}” now counts as missing in the draft of “{kb}”.")
        return redirect(request.get_full_path())
    domains = drafts.to_document(kb).domains if kb else []
    listed = Paginator(table.columns, COLUMNS_PER_PAGE).get_page(request.GET.get("page"))
    columns = []
    for found in (_profile(table.pk, table.version, column) for column in listed):
        own = next((each for each in domains if column_named(each.name, [found.column])), None)
        counting = _still_counting(found, own) if own else found.placeholders
        placeholders = [(each, each in counting) for each in found.placeholders]
        columns.append({"profile": found, "domain": own and own.name, "placeholders": placeholders})
    context = {"table": table, "kb": kb, "kbs": kbs, "domains": domains, "page": listed, "columns": columns}
    return render(request, "matching/learn/profile.html", context | {"section": "tabular"})


@require_POST
def rule_warnings(request: HttpRequest, kb_id: int) -> HttpResponse:
    """For the rule builder: the placeholders that its rule would take for agreement."""
    kb, headers = get_object_or_404(KnowledgeBase, pk=kb_id), {}
    if "missing_value" in request.POST:
        domain = get_object_or_404(Domain, knowledge_base=kb, name=request.POST.get("missing_domain"))
        values.add_missing(domain, [request.POST["missing_value"]])
        headers["HX-Trigger"] = "rule-changed"
    warnings = []
    with suppress(InputError):  # The preview says what is wrong with the rule.
        if table := TableForm(request.POST).chosen():
            warnings = _warnings(request, kb, table)
    response = render(request, "matching/learn/rule_warnings.html", {"kb": kb, "warnings": warnings})
    return HttpResponse(response.content, headers=headers)


def _warnings(request: HttpRequest, kb: KnowledgeBase, table: Upload) -> list[dict[str, Any]]:
    rule, warnings = unsaved_rule(kb, request.POST), []
    project = Project.objects.filter(knowledge_base=kb, table=table).first()
    mapping = project.settings.get("mapping", {}) if project else {}
    for name in needed_domains(rule):
        column = request.POST.get(f"column-{name}") or mapping.get(name) or column_named(name, table.columns)
        if column in table.columns:
            found = _still_counting(_profile(table.pk, table.version, column), rule.named(name))
            warnings += [{"domain": name, **each._asdict()} for each in found]
    return warnings


def _still_counting(found: Profile, domain: document.Domain) -> list[Count]:
    spellings = pl.Series([each.value for each in found.placeholders], dtype=pl.String)
    texts = recognise(spellings, domain, ANY_NOTATION).compared()
    return [each for each, text in zip(found.placeholders, texts, strict=True) if text]


@lru_cache(maxsize=1024)
def _profile(table_id: int, version: UUID, column: str) -> Profile:
    return profile(Upload.objects.get(pk=table_id).table([column]).to_series())
