"""How a matching project is set up."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import polars as pl
from django import forms

from kb import drafts
from kb.document import Document
from kb.models import KnowledgeBase
from matching.engine.mapping import needed_domains, resolve_mapping, suggest_mapping
from matching.engine.options import Against, MatchOptions
from matching.forms import TableField, chosen_in, examples
from matching.models import Project
from tabular.errors import InputError
from tabular.models import Upload

CLUSTER_MODES = [
    ("bounded", "Bounded: each row is at most two links from its cluster's pivot"),
    ("chained", "Chained: everything linked, however far, is one cluster"),
    ("overlapping", "Overlapping: a row may be in several clusters"),
]
PAIRINGS = [
    ("many-to-many", "Any rows of either table"),
    ("many-to-one", "Many to one: the second table is a master, whose rows never merge"),
    ("one-to-one", "One to one: one row of each table"),
]
OTHER = "other_"  # Before the name of a field for the second table.


class MatchForm(forms.Form):
    """Its fields depend on the tables and the knowledge base, so the page asks for it again when they change."""

    table = TableField(Upload.objects.all(), empty_label="Choose a table")
    other_table = TableField(Upload.objects.all(), required=False, empty_label="None: look within one table")
    knowledge_base = forms.ModelChoiceField(KnowledgeBase.objects.all(), empty_label="Choose a knowledge base")
    publish = forms.BooleanField(required=False)
    name = forms.CharField(max_length=200, label="Project name")
    key = forms.ChoiceField(
        required=False,
        help_text="A column that identifies each row. Decisions follow it from run to run, even through edits.",
    )
    other_key = forms.ChoiceField(required=False, label="Key of the second table")
    across_only = forms.BooleanField(required=False, label="Match across the two tables only, not within each")
    pairing = forms.ChoiceField(
        choices=PAIRINGS, initial="many-to-many", required=False, widget=forms.RadioSelect, label="A cluster may hold"
    )
    clusters = forms.ChoiceField(choices=CLUSTER_MODES, initial="bounded", widget=forms.RadioSelect)
    usual_clusters = forms.CharField(required=False, widget=forms.HiddenInput)
    min_score = forms.FloatField(
        required=False,
        min_value=50,
        max_value=100,
        label="Minimum score",
        help_text="Raises every rule's minimum to at least this. Leave it empty to use the rules' own.",
    )

    def __init__(self, project: Project, chosen: Mapping[str, Any], *, bound: bool):
        # A box that is not ticked is not sent, so the saved settings count only until the form itself has spoken.
        values = ({} if "clusters" in chosen else _saved(project)) | dict(chosen)
        super().__init__(chosen if bound else None, initial=values)
        self.project = project
        self.tables: dict[str, Upload] = {
            side: table for side in ("", OTHER) if (table := chosen_in(self, f"{side}table"))
        }
        self.chosen_table = self.tables.get("")
        self.kb = chosen_in(self, "knowledge_base")
        self.has_draft = drafts.is_ahead(self.kb)
        self.document = drafts.document_for_run(self.kb, publishing=bool(values.get("publish"))) if self.kb else None
        self.mapped = _mappable(self.document) if self.document else []
        # The choice of clusters follows the knowledge base until the user makes another.
        usual = self.document.clusters if self.document else "bounded"
        if values.get("clusters") == values.get("usual_clusters") or "clusters" not in values:
            self.initial["clusters"] = usual
        self.initial["usual_clusters"] = usual
        if table := self.chosen_table:
            self.initial["name"] = values.get("name") or table.stem
        for side, table in self.tables.items():
            self._offer_columns(side, table, values)

    def so_far(self) -> dict[str, Any]:
        """What has been chosen, for a URL. A key is left out until its table is there to choose from."""
        unasked = [f"{side}key" for side in ("", OTHER) if side not in self.tables]
        return {name: self[name].value() or "" for name in self.fields if name not in unasked}

    def mapping_rows(self) -> list[dict[str, Any]]:
        """For each domain and table, its field and a few of the chosen column's values."""
        heads, rows = {side: table.head(50) for side, table in self.tables.items()}, []
        for name in self.mapped:
            fields = [
                (field := self[f"{side}map-{name}"], " · ".join(examples(head, field.value())))
                for side, head in heads.items()
            ]
            rows.append({"name": name, "composite": self.document and self.document.composite(name), "fields": fields})
        return rows

    def clean(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        if not self.document or self.errors:
            return cleaned
        try:
            for side, table in self.tables.items():
                cleaned[f"{side}mapping"] = self._mapping(side, table, self.document)
            if OTHER in self.tables and not self.errors:
                cleaned["against"] = self._against()
        except InputError as error:
            self.add_error(None, str(error))
        return cleaned

    def apply(self, who: str) -> Project:
        cleaned, project = self.cleaned_data, self.project
        if cleaned["publish"]:
            drafts.publish(self.kb, who)
        project.name, project.knowledge_base = cleaned["name"], self.kb
        project.table, project.other_table = cleaned["table"], cleaned["other_table"]
        project.settings |= {name: cleaned.get(name) for name in ("mapping", "key", "clusters", "min_score", "against")}
        return project

    def _mapping(self, side: str, table: Upload, document: Document) -> dict[str, str]:
        mapping = {name: column for name in self.mapped if (column := self.cleaned_data[f"{side}map-{name}"])}
        fed = {member for name in mapping for member in document.members(name)}
        unmapped = [name for name in needed_domains(document) if name not in fed]
        for name in unmapped:
            self.add_error(f"{side}map-{name}", f"Choose the column that holds '{name}'.")
        if not unmapped:
            resolve_mapping(document, table.columns, mapping)
        return mapping

    def _against(self) -> dict[str, Any]:
        cleaned = self.cleaned_data
        if bool(cleaned["key"]) != bool(cleaned["other_key"]):
            raise InputError("Choose a key for both tables, or for neither.")
        against = {"key": cleaned["other_key"] or None, "mapping": cleaned["other_mapping"]}
        against |= {"across_only": cleaned["across_only"], "pairing": cleaned["pairing"] or "many-to-many"}
        MatchOptions(cleaned["key"], clusters=cleaned["clusters"], against=Against(pl.DataFrame(), **against))
        return against

    def _offer_columns(self, side: str, table: Upload, values: Mapping[str, Any]) -> None:
        columns, key = [(column, column) for column in table.columns], self.fields[f"{side}key"]
        assert isinstance(key, forms.ChoiceField)
        key.choices = [("", "None: tell rows apart by their content"), *columns]
        if values.get(f"{side}key") not in ("", *table.columns):
            self.initial[f"{side}key"] = likely_key(table)
        if not self.document:
            return
        kept = {
            name: column for name in self.mapped if (column := values.get(f"{side}map-{name}", "")) in table.columns
        }
        with suppress(InputError):  # Two columns fit one name, so the user chooses.
            kept = suggest_mapping(self.document, table.columns, kept)
        for name in self.mapped:
            field = forms.ChoiceField(choices=[("", "Not mapped"), *columns], required=False)
            field.widget.attrs["aria-label"] = f"{name} in the second table" if side else name
            self.fields[f"{side}map-{name}"], self.initial[f"{side}map-{name}"] = field, kept.get(name)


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
    saved, against = dict(project.settings), project.settings.get("against") or {}
    for side, settings in ("", project.settings), (OTHER, against):
        saved |= {f"{side}map-{name}": column for name, column in settings.get("mapping", {}).items()}
    if against:
        saved |= {
            "other_key": against["key"] or "",
            "across_only": against["across_only"],
            "pairing": against["pairing"],
        }
    tables = {"table": project.table_id, "other_table": project.other_table_id}
    return saved | tables | {"name": project.name, "knowledge_base": project.knowledge_base_id}


def _mappable(document: Document) -> list[str]:
    needed = needed_domains(document)
    return needed + [composite.name for composite in document.composites if set(composite.domains) & set(needed)]
