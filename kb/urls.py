from collections.abc import Callable

from django.http import HttpResponse
from django.urls import URLPattern, path

from kb.models import Composite, Domain, Rule
from kb.parts import Part
from kb.views import bases, columns, conditions, deleting, files, parts, rules, values, versions


def _pages_of(model: type[Part], edit: Callable[..., HttpResponse]) -> list[URLPattern]:
    kind = model._meta.model_name
    return [
        path(f"<int:kb_id>/{kind}s/new/", edit, name=f"{kind}-create"),
        path(f"<int:kb_id>/{kind}s/<int:pk>/", edit, name=f"{kind}-edit"),
        path(f"<int:kb_id>/{kind}s/<int:pk>/copy/", parts.copy, {"model": model}, name=f"{kind}-copy"),
        path(f"<int:kb_id>/{kind}s/<int:pk>/delete/", deleting.delete_part, {"model": model}, name=f"{kind}-delete"),
    ]


def _rules_of(model: type[Domain | Composite]) -> list[URLPattern]:
    kind, options = model._meta.model_name, {"model": model}
    start = f"<int:kb_id>/{kind}s/<int:pk>/rules"
    return [
        path(f"{start}/", conditions.index, options, name=f"{kind}-rules"),
        path(f"{start}/new/", conditions.edit, options, name=f"{kind}-rule-create"),
        path(f"{start}/<int:place>/", conditions.edit, options, name=f"{kind}-rule-edit"),
        path(f"{start}/delete/", conditions.delete, options, name=f"{kind}-rule-delete"),
        path(f"{start}/try/", conditions.try_out, options, name=f"{kind}-rule-try"),
    ]


_VALUES = "<int:kb_id>/domains/<int:pk>/values"

app_name = "kb"
urlpatterns = [
    path("", bases.index, name="list"),
    path("new/", bases.create, name="create"),
    path("import/", files.import_new, name="import"),
    path("<int:kb_id>/", bases.detail, name="detail"),
    path("<int:kb_id>/rename/", bases.rename, name="rename"),
    path("<int:kb_id>/copy/", bases.copy, name="copy"),
    path("<int:kb_id>/delete/", deleting.delete, name="delete"),
    path("<int:kb_id>/import/", files.replace_draft, name="replace"),
    path("<int:kb_id>/export/", files.export_draft, name="export"),
    path("<int:kb_id>/publish/", versions.publish, name="publish"),
    path("<int:kb_id>/versions/", versions.index, name="versions"),
    path("<int:kb_id>/versions/<int:number>/", versions.detail, name="version"),
    path("<int:kb_id>/versions/<int:number>/export/", files.export_version, name="version-export"),
    path("<int:kb_id>/domains/from-table/", columns.from_columns, name="columns"),
    path("<int:kb_id>/rules/<int:pk>/move/", rules.move, name="rule-move"),
    path("<int:kb_id>/versions/<int:number>/restore/", versions.restore, name="version-restore"),
    path(f"{_VALUES}/", values.index, name="values"),
    path(f"{_VALUES}/add/", values.add, name="values-add"),
    path(f"{_VALUES}/edit/", values.edit, name="values-edit"),
    path(f"{_VALUES}/import/", values.import_table, name="values-import"),
    path(f"{_VALUES}.xlsx", values.export, {"format": "xlsx"}, name="values-xlsx"),
    path(f"{_VALUES}.csv", values.export, {"format": "csv"}, name="values-csv"),
    *_rules_of(Domain),
    *_rules_of(Composite),
    *_pages_of(Domain, parts.edit_domain),
    *_pages_of(Composite, parts.edit_composite),
    *_pages_of(Rule, rules.edit_rule),
]
