"""The rule builder."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from kb import drafts
from kb.forms.rule import RuleForm
from kb.models import Rule
from kb.views.parts import edit, find_part
from kb.views.saving import posted


def edit_rule(request: HttpRequest, kb_id: int, pk: int | None = None) -> HttpResponse:
    rule = find_part(Rule, kb_id, pk)
    return edit(request, rule, RuleForm(rule, posted(request)))


@require_POST
def move(request: HttpRequest, kb_id: int, pk: int) -> HttpResponse:
    rule = find_part(Rule, kb_id, pk)
    drafts.move_rule(rule, earlier="earlier" in request.POST)
    return redirect(f"{rule.knowledge_base.get_absolute_url()}#rules")
