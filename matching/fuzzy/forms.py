"""The part of the set-up that lookup and grouping share: which columns are compared, and how."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import polars as pl
from django import forms

from kb import drafts
from kb.models import KnowledgeBase
from matching.engine.fuzzy.options import DELIMITERS, MOST_COLUMNS, Comparison, Cut
from matching.forms import TableField, chosen_in, examples
from matching.fuzzy.settings import comparison_from
from matching.models import Project
from tabular.columns import find_column
from tabular.errors import InputError
from tabular.models import Upload
from tabular.values import as_text

Values = dict[str, Any]

GLANCED_ROWS = 100
TABLES = ("source", "reference")
RESHAPING = {*TABLES, "knowledge_base", "column", "reference_column", "match"}
NUMBERS = [("neither", "None"), ("leading", "Leading"), ("trailing", "Trailing"), ("both", "Leading and trailing")]


def share_field(**options: Any) -> forms.FloatField:
    return forms.FloatField(min_value=0, max_value=1, **options)


def offer(field: forms.Field, names: list[str], blank: str | None = None) -> None:
    choices = [(name, name) for name in names]
    field.choices = choices if blank is None else [("", blank), *choices]  # type: ignore[attr-defined]


class ColumnForm(forms.Form):
    column = forms.ChoiceField(required=False, label="Column")
    reference_column = forms.ChoiceField(required=False, label="Reference column")
    match = forms.ChoiceField(choices=[("fuzzy", "Fuzzy"), ("exact", "Exact")], required=False, label="Comparison")
    weight = forms.FloatField(required=False, widget=forms.NumberInput({"placeholder": "Auto"}), label="Weight")
    minimum = share_field(required=False, label="Minimum", widget=forms.NumberInput({"placeholder": "0"}))
    numbers = forms.ChoiceField(choices=NUMBERS, required=False, label="Numbers that must agree")
    domain = forms.ChoiceField(required=False, label="Domain")

    examples: list[str] = []
    reference_examples: list[str] = []


class ComparisonForm(forms.Form):
    """Its fields depend on one another, so the page asks for it again whenever a table or a column is chosen."""

    source = TableField(Upload.objects.all(), empty_label="Choose a table", label="Table")
    name = forms.CharField(max_length=200, label="Project name")
    threshold = share_field(
        initial=Cut.threshold, help_text="From 0 to 1. You can move it afterwards, among the results."
    )
    knowledge_base = forms.ModelChoiceField(
        KnowledgeBase.objects.all(),
        required=False,
        empty_label="None",
        help_text="A column that is given a domain uses its terms, synonyms, missing values and type.",
    )
    delimiters = forms.CharField(
        required=False,
        max_length=200,
        initial=DELIMITERS,
        help_text="The characters that separate words. White space always does.",
    )
    case_counts = forms.BooleanField(required=False, label="Letter case counts")
    accents_count = forms.BooleanField(required=False, label="Accents count")
    exhaustive = forms.BooleanField(
        required=False,
        label="Compare every pair",
        help_text="Exhaustive. It can miss nothing, but takes far longer on large tables.",
    )

    # The fields that go into `project.settings`.
    SETTINGS: tuple[str, ...] = ("threshold", "delimiters", "case_counts", "accents_count", "exhaustive")

    def __init__(self, project: Project, values: Values, *, bound: bool, changed: str = ""):
        """`changed` names the field that was just chosen, so that what depends on it can follow."""
        super().__init__(values if bound else None, initial=values, use_required_attribute=False)
        self.project, self.changed = project, changed
        self.table: Upload | None = chosen_in(self, "source")
        self.other: Upload | None = chosen_in(self, "reference") if "reference" in self.fields else None
        self.kb: KnowledgeBase | None = chosen_in(self, "knowledge_base")
        self.has_draft = drafts.is_ahead(self.kb)
        self.document = drafts.document_for_run(self.kb) if self.kb else None
        self.rows: list[ColumnForm] = []
        if self.table and (self.other or "reference" not in self.fields):
            self.initial["name"] = values.get("name") or self.table.stem
            self._offer_columns(self.table)
        for form in (self, *self.rows):
            for name in RESHAPING & set(form.fields):
                form.fields[name].widget.attrs["hx-post"] = ""

    def so_far(self) -> Values:
        """What has been chosen, as it would be posted."""
        fields = [field for form in (self, *self.rows) for field in form]
        values = {field.html_name: field.value() for field in fields if self.rows or field.name in TABLES}
        return {name: "" if value is None or value is False else value for name, value in values.items()}

    def unusual(self) -> set[str]:
        """The fields that are wrong, or not as they start out. Their folds are shown open."""
        changed = {name for name, field in self.fields.items() if field.has_changed(field.initial, self._sent(name))}
        for row in self.rows:
            changed |= {name for name in ("weight", "minimum") if row[name].value()} | set(row.errors)
            changed |= {"numbers"} if row["numbers"].value() not in (None, "", "neither") else set()
        return changed | set(self.errors)

    def clean(self) -> Values:
        if all([row.is_valid() for row in self.rows]) and not self.errors:  # noqa: C419  # Each shows its errors.
            columns = [row.cleaned_data for row in self.rows if row.cleaned_data["column"]]
            self.settings = {name: self.cleaned_data[name] for name in self.SETTINGS} | {"columns": columns}
            try:
                _require_fuzzy_columns(columns)
                self.check(comparison_from(self.settings, self.document).in_input(self.cleaned_data["source"].columns))
            except InputError as error:
                self.add_error(None, str(error))
        else:
            self.add_error(None, "Nothing was run. Please correct what is marked below.")
        return self.cleaned_data

    def check(self, comparison: Comparison) -> None:
        """Raises InputError for settings that a run would fail on."""

    def apply(self) -> Project:
        project = self.project
        project.name, project.table = self.cleaned_data["name"], self.cleaned_data["source"]
        project.other_table, project.knowledge_base, project.settings = self.other, self.kb, self.settings
        return project

    def _sent(self, name: str) -> Any:
        value = self[name].value()
        return value if value is None or isinstance(value, bool | list) else str(value)

    def _offer_columns(self, table: Upload) -> None:
        head, other_head = table.head(GLANCED_ROWS), self.other.head(GLANCED_ROWS) if self.other else None
        given = [row for place in range(MOST_COLUMNS) if (row := _row(self.initial, place))["column"]]
        if not self.is_bound and not self.changed.endswith("-column"):
            given = self._for_table(given, head, other_head)
        for place, row in enumerate([*given, {"column": ""}][:MOST_COLUMNS]):
            if row["column"] and not self.is_bound:
                self._complete(row, other_head)
            data = {f"c{place}-{name}": value for name, value in row.items()}
            form = ColumnForm(data if self.is_bound else None, initial=row, prefix=f"c{place}")
            # A column that a new version of the table lacks stays on show, to be refused by name.
            known = [*table.columns, *{row["column"]} - {"", *table.columns}]
            offer(form.fields["column"], known, "Do not compare" if row["column"] else "Add a column…")
            offer(form.fields["reference_column"], self.other.columns if self.other else [], "Choose a column")
            offer(form.fields["domain"], self._domains(), "None")
            form.fields["reference_column"].required = bool(self.other and row["column"])
            for field in form.fields.values():
                field.widget.attrs["aria-label"] = f"{field.label} {place + 1}"
            form.examples = examples(head, row["column"])
            form.reference_examples = examples(other_head, row.get("reference_column"))
            self.rows.append(form)

    def _for_table(self, given: list[Values], head: pl.DataFrame, other_head: pl.DataFrame | None) -> list[Values]:
        """A new version of the table keeps its columns. For an unrelated one, the likeliest is offered."""
        for row in given:
            row["column"] = _named_like(head.columns, row["column"]) or row["column"]
        if any(row["column"] in head.columns for row in given):
            return given
        likely = {"column": likely_column(head, other_head)}
        return [given[0] | likely, *given[1:]] if given and self.project.settings else [likely]

    def _complete(self, row: Values, other_head: pl.DataFrame | None) -> None:
        """A column is paired with the reference's column, and with the domain, that are named like it."""
        is_new = "prefix" not in row or self.changed == f"{row['prefix']}column"
        if other_head is not None and (is_new or row["reference_column"] not in other_head.columns):
            guess = likely_column(other_head, None) if "prefix" not in row else row["reference_column"]
            row["reference_column"] = _named_like(other_head.columns, row["column"]) or guess
        if is_new or self.changed == "knowledge_base":
            row["domain"] = _named_like(self._domains(), row["column"])

    def _domains(self) -> list[str]:
        return [domain.name for domain in self.document.domains] if self.document else []


def saved_values(project: Project) -> Values:
    """A project's settings under the names of the form's fields."""
    links = {"source": project.table_id, "reference": project.other_table_id}
    columns = {
        f"c{place}-{name}": value
        for place, column in enumerate(project.settings.get("columns", []))
        for name, value in column.items()
    }
    return {**project.settings, **columns, **links, "name": project.name, "knowledge_base": project.knowledge_base_id}


def likely_column(head: pl.DataFrame, other_head: pl.DataFrame | None) -> str:
    """A column of words: one that the other table has too, then one called a name, then the most varied."""

    def appeal(column: str) -> tuple[bool, bool, bool, int]:
        words = int(as_text(head[column]).unique().str.count_matches(r"\p{L}{2,}").sum())
        is_shared = other_head is not None and bool(_named_like(other_head.columns, column))
        return words > 0, is_shared, "name" in column.lower(), words

    return max(head.columns, key=appeal)


def _row(values: Mapping[str, Any], place: int) -> Values:
    prefix = f"c{place}-"
    return {name: values.get(prefix + name) for name in ColumnForm.base_fields} | {"prefix": prefix}


def _require_fuzzy_columns(columns: list[Values]) -> None:
    fuzzy = [each for each in columns if each["match"] != "exact"]
    if not fuzzy:
        raise InputError("Choose at least one column for a fuzzy comparison.")
    if 0 < len(unweighted := [each["column"] for each in fuzzy if each["weight"] is None]) < len(fuzzy):
        raise InputError(f"Give a weight to every fuzzy column or to none; '{unweighted[0]}' has none.")


def _named_like(names: list[str], column: str) -> str | None:
    with suppress(InputError):  # Two names fit, so the user chooses.
        return find_column(names, column)
    return None
