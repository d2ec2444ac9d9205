"""Offering a grouping's corrections to a domain."""

import polars as pl
from django.http import HttpRequest, HttpResponse

from kb.models import Domain
from matching.learn.proposals import proposals_page
from matching.views.runs import finished_run
from tabular.columns import column_named
from tabular.values import as_text


def page(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "group")
    fuzzy = {each["column"]: each.get("domain") for each in run.settings["columns"] if each.get("match") != "exact"}
    column = request.GET["column"] if request.GET.get("column") in fuzzy else next(iter(fuzzy))
    domains = list(
        Domain.objects.only("name", "knowledge_base").select_related("knowledge_base").order_by("knowledge_base", "pk")
    )
    own = [each for each in domains if each.knowledge_base_id == run.project.knowledge_base_id]
    likely = next((each for each in own if column_named(each.name, [fuzzy[column] or column])), None)
    domain = next((each for each in domains if str(each.pk) == request.GET.get("domain")), likely)
    proposed = None
    if domain:
        grouped = run.project.kind.downloads(run)["rows"].table()
        proposed = _corrections(run.table.table([column]).to_series(), grouped[f"{column}_clean"])
    context = {"run": run, "tab": "teach", "columns": fuzzy, "column": column, "domains": domains}
    return proposals_page(request, "matching/learn/grouping.html", domain, proposed, context)


def _corrections(cells: pl.Series, clean: pl.Series) -> pl.DataFrame:
    """Grouped on several columns, one value may be changed in several ways, or not at all. The commonest counts."""
    pairs = pl.DataFrame({"value": as_text(cells).str.strip_chars(), "leader": as_text(clean).str.strip_chars()})
    counted = pairs.drop_nulls().group_by("value", "leader").len("rows")
    changed = pl.col("value") != pl.col("leader")
    commonest = counted.sort(-pl.col("rows").cast(int), changed, "value", "leader").unique(
        "value", keep="first", maintain_order=True
    )
    return commonest.filter(changed).with_columns(status=pl.lit("error"))
