from typing import Any

from django import forms

from kb.forms.bases import name_field
from kb.forms.lines import lines_field, one_line, read_pairs, read_values, write_lines
from kb.forms.part import PartForm, must_agree_field
from kb.models import Domain
from kb.parts import Data, editable_data

# One list offers both, since a ready-made kind is always text.
HOLDS = [("Plain", Domain.Type.choices), ("Ready-made", Domain.Kind.choices)]


def type_and_kind(holds: str) -> Data:
    return {"type": "text", "kind": holds} if holds in Domain.Kind else {"type": holds, "kind": None}


class DomainForm(PartForm):
    keys = ("name", "linked_to", "type", "kind", "complete", "missing", "terms", "must_agree")
    name = name_field()
    linked_to = forms.ChoiceField()  # Its choices are the knowledge base's.
    type = forms.ChoiceField(
        choices=HOLDS,
        help_text="Numbers and dates can match within a tolerance. "
        "A ready-made type knows the usual spellings, such as nicknames, legal forms and dialling codes.",
    )
    missing = lines_field(
        "Missing values", "unknown\nn/a", "Values that mean “no value”, one on each line. Empty cells always do."
    )
    terms = lines_field(
        "Terms",
        "Inc = Incorporated\nSt = Street",
        "Whole words that are rewritten inside a value, one on each line. Leave the right side empty to drop a word.",
    )
    complete = forms.BooleanField(
        label="The list of values is complete",
        required=False,
        help_text="Cleansing then corrects a clear near match by itself. Otherwise it only suggests it.",
    )
    must_agree = must_agree_field()

    def __init__(self, domain: Domain, data: Any) -> None:
        typed = {
            "type": domain.kind or domain.type,
            "missing": "\n".join(map(one_line, domain.missing)),
            "terms": write_lines(domain.terms.items()),
        }
        super().__init__(domain, data, editable_data(domain) | typed)
        sources = domain.knowledge_base.domains.filter(linked_to=None).exclude(pk=domain.pk)
        self.fields["linked_to"] = forms.ChoiceField(
            label="Knowledge",
            choices=[
                ("", "Its own"),
                *((name, f"Linked to {name}") for name in sources.values_list("name", flat=True)),
            ],
            required=False,
            help_text="Link two domains, such as a billing and a delivery city, and they share one body of knowledge.",
        )

    def clean_missing(self) -> list[str]:
        return read_values(self.cleaned_data["missing"])

    def clean_terms(self) -> dict[str, str]:
        return read_pairs(self.cleaned_data["terms"], "Inc = Incorporated")

    def part_data(self) -> Data:
        typed = self.cleaned_data
        typed |= type_and_kind("text" if typed["linked_to"] else typed["type"])
        typed |= {"linked_to": typed["linked_to"] or None, "complete": typed["complete"] and not typed["linked_to"]}
        return super().part_data()
