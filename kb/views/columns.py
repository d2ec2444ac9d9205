"""Making domains from a table's columns."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from kb import drafts
from kb.forms.columns import ColumnForms, TableForm
from kb.forms.domain import type_and_kind
from kb.guesses import guess_domains
from kb.models import KnowledgeBase
from kb.views.saving import posted
from tabular.errors import InputError


def from_columns(request: HttpRequest, kb_id: int) -> HttpResponse:
    kb = get_object_or_404(KnowledgeBase, pk=kb_id)
    table_form = TableForm(request.GET)
    if not (upload := table_form.chosen()):
        about = "Each column that you choose becomes a domain of the same name."
        page = {"heading": "Create domains from a table", "about": about, "cancel_url": kb.get_absolute_url()}
        return render(request, "kb/choose_table.html", {"kb": kb, "form": table_form} | page)

    guesses = guess_domains(upload.table(), drafts.to_document(kb))
    initial = [{"use": not guess.left_out, "name": guess.name, "type": guess.kind or guess.type} for guess in guesses]
    columns, refusal = ColumnForms(posted(request), initial=initial), None
    if columns.is_valid():
        chosen = [
            {"name": each["name"], **type_and_kind(each["type"])} for each in columns.cleaned_data if each.get("use")
        ]
        try:
            drafts.add_domains(kb, chosen)
        except InputError as error:
            refusal = str(error)
        else:
            request.session[f"sample-{kb.pk}"] = upload.pk  # The rule builder tries rules on this table.
            messages.success(request, f"Created {len(chosen)} domain{pluralize(len(chosen))} from “{upload.name}”.")
            return redirect(kb)
    rows = zip(guesses, columns, strict=False)
    context = {"kb": kb, "upload": upload, "columns": columns, "rows": rows, "refusal": refusal}
    return render(request, "kb/columns.html", context)
