"""The forms of domain rules and cross-domain rules."""

from typing import Any

from django import forms

from kb.changes import TESTS
from kb.forms.bases import name_field
from kb.forms.lines import one_line, read_values
from kb.forms.part import PartForm
from kb.models import Composite, Domain
from kb.parts import Data, part_data


class ConditionForm(forms.Form):
    join = forms.ChoiceField(label="Joined by", choices=[("and", "and"), ("or", "or")])
    test = forms.ChoiceField(label="The value", choices=TESTS)
    value = forms.CharField(label="This", required=False, strip=False)
    values = forms.CharField(label="These, one on each line", required=False, widget=forms.Textarea({"rows": 3}))

    def condition_data(self) -> Data:
        typed, test = self.cleaned_data, self.cleaned_data["test"]
        listed = test.endswith("in-list")
        value = "" if listed or test.startswith("is-") else typed["value"]
        return {
            "join": typed["join"],
            "test": test,
            "value": value,
            "values": read_values(typed["values"]) if listed else [],
        }


ConditionForms = forms.formset_factory(ConditionForm, extra=0, can_delete=True)


class ConditionalForm(PartForm):
    """Edits the rule at one `place` among a part's rules, or adds one."""

    keys = ("rules",)
    name = name_field()
    samples = forms.CharField(required=False, strip=False, widget=forms.Textarea({"rows": 6, "form": "conditions"}))

    def __init__(self, part: Domain | Composite, place: int | None, data: Any) -> None:
        self.place, self.rules = place, part_data(part)["rules"]
        self.rule = {} if place is None or place >= len(self.rules) else self.rules[place]
        super().__init__(part, data, {"name": self.rule.get("name")})
        self.formsets: dict[str, forms.BaseFormSet[ConditionForm]] = {}

    def add_formset(self, prefix: str, holder: Data) -> None:
        initial = [
            condition | {"values": "\n".join(map(one_line, condition.get("values", [])))}
            for condition in holder.get("conditions", [{"test": "equal"}])
        ]
        data = self.data if self.is_bound else None
        self.formsets[prefix] = ConditionForms(data, initial=None if data else initial, prefix=prefix)

    def clean(self) -> None:
        if not all(formset.is_valid() for formset in self.formsets.values()):
            raise forms.ValidationError("The conditions did not arrive whole. Reload the page.")

    def conditions(self, prefix: str) -> list[Data]:
        kept = (form for form in self.formsets[prefix] if form.has_changed() and not form["DELETE"].value())
        return [form.condition_data() for form in kept]

    def rule_data(self) -> Data:
        raise NotImplementedError

    def part_data(self) -> Data:
        rules = list((self.cleaned_data["seen"] or {"rules": self.rules})["rules"])
        place = len(rules) if self.place is None else self.place
        rules[place : place + 1] = [self.rule_data()]
        return {"rules": rules}


class DomainRuleForm(ConditionalForm):
    def __init__(self, domain: Domain, place: int | None, data: Any) -> None:
        super().__init__(domain, place, data)
        self.add_formset("conditions", self.rule)
        self.fields["samples"].label = "Sample values, one on each line"
        self.initial["samples"] = "\n".join(map(one_line, domain.values[:5]))

    def rule_data(self) -> Data:
        return {"name": self.cleaned_data["name"], "conditions": self.conditions("conditions")}


class CrossRuleForm(ConditionalForm):
    def __init__(self, composite: Composite, place: int | None, data: Any) -> None:
        super().__init__(composite, place, data)
        members = part_data(composite)["domains"]
        for side, member in zip(("if", "then"), members, strict=False):
            clause = self.rule.get(side, {"domain": member})
            choices = [(name, name) for name in members]
            self.fields[side] = forms.ChoiceField(label=side.title(), choices=choices, initial=clause["domain"])
            self.add_formset(side, clause)
        self.fields["samples"].label = "Sample pairs, one on each line"
        self.fields["samples"].help_text = "The “if” member's value, then the other's: Leeds = France"

    def rule_data(self) -> Data:
        clauses = {
            side: {"domain": self.cleaned_data[side], "conditions": self.conditions(side)} for side in self.formsets
        }
        return {"name": self.cleaned_data["name"], **clauses}
