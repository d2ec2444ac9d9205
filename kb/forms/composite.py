from typing import Any

from django import forms

from kb.forms.bases import name_field
from kb.forms.part import PartForm, must_agree_field
from kb.models import Composite
from kb.parts import Data, part_data

DELIMITERS = {"Comma": ",", "Semicolon": ";", "Space": " ", "Tab": "\t", "Line break": "\n"}
SPARE_PLACES = 4


class CompositeForm(PartForm):
    keys = ("name", "domains", "parse", "delimiter", "must_agree")
    name = name_field()
    parse = forms.ChoiceField(
        label="Split a column",
        choices=Composite.Parsing.choices,
        help_text="For a column that holds all the members. Known values sort out “John B. Doe” and “Doe, John”.",
    )
    delimiter = forms.ChoiceField(
        label="Separated by",
        choices=[(name, name) for name in (*DELIMITERS, "Other")],
    )
    other = forms.CharField(label="Other separator", required=False, strip=False)
    must_agree = must_agree_field()

    def __init__(self, composite: Composite, data: Any) -> None:
        named = next((name for name, text in DELIMITERS.items() if text == composite.delimiter), None)
        initial = {"name": composite.name, "delimiter": named or "Other", "other": "" if named else composite.delimiter}
        super().__init__(composite, data, initial | {"parse": composite.parse, "must_agree": composite.must_agree})
        members = dict(enumerate(part_data(composite)["domains"] if composite.pk else []))
        names = [domain.name for domain in composite.knowledge_base.domains.all()]
        for place in range(min(len(names), len(members) + SPARE_PLACES)):
            self.fields[f"member_{place}"] = forms.ChoiceField(
                label=f"Member {place + 1}",
                choices=[("", "None"), *zip(names, names, strict=True)],
                initial=members.get(place),
                required=False,
            )

    def members(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("member_")]

    def part_data(self) -> Data:
        typed = self.cleaned_data
        return {
            "name": typed["name"],
            "domains": [typed[field.name] for field in self.members() if typed[field.name]],
            "parse": typed["parse"],
            "delimiter": DELIMITERS.get(typed["delimiter"], typed["other"]),
            "must_agree": typed["must_agree"],
        }
