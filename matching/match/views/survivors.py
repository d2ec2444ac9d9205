"""Choosing survivors and golden records."""

from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from matching.engine.results.survivors import EVERY_COLUMN, GoldenRule, Survivorship
from matching.match.survivors import golden_record, survivorship
from matching.models import Run
from matching.review.clusters import current
from matching.views.runs import finished_run
from tabular.errors import InputError, without_flags

SURVIVOR_RULES = {
    "most-complete": "The most complete row",
    "pivot": "The pivot",
    "longest": "The longest row",
    "most-complete-and-longest": "The most complete row, and of those the longest",
}
GOLDEN_RULES = {
    "first-filled": "The survivor's, or else the first filled",
    "survivor": "The survivor's, even if blank",
    "most-frequent": "The most frequent",
    "longest": "The longest",
    "latest": "The latest, by a date column",
    "preferred": "From a preferred source",
}


class SurvivorsForm(forms.Form):
    rule = forms.ChoiceField(choices=SURVIVOR_RULES, widget=forms.RadioSelect, label="The row that survives")
    approved_only = forms.BooleanField(
        required=False, label="Merge approved clusters only", help_text="Every row of any other cluster then survives."
    )

    def __init__(self, data: Any, columns: list[str], choice: Survivorship):
        super().__init__(data, initial={"rule": choice.rule, "approved_only": choice.approved_only})
        self.columns = [EVERY_COLUMN, *columns]
        by = [("", "Choose a column"), *((column, column) for column in columns)]
        for place, column in enumerate(self.columns):
            rules = {"": "As for every column"} | GOLDEN_RULES if place else GOLDEN_RULES
            self.fields[f"rule-{place}"] = forms.ChoiceField(choices=rules, required=False)
            self.fields[f"by-{place}"] = forms.ChoiceField(choices=by, required=False)
            self.fields[f"sources-{place}"] = forms.CharField(required=False)
            self.fields[f"by-{place}"].widget.attrs["aria-label"] = "The column that decides"
            self.fields[f"sources-{place}"].widget.attrs |= {
                "placeholder": "Best first: CRM, Billing",
                "aria-label": "Sources",
            }
            if saved := choice.golden.get(column):
                self.initial[f"rule-{place}"], self.initial[f"by-{place}"] = saved.rule, saved.by
                self.initial[f"sources-{place}"] = ", ".join(saved.sources)

    def rows(self) -> list[tuple[Any, ...]]:
        names = ["Every column", *self.columns[1:]]
        return [
            (name, *(self[f"{part}-{place}"] for part in ("rule", "by", "sources"))) for place, name in enumerate(names)
        ]

    def clean(self) -> dict[str, Any]:
        cleaned, golden = self.cleaned_data, {}
        for place, column in enumerate(self.columns):
            rule, by, typed = (cleaned.get(f"{part}-{place}", "") for part in ("rule", "by", "sources"))
            sources = tuple(filter(None, map(str.strip, typed.split(",")))) if rule == "preferred" else ()
            takes_column = rule in ("latest", "preferred")
            if takes_column and not by:
                self.add_error(
                    f"rule-{place}", f"Choose the column that holds the {'date' if rule == 'latest' else 'source'}."
                )
            elif rule == "preferred" and not sources:
                self.add_error(f"rule-{place}", "List the sources, the most trusted first.")
            elif rule:
                golden[column] = GoldenRule(rule, by if takes_column else None, sources)
        return cleaned | {"golden": golden}


def page(request: HttpRequest, pk: int) -> HttpResponse:
    run = _merging_run(pk)
    review = current(run)
    choice = survivorship(run, review)
    form = SurvivorsForm(request.POST or None, run.summary["columns"], choice)
    context: dict[str, Any] = {"run": run, "tab": "survivors", "form": form}
    chosen = {name: form.cleaned_data[name] for name in ("rule", "approved_only", "golden")} if form.is_valid() else {}
    # A cluster of middling size shows the rules at work, and quickly.
    if len(example := review.clusters.sort((review.clusters["size"] - 4).abs(), "pivot").head(1)):
        try:
            context["golden"] = golden_record(run, review.members_of(example["pivot"]), replace(choice, **chosen))
        except InputError as error:
            context["problem"] = without_flags(error)
    if chosen and "problem" not in context and "HX-Request" not in request.headers:
        _save(run, chosen | {"golden": {column: asdict(rule) for column, rule in chosen["golden"].items()}})
        messages.success(request, "Saved. The downloads now follow these rules.")
        return redirect("matching:survivors", pk)
    return render(request, "matching/match/survivors.html", context)


def golden(request: HttpRequest, pk: int, row: int) -> HttpResponse:
    run = _merging_run(pk)
    review = current(run)
    context: dict[str, Any] = {
        "run": run,
        "editable": run.is_current(),
        "problem": "This cluster has gone.",
    }
    if len(members := review.members_of([row])):
        try:
            context["golden"] = golden_record(run, members, survivorship(run, review))
        except InputError as error:
            context["problem"] = without_flags(error)
    return render(request, "matching/match/partials/golden.html", context)


@transaction.atomic
def _save(run: Run, chosen: dict[str, Any]) -> None:
    project = run.project
    project.lock()
    project.refresh_from_db()
    project.settings["survivors"] = chosen
    project.save(update_fields=["settings"])


def _merging_run(pk: int) -> Run:
    if (run := finished_run(pk, "match")).overlaps:
        raise Http404
    return run
