"""How a cleansing project is set up."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django import forms

from kb import drafts
from kb.models import KnowledgeBase
from matching.engine.cleansing.cleanse import cleansing_mapping
from matching.engine.mapping import fed_domains
from matching.forms import TableField, chosen_in
from matching.models import Project
from tabular.errors import InputError
from tabular.models import Upload


class CleanseForm(forms.Form):
    """It has a field for each domain once the table and the knowledge base are chosen."""

    table = TableField(Upload.objects.all(), empty_label="Choose a table")
    knowledge_base = forms.ModelChoiceField(KnowledgeBase.objects.all(), empty_label="Choose a knowledge base")
    publish = forms.BooleanField(required=False, label="It has unpublished changes: publish and use them")
    name = forms.CharField(max_length=200, label="Project name")

    def __init__(self, project: Project, chosen: Mapping[str, Any], *, bound: bool) -> None:
        saved = {"name": project.name, "table": project.table_id, "knowledge_base": project.knowledge_base_id}
        values = saved | {f"map-{name}": column for name, column in project.settings.get("mapping", {}).items()}
        values |= chosen
        super().__init__(chosen if bound else None, initial=values)
        self.project = project
        self.upload, self.kb = chosen_in(self, "table"), chosen_in(self, "knowledge_base")
        self.has_draft = drafts.is_ahead(self.kb)
        if self.upload and self.kb:
            self.document = drafts.document_for_run(self.kb, publishing=bool(values.get("publish")))
            self.initial["name"] = values["name"] or self.upload.stem
            self._offer_columns(self.upload.columns)

    def mapping_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("map-")]

    def clean(self) -> None:
        if self.errors:
            return
        self.mapping = {str(field.label): field.value() for field in self.mapping_fields() if field.value()}
        if not self.mapping:
            raise forms.ValidationError("Choose a column for at least one domain.")
        try:
            fed_domains(self.document, self.mapping)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def apply(self, who: str) -> Project:
        if self.cleaned_data["publish"]:
            drafts.publish(self.kb, who)
        project = self.project
        project.name, project.table, project.knowledge_base = self.cleaned_data["name"], self.upload, self.kb
        project.settings = {"mapping": self.mapping}
        return project

    def _offer_columns(self, columns: list[str]) -> None:
        names = self.document.names()
        mapping = {name: column for name in names if (column := self.initial.get(f"map-{name}")) in columns}
        if not mapping or not self.project.pk:
            with suppress(InputError):  # The user chooses.
                mapping = cleansing_mapping(self.document, columns, mapping)
        for name in names:
            choices = [("", "Not cleansed"), *zip(columns, columns, strict=True)]
            self.fields[f"map-{name}"] = forms.ChoiceField(choices=choices, required=False, label=name)
            self.initial[f"map-{name}"] = mapping.get(name)
