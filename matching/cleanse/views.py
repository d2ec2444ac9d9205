"""A cleansing project's pages."""

import polars as pl
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from kb.words import words
from matching import runs
from matching.cleanse import review
from matching.cleanse.forms import CleanseForm
from matching.cleanse.run import as_reviewed
from matching.engine.cleansing.verdicts import CORRECT, CORRECTED, INVALID, NEW, STATUSES, SUGGESTED
from matching.learn.proposals import proposals_page
from matching.models import Project, Run
from matching.review.differences import highlighted
from matching.views.runs import finished_run

PAGE_SIZE = 50
REVIEWED = "Reviewed"
VIEWS = (SUGGESTED, INVALID, NEW, CORRECTED, CORRECT, REVIEWED)
# The words on the buttons that agree and disagree with each verdict.
BUTTONS = {INVALID: ("Confirm", "Is valid"), NEW: ("Is correct", "Is invalid"), CORRECT: ("Confirm", "Is invalid")}


def set_up(request: HttpRequest, project: Project) -> HttpResponse:
    submitted = request.method == "POST" and "HX-Request" not in request.headers
    form, who = CleanseForm(project, (request.POST or request.GET).dict(), bound=submitted), request.user.get_username()
    if form.is_valid():
        with transaction.atomic():
            return redirect(runs.start(form.apply(who), who))
    back = request.path + (f"?knowledge_base={form.kb.pk}" if form.kb else "")
    context = {"form": form, "project": project, "upload_url": reverse("tabular:upload", query={"next": back})}
    return render(request, "matching/cleanse/set_up.html", context)


def results(request: HttpRequest, run: Run) -> HttpResponse:
    """The summary is the run's own; the review and the downloads take the decisions into account."""
    order = STATUSES[::-1]
    domains = [
        (name, [(status, run.summary["domains"][name][status]) for status in order]) for name in run.summary["order"]
    ]
    records = [(status, run.summary["records"][status]) for status in order]
    return render(request, "matching/cleanse/results.html", {"run": run, "domains": domains, "records": records})


def values(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "cleanse")
    domain = _domain(request, run)
    verdicts = as_reviewed(run, domain).with_row_index("place").drop_nulls("source")
    verdicts = verdicts.with_columns(
        view=pl.when("decided").then(pl.lit(REVIEWED)).otherwise(pl.col("status").cast(pl.String)),
        proposed=pl.when("decided").then("output").otherwise(pl.coalesce("suggestion", "output")),
    )
    counts = dict(verdicts["view"].value_counts().iter_rows())
    view = request.GET["view"] if request.GET.get("view") in VIEWS else next(filter(counts.get, VIEWS), SUGGESTED)
    found = verdicts.filter(view=view)
    if wanted := words(pl.Series([request.GET.get("q", "")]))[0]:
        holds = [words(found[name]).str.contains(wanted, literal=True) for name in ("source", "proposed")]
        found = found.filter(holds[0] | holds[1])
    if request.method == "POST":
        _act(request, run, domain, found)
        return redirect(request.get_full_path())
    page = Paginator(range(len(found)), PAGE_SIZE).get_page(request.GET.get("page"))
    order = ["confidence", "rows"] if view == SUGGESTED else ["rows"]
    ordered = found.lazy().sort(*(-pl.col(name) for name in order), "source")
    shown = ordered.slice((page.number - 1) * PAGE_SIZE, PAGE_SIZE).collect().to_dicts()
    context = {
        "run": run,
        "tab": "values",
        "domain": domain,
        "view": view,
        "views": [(each, counts.get(each, 0)) for each in VIEWS],
        "buttons": BUTTONS.get(view, ("Approve", "Reject")),
        "page": page,
        "values": [value | {"marked": highlighted(value["source"], value["proposed"])} for value in shown],
    }
    return render(request, "matching/cleanse/values.html", context)


def teach(request: HttpRequest, pk: int) -> HttpResponse:
    run = finished_run(pk, "cleanse")
    name, kb = _domain(request, run), run.project.knowledge_base
    domain = kb.domains.filter(name=name).first() if kb else None
    context = {"run": run, "tab": "teach", "name": name}
    return proposals_page(request, "matching/cleanse/teach.html", domain, review.lessons(run, name), context)


def _domain(request: HttpRequest, run: Run) -> str:
    """The one asked for, or else the first that has suggestions."""
    names: list[str] = run.summary["order"]
    suggesting = next((name for name in names if run.summary["domains"][name][SUGGESTED]), names[0])
    return request.GET["domain"] if request.GET.get("domain") in names else suggesting


def _act(request: HttpRequest, run: Run, domain: str, found: pl.DataFrame) -> None:
    """A button's value is `all`, `ticked` or one value's place. Only values that are still in view are acted on."""
    action = next((name for name in ("reject", "undo") if name in request.POST), "approve")
    target = request.POST.get(action, "ticked")
    typed = {
        name.removeprefix("output-"): text.strip()
        for name, text in request.POST.dict().items()
        if name.startswith("output-")
    }
    found = found.with_columns(
        typed=pl.col("place").cast(pl.String).replace_strict(typed, default=None, return_dtype=pl.String)
    )
    # A text box holds no line breaks, so their loss is no edit.
    edited = pl.col("typed") != pl.col("proposed").fill_null("").str.replace_all("[\r\n]", "").str.strip_chars()
    if target != "all":
        named = (
            pl.col("place").cast(pl.String).is_in(request.POST.getlist("ticked") if target == "ticked" else [target])
        )
        found = found.filter(named | (edited & (action == "approve") & (target == "ticked")))
    if action == "approve":
        outputs = found.select("place", pl.when(edited).then(pl.col("typed").replace("", None)).otherwise("proposed"))
        review.approve(run, domain, dict(outputs.iter_rows()))
    else:
        (review.reject if action == "reject" else review.undo)(run, domain, found["place"].to_list())
