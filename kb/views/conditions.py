"""Domain rules and cross-domain rules, and trying one on sample values."""

import polars as pl
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from kb import drafts
from kb.changes import in_words
from kb.cross_rules import breaches
from kb.document import check
from kb.forms.conditions import ConditionalForm, CrossRuleForm, DomainRuleForm
from kb.forms.lines import read_lines, read_values
from kb.models import Composite, Domain
from kb.parts import Data, part_data
from kb.recognise import recognise
from kb.views.parts import find_part, save_form
from kb.views.saving import posted, saved
from tabular.errors import InputError
from tabular.options import Notation

Holder = Domain | Composite
MOST_SAMPLES = 200


def index(request: HttpRequest, model: type[Holder], kb_id: int, pk: int) -> HttpResponse:
    part = _holder(model, kb_id, pk)
    rules = [(rule["name"], _sentence(rule)) for rule in part_data(part)["rules"]]
    return render(request, "kb/conditional_rules.html", _context(part) | {"rules": rules})


def edit(request: HttpRequest, model: type[Holder], kb_id: int, pk: int, place: int | None = None) -> HttpResponse:
    part = _holder(model, kb_id, pk)
    form = _form(part, place, posted(request))
    if saved(form, lambda: save_form(form)):
        messages.success(request, f"Saved the rule “{form.cleaned_data['name']}”.")
        return redirect(_list_url(part))
    page = {"form": form, "heading": form.rule.get("name", "New rule"), "cancel_url": _list_url(part)}
    return render(request, "kb/conditional_rule.html", _context(part) | page)


@require_POST
def delete(request: HttpRequest, model: type[Holder], kb_id: int, pk: int) -> HttpResponse:
    part, name = _holder(model, kb_id, pk), request.POST.get("name")
    drafts.change_part(part, lambda now: {"rules": [rule for rule in part_data(now)["rules"] if rule["name"] != name]})
    messages.success(request, f"Deleted the rule “{name}”.")
    return redirect(_list_url(part))


@require_POST
def try_out(request: HttpRequest, model: type[Holder], kb_id: int, pk: int) -> HttpResponse:
    part = _holder(model, kb_id, pk)
    if not request.POST.get("samples", "").strip():  # A rule that is only begun is no mistake yet.
        return render(request, "kb/partials/verdicts.html")
    form = _form(part, None, request.POST.dict() | {"name": request.POST.get("name", "").strip() or "Unnamed"})
    try:
        if not form.is_valid():
            raise InputError("The rule cannot be tried as it stands.")
        samples, data = form.cleaned_data["samples"], part_data(part) | {"rules": [form.rule_data()]}
        context = {
            "verdicts": _try_values(data, samples) if isinstance(part, Domain) else _try_pairs(part, data, samples)
        }
    except (InputError, ValidationError) as error:
        return render(request, "kb/partials/verdicts.html", {"problem": getattr(error, "message", error)})
    return render(request, "kb/partials/verdicts.html", context)


def _try_values(data: Data, samples: str) -> list[tuple[str, str]]:
    values = pl.Series(read_values(samples)[:MOST_SAMPLES], dtype=pl.String)
    (domain,) = check({"name": "Trial", "domains": [data]}, stored=True).domains
    passes = recognise(values, domain).meets(domain.rules[0].conditions)
    return list(zip(values, ({True: "Valid", False: "Invalid", None: "Missing"}[each] for each in passes), strict=True))


def _try_pairs(composite: Composite, data: Data, samples: str) -> list[tuple[str, str]]:
    document = drafts.document_of_one(composite.knowledge_base, Composite, data)
    (rule,) = document.composites[0].rules
    pairs = [(*values, "")[:2] for _, values in read_lines(samples)][:MOST_SAMPLES]
    cells = pl.DataFrame(pairs, dict.fromkeys((rule.if_.domain, rule.then.domain), pl.String), orient="row").to_dict()
    (breach,) = breaches(cells, document, Notation())
    return [
        (" = ".join(pair), "Valid" if not breaks else f"Corrected to {output}" if rule.correction else "Invalid")
        for pair, breaks, output in zip(pairs, breach.rows, cells[rule.then.domain], strict=True)
    ]


def _holder(model: type[Holder], kb_id: int, pk: int) -> Holder:
    part = find_part(model, kb_id, pk)
    return part.source if isinstance(part, Domain) else part


def _form(part: Holder, place: int | None, data: object) -> ConditionalForm:
    return DomainRuleForm(part, place, data) if isinstance(part, Domain) else CrossRuleForm(part, place, data)


def _context(part: Holder) -> Data:
    return {"kb": part.knowledge_base, "part": part, "kind": part._meta.model_name, "list_url": _list_url(part)}


def _list_url(part: Holder) -> str:
    return reverse(f"kb:{part._meta.model_name}-rules", args=[part.knowledge_base_id, part.pk])


def _sentence(rule: Data) -> str:
    if "conditions" in rule:
        return f"A valid value {in_words(rule['conditions'])}"
    return f"If {in_words(rule['if'])}, then {in_words(rule['then'])}"
