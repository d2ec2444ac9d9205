"""How a matching project is set up."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from django import forms

from kb import drafts
from kb.document import Document
from kb.models import KnowledgeBase
from matching.engine.mapping import needed_domains, resolve_mapping, suggest_mapping
from matching.models import Project
from tabular.errors import InputError
from tabular.models import Upload
from tabular.values import as_text

CLUSTER_MODES = [
    ("bounded", "Bounded: each row is at most two links from its cluster's pivot"),
    ("chained", "Chained: everything linked, however far, is one cluster"),
    ("overlapping", "Overlapping: a row may be in several clusters"),
]


class TableField(forms.ModelChoiceField):  # type: ignore[type-arg]  # Generic in the stubs alone.
    def label_from_instance(self, table: Upload) -> str:
        return f"{table.name} ({table.row_count:,} rows, {table.created:%d %b %Y})"


class MatchForm(forms.Form):
    """Its fields depend on the table and the knowledge base, so the page asks for it again when either changes."""

    table = TableField(Upload.objects.all(), empty_label="Choose a table")
    knowledge_base = forms.ModelChoiceField(KnowledgeBase.objects.all(), empty_label="Choose a knowledge base")
    publish = forms.BooleanField(required=False, label="Publish the draft and use it")
    name = forms.CharField(max_length=200, label="Project name")
    key = forms.ChoiceField(
        required=False,
        help_text="A column that identifies each row. Decisions follow it from run to run, even through edits.",
    )
    clusters = forms.ChoiceField(choices=CLUSTER_MODES, initial="bounded", widget=forms.RadioSelect)
    min_score = forms.FloatField(
        required=False,
        min_value=50,
        max_value=100,
        label="Minimum score",
        help_text="Raises every rule's minimum to at least this. Leave it empty to use the rules' own.",
    )

    def __init__(self, project: Project, chosen: Mapping[str, Any], *, bound: bool):
        values = _saved(project) | dict(chosen)
        super().__init__(chosen if bound else None, initial=values)
        self.project = project
        self.chosen_table = self._instance("table", values)
        self.kb = self._instance("knowledge_base", values)
        self.has_draft = bool(self.kb and self.kb.latest_version and drafts.has_unpublished_changes(self.kb))
        self.document = _document(self.kb, draft=bool(values.get("publish"))) if self.kb else None
        self.mapped = _mappable(self.document) if self.document else []
        if self.chosen_table:
            self._offer_columns(self.chosen_table, values)

    def mapping_rows(self) -> list[dict[str, Any]]:
        """For each domain, its field and a few of the chosen column's values."""
        head = self.chosen_table.head(50)
        rows = []
        for name in self.mapped:
            field = self[f"map-{name}"]
            cells = as_text(head[field.value()]).drop_nulls() if field.value() in head.columns else None
            composite = self.document and self.document.composite(name)
            examples = [] if cells is None else cells.unique(maintain_order=True).head(3).to_list()
            rows.append({"field": field, "composite": composite, "examples": examples})
        return rows

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        if self.document and not self.errors:
            cleaned["mapping"] = {name: column for name in self.mapped if (column := cleaned[f"map-{name}"])}
            fed = {member for name in cleaned["mapping"] for member in self.document.members(name)}
            for name in needed_domains(self.document):
                if name not in fed:
                    self.add_error(f"map-{name}", f"Choose the column that holds '{name}'.")
            if not self.errors:
                try:
                    resolve_mapping(self.document, self.chosen_table.columns, cleaned["mapping"])
                except InputError as error:
                    self.add_error(None, str(error))
        return cleaned

    def apply(self) -> Project:
        cleaned, project = self.cleaned_data, self.project
        if cleaned["publish"]:
            drafts.publish(self.kb)
        project.name, project.table, project.knowledge_base = cleaned["name"], cleaned["table"], self.kb
        project.settings = project.settings | {
            name: cleaned[name] for name in ("mapping", "key", "clusters", "min_score")
        }
        return project

    def _instance(self, name: str, values: Mapping[str, Any]) -> Any:
        try:
            return self.fields[name].to_python(values.get(name))
        except forms.ValidationError:
            return None

    def _offer_columns(self, table: Upload, values: Mapping[str, Any]) -> None:
        columns = [(column, column) for column in table.columns]
        self.fields["key"].choices = [("", "None: tell rows apart by their content"), *columns]  # type: ignore[attr-defined]
        if values.get("key") not in ("", *table.columns):
            self.initial["key"] = likely_key(table)
        self.initial["name"] = values.get("name") or table.name.removesuffix(Path(table.file_name).suffix)
        if not self.document:
            return
        kept = {name: values[f"map-{name}"] for name in self.mapped if values.get(f"map-{name}") in table.columns}
        with suppress(InputError):  # Two columns fit one name, so the user chooses.
            kept = suggest_mapping(self.document, table.columns, kept)
        for name in self.mapped:
            self.fields[f"map-{name}"] = forms.ChoiceField(
                choices=[("", "Not mapped"), *columns], required=False, label=name
            )
            self.initial[f"map-{name}"] = kept.get(name)


def likely_key(table: Upload) -> str:
    """The first column that is named like a key and is one."""
    for column in table.columns:
        if column.lower().replace("_", " ").split()[-1:] in (["id"], ["key"]) or column.endswith(("Id", "ID")):
            cells = table.table([column]).to_series()
            if not cells.has_nulls() and cells.n_unique() == len(cells):
                return str(column)
    return ""


def _saved(project: Project) -> dict[str, Any]:
    if not project.pk:
        return {}
    mapping = {f"map-{name}": column for name, column in project.settings.get("mapping", {}).items()}
    links = {"name": project.name, "table": project.table_id, "knowledge_base": project.knowledge_base_id}
    return {**project.settings, **mapping, **links}


def _document(kb: KnowledgeBase, *, draft: bool) -> Document:
    latest = kb.latest_version
    return latest.to_document() if latest and not draft else drafts.to_document(kb)


def _mappable(document: Document) -> list[str]:
    needed = needed_domains(document)
    return needed + [composite.name for composite in document.composites if set(composite.domains) & set(needed)]
