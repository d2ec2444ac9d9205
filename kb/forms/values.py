from typing import Any

import polars as pl
from django import forms

from kb.entries import Entry, entries_of
from kb.forms.lines import lines_field, read_lines, read_pairs, read_values
from kb.value_sheets import status_columns

STATUS_LABELS = {"correct": "Correct", "synonym": "Synonym", "error": "Error", "invalid": "Invalid"}


class AddValuesForm(forms.Form):
    synonyms = lines_field(
        "Correct values",
        "Oregon\nWashington = WA = Wash.",
        "One on each line, with any synonyms after it. You can paste rows from a spreadsheet.",
    )
    corrections = lines_field("Errors", "Oregan = Oregon", "A mistake, then its correction.")
    invalid = lines_field("Invalid values", "Test", "Values that are wrong and have no correction.")

    def clean_synonyms(self) -> dict[str, list[str]]:
        synonyms: dict[str, list[str]] = {}
        for _, (leader, *others) in read_lines(self.cleaned_data["synonyms"]):
            synonyms.setdefault(leader, []).extend(filter(None, others))
        return synonyms

    def clean_corrections(self) -> dict[str, str]:
        return read_pairs(self.cleaned_data["corrections"], "Oregan = Oregon")

    def clean_invalid(self) -> list[str]:
        return read_values(self.cleaned_data["invalid"])

    def entries(self) -> pl.DataFrame:
        return entries_of(self.cleaned_data)


class EntryForm(forms.Form):
    value = forms.CharField(widget=forms.TextInput({"autofocus": True}))
    status = forms.ChoiceField(choices=STATUS_LABELS)
    leader = forms.CharField(label="Stands for", required=False, help_text="The leading value, or the correction.")

    def clean(self) -> None:
        if self.cleaned_data.get("status") not in ("synonym", "error"):
            self.cleaned_data["leader"] = None
        elif not self.cleaned_data.get("leader"):
            self.add_error("leader", "Give the value that this one stands for.")

    def entry(self) -> Entry:
        return Entry(**self.cleaned_data)


class SheetForm(forms.Form):
    def __init__(self, columns: list[str], data: Any) -> None:
        super().__init__(data)
        choices = [(column, column) for column in columns if column not in status_columns(columns)] or [("", "")]
        self.fields["leading"] = forms.ChoiceField(label="Leading values", choices=choices)
        self.fields["synonyms"] = forms.MultipleChoiceField(
            choices=choices[1:] + choices[:1],
            initial=[column for column, _ in choices[1:]],
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="Untick any column that does not hold other spellings of the leading value.",
        )
