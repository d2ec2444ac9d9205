"""How a lookup is set up."""

from django import forms

from matching.engine.fuzzy.decisions import keys
from matching.engine.fuzzy.options import MOST_MATCHES, Comparison, Cut
from matching.forms import TableField
from matching.fuzzy.forms import ComparisonForm, Values, offer, share_field
from matching.lookup import indexes
from matching.models import Project, StoredIndex
from tabular.errors import InputError
from tabular.models import Upload

INDEX_MODES = [
    ("throw-away", "Throw it away after the run"),
    ("store", "Store it, building it afresh in each run"),
    ("keep-current", "Store it and keep it current: rebuild it only when the reference or the settings change"),
    ("reuse", "Reuse a stored index, and stop if it does not fit the reference or the settings"),
]


class IndexField(forms.ModelChoiceField):  # type: ignore[type-arg]  # Generic in the stubs alone.
    def label_from_instance(self, index: StoredIndex) -> str:
        return index.name


class LookupForm(ComparisonForm):
    reference = TableField(Upload.objects.all(), empty_label="Choose a table")
    top = forms.IntegerField(min_value=1, max_value=MOST_MATCHES, initial=Cut.top, label="Matches for each row")
    similar_from = share_field(initial=Cut.similar_from, label="“Similar” from a similarity of")
    confident_above = share_field(initial=Cut.confident_above, label="and a confidence above")
    copied = forms.ChoiceField(
        choices=[("all", "All of them"), ("chosen", "Only these")],
        initial="all",
        widget=forms.RadioSelect,
        label="Reference columns in the results",
    )
    keep = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple, label="Columns to copy")
    index_mode = forms.ChoiceField(
        choices=INDEX_MODES, initial="throw-away", widget=forms.RadioSelect, label="The reference's index"
    )
    index_name = forms.CharField(max_length=200, required=False, label="Name of the index")
    reused = IndexField(
        StoredIndex.objects.all(), required=False, to_field_name="name", empty_label="Choose an index", label="Index"
    )
    key = forms.ChoiceField(required=False, label="Input rows are known by")
    reference_key = forms.ChoiceField(
        required=False,
        label="Reference rows are known by",
        help_text="A key lets you choose among reference rows that are equal in the compared columns.",
    )

    SETTINGS = (
        *ComparisonForm.SETTINGS,
        *("top", "similar_from", "confident_above", "copied", "keep", "index_mode", "index_name"),
        *("key", "reference_key"),
    )

    def __init__(self, project: Project, values: Values, *, bound: bool, changed: str = ""):
        super().__init__(project, values, bound=bound, changed=changed)
        if self.table and self.other:
            offer(self.fields["keep"], self.other.columns)
            offer(self.fields["key"], self.table.columns, "Their compared values")
            offer(self.fields["reference_key"], self.other.columns, "Their compared values")
            self.initial["index_name"] = values.get("index_name") or self.other.stem
            if values.get("index_mode") == "reuse":
                self.initial.setdefault("reused", values.get("index_name"))

    def check(self, comparison: Comparison) -> None:
        cleaned = self.cleaned_data
        for table, key, what in ((self.table, "key", "input"), (self.other, "reference_key", "reference")):
            if table and cleaned[key]:
                keys(table.table([cleaned[key]]), cleaned[key], what)
        if cleaned["index_mode"] == "reuse":
            if not cleaned["reused"]:
                raise InputError("Choose the stored index to reuse.")
            self.settings["index_name"] = cleaned["reused"].name
            indexes.opened(cleaned["reused"], cleaned["reference"], comparison)
        elif cleaned["index_mode"] != "throw-away":
            self._require_own_name(cleaned["index_name"])

    def _require_own_name(self, name: str) -> None:
        saved = self.project.settings
        is_own = saved.get("index_name") == name and saved.get("index_mode") in ("store", "keep-current")
        if not name:
            raise InputError("Give the index a name.")
        if not is_own and StoredIndex.everyones.filter(name=name).exists():
            raise InputError(f"There is already an index '{name}'. Reuse it, or give this one another name.")
