"""What the set-up forms of every kind of project share."""

from typing import Any

import polars as pl
from django import forms

from tabular.models import Upload
from tabular.values import as_text


class TableField(forms.ModelChoiceField):  # type: ignore[type-arg]  # Generic in the stubs alone.
    def label_from_instance(self, table: Upload) -> str:
        return f"{table.name} ({table.row_count:,} rows, {table.created:%d %b %Y})"


def chosen_in(form: forms.Form, name: str) -> Any:
    """The table or knowledge base that a field has so far, if any. The other fields are built from it."""
    try:
        return form.fields[name].to_python(form.initial.get(name))
    except forms.ValidationError:
        return None


def examples(head: pl.DataFrame | None, column: str | None) -> list[str]:
    if head is None or column is None or column not in head.columns:
        return []
    return as_text(head[column]).drop_nulls().unique(maintain_order=True).head(3).to_list()
