"""The discovery page."""

from functools import lru_cache
from uuid import UUID

import polars as pl
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from kb import drafts
from kb.forms.columns import TableForm
from kb.lessons import without_dismissed
from kb.models import Domain, KnowledgeBase
from matching.engine.cleansing.discovery import discover
from matching.learn.proposals import proposals_page
from tabular.columns import column_named
from tabular.errors import InputError, without_flags
from tabular.models import Upload


def page(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb, asked = get_object_or_404(KnowledgeBase, pk=kb_id), request.GET
    form = TableForm({"table": asked.get("table", request.session.get(f"sample-{kb.pk}"))})
    table, domains = form.chosen(), list(kb.domains.only("name", "knowledge_base"))
    domain = next((each for each in domains if each.name == asked.get("domain")), None)
    upload_url = reverse("tabular:upload", query={"next": request.path})
    context = {"kb": kb, "form": form, "table": table, "upload_url": upload_url, "rejectable": True, "section": "kb"}
    proposed = None
    if table:
        context["domains"] = [(each.name, column_named(each.name, table.columns)) for each in domains]
        if domain and asked.get("column") in table.columns:
            try:
                found = _discovered(table.pk, table.version, asked["column"], domain.pk, asked.get("since", ""))
                proposed = without_dismissed(found, domain.source.dismissed)
            except InputError as error:
                context["problem"] = without_flags(error)
    return proposals_page(request, "matching/learn/discovery.html", domain, proposed, context)


@lru_cache(maxsize=8)
def _discovered(table_id: int, version: UUID, column: str, domain_id: int, since: str) -> pl.DataFrame:
    """`since` is the draft's stamp when the user began, so the list stays put while they work through it."""
    table, domain = Upload.objects.get(pk=table_id), Domain.objects.get(pk=domain_id)
    described = drafts.to_document(domain.knowledge_base).named(domain.name)
    return discover(table.table([column]).to_series(), described, table.notation)
