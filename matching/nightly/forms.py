"""Choosing a source, and planning a nightly run."""

from typing import Any

from django import forms

from matching.models import Connection, Plan
from matching.nightly import connections
from tabular.databases import split_name


class SourceForm(forms.Form):
    connection = forms.ModelChoiceField(Connection.objects.none(), empty_label=None)
    table = forms.CharField(max_length=500, required=False, label="Table or view", help_text="Such as sales.Customers.")
    query = forms.CharField(
        max_length=20_000,
        required=False,
        label="Or a query",
        help_text="End it with ORDER BY, so that the rows come in the same order each time.",
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
    )
    name = forms.CharField(
        max_length=200, required=False, label="Name in Matchwell", help_text="By default, the table's."
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["connection"].queryset = connections.granted("read")  # type: ignore[attr-defined]


class PlanForm(forms.ModelForm):  # type: ignore[type-arg]  # Generic in the stubs alone.
    if_exists = forms.ChoiceField(
        label="If a table is already there",
        choices={"replace": "Replace it: drop it, and create it afresh", "append": "Append to it"},
        required=False,
        widget=forms.RadioSelect,
    )
    largest_jump = forms.FloatField(
        min_value=0,
        max_value=100,
        required=False,
        label="Refuse if the match rate moves by more than",
        help_text="In percentage points, up or down, since the last run that was accepted. Empty for no limit.",
    )
    runs_kept = forms.IntegerField(
        min_value=2,
        max_value=10_000,
        required=False,
        label="Nightly runs to keep",
        help_text="Older ones are deleted, with the rows that they read. Decisions stay. Empty keeps all.",
    )

    class Meta:
        model = Plan
        fields = ["refuses_empty", "refuses_lost_column", "largest_jump", "connection", "if_exists", "runs_kept"]
        labels = {
            "refuses_empty": "Refuse a source that is empty",
            "refuses_lost_column": "Refuse a source that has lost a column",
        }

    def __init__(self, plan: Plan, data: Any) -> None:
        super().__init__(data, instance=plan)
        target: Any = self.fields["connection"]
        target.queryset, target.empty_label = connections.granted("write"), "None: write nothing"
        run = plan.project.current_run
        labels = {name: each.label for name, each in plan.project.kind.downloads(run).items()} if run else {}
        self.results = labels | {name: name for name in plan.tables if name not in labels}
        for name, label in self.results.items():
            self.fields[f"table-{name}"] = forms.CharField(max_length=300, required=False, label=label)
            self.fields[f"table-{name}"].widget.attrs["placeholder"] = "Not written"
            self.initial[f"table-{name}"] = plan.tables.get(name)

    def table_fields(self) -> list[forms.BoundField]:
        return [self[f"table-{name}"] for name in self.results]

    def clean(self) -> None:
        cleaned = self.cleaned_data
        tables = {name: table for name in self.results if (table := cleaned.get(f"table-{name}"))}
        if not cleaned.get("connection"):
            tables = {}
        elif not tables:
            raise forms.ValidationError("Name a database table for at least one result.")
        elif len({split_name(table.lower()) for table in tables.values()}) < len(tables):
            raise forms.ValidationError("Give each result a table of its own.")
        elif not cleaned.get("if_exists"):
            self.add_error("if_exists", "Choose what happens to a table that is already there.")
        self.instance.tables = tables
