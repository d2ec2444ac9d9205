"""Signing a run off by a random sample."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from matching.review import sign_off
from matching.review.clusters import current
from matching.views.runs import finished_run
from tabular.errors import InputError

SAMPLES_SHOWN = 10


class SampleForm(forms.Form):
    size = forms.IntegerField(
        min_value=1,
        max_value=2000,
        initial=100,
        label="Clusters to draw",
        help_text="With no fault in 100, under 3.7% are false merges; with none in 400, under 1%.",
    )


def page(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "match")
    review, editable = current(run), run.is_current()
    form = SampleForm(request.POST if request.method == "POST" else None)
    if editable and form.is_valid():
        try:
            sign_off.draw(run, review, form.cleaned_data["size"], request.user.get_username())
            return redirect(reverse("matching:review", args=[pk], query={"show": "sample"}))
        except InputError as error:
            form.add_error(None, str(error))
    estimates = [sign_off.estimate(sample, review) for sample in run.samples.all()[:SAMPLES_SHOWN]]
    context = {"run": run, "tab": "sign-off", "form": form, "editable": editable, "estimates": estimates}
    return render(request, "matching/match/sign_off.html", context)
