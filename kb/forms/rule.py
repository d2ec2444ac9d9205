from collections.abc import Mapping
from typing import Any

from django import forms

from kb import document, drafts
from kb.document import Document
from kb.forms.bases import name_field
from kb.forms.part import PartForm
from kb.models import Element, KnowledgeBase, Rule
from kb.parts import Data, part_data
from tabular.errors import InputError

_DEFAULTS = {key: field.default for key, field in document.Element.model_fields.items() if key != "domain"}


class PlainNumber(forms.NumberInput):
    def format_value(self, value: Any) -> str | None:
        return None if value in (None, "") else str(value).removesuffix(".0")


class LevelsField(forms.CharField):
    """Typed as `0: 30, 80: 55, 100: 100`."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return ", ".join(f"{similarity}: {score:g}" for similarity, score in value.items())

    def clean(self, value: Any) -> dict[str, float]:
        levels = [level.split(":") for level in super().clean(value).split(",") if level.strip()]
        try:
            return {f"{float(similarity):g}": float(score) for similarity, score in levels}
        except ValueError:
            raise forms.ValidationError("Write each as similarity: score, such as 0: 30, 80: 55, 100: 100.") from None


class ElementForm(forms.Form):
    domain = forms.ChoiceField()  # Its choices are the knowledge base's.
    match = forms.ChoiceField(choices=Element.Match.choices, initial=Element.Match.SIMILAR)
    weight = forms.FloatField(required=False, widget=PlainNumber({"min": 0, "max": 100}))
    comparer = forms.ChoiceField(label="Compare by", choices=Element.Comparer.choices, required=False)
    tolerance = forms.CharField(required=False)
    if_missing = forms.ChoiceField(label="A missing value", choices=Element.IfMissing.choices, required=False)
    levels = LevelsField(required=False, widget=forms.TextInput({"placeholder": "Optional. 0: 30, 80: 55, 100: 100"}))
    rarity = forms.BooleanField(label="Common values count less", required=False)

    def __init__(self, *, types: dict[str, str], **options: Any) -> None:
        super().__init__(**options)
        self.types = types
        self.fields["domain"] = forms.ChoiceField(choices=[(name, name) for name in types])

    def element_data(self) -> Data:
        """Only the options that the page shows. Hidden ones keep what was typed, in case the user changes back."""
        typed = self.cleaned_data
        keys = ["domain", "match"]
        if typed["match"] != Element.Match.PREREQUISITE:
            keys += ["weight", "if_missing", "levels", "rarity"]
        if typed["match"] == Element.Match.SIMILAR:
            by_letters = self.types[typed["domain"]] == "text" or typed["comparer"] == Element.Comparer.EDIT_DISTANCE
            keys.append("comparer" if by_letters else "tolerance")
        return _DEFAULTS | {key: typed[key] for key in keys if typed[key] not in ("", None)}


ElementForms = forms.formset_factory(ElementForm, extra=0, can_delete=True)


class RuleForm(PartForm):
    keys = ("name", "min_score", "elements")
    name = name_field()
    min_score = forms.FloatField(label="Minimum score", widget=PlainNumber({"min": 50, "max": 100}))

    def __init__(self, rule: Rule, data: Any) -> None:
        kb = rule.knowledge_base
        self.types = {domain.name: domain.source.type for domain in kb.domains.all()} | {
            each.name: "text" for each in kb.composites.all()
        }
        initial = part_data(rule) if rule.pk else self._first_guess(rule)
        super().__init__(rule, data, initial)
        self.elements = ElementForms(
            data, initial=None if data else initial["elements"], prefix="elements", form_kwargs={"types": self.types}
        )

    def _first_guess(self, rule: Rule) -> Data:
        return {
            "name": f"Rule {rule.knowledge_base.rules.count() + 1}",
            "min_score": rule.min_score,
            "elements": [{"domain": name, "weight": 100} for name in list(self.types)[:1]],
        }

    def clean(self) -> None:
        if not self.elements.is_valid():
            raise forms.ValidationError(self._element_problem())

    def _element_problem(self) -> str:
        for number, element in enumerate(self._kept(), 1):
            for field in element:
                if field.errors:
                    return f"Element {number}, {str(field.label).lower()}: {field.errors[0]}"
        return "The elements did not arrive whole. Reload the page."

    def _kept(self) -> list[ElementForm]:
        return [element for element in self.elements if element.has_changed() and not element["DELETE"].value()]

    def part_data(self) -> Data:
        self.cleaned_data["elements"] = [element.element_data() for element in self._kept()]
        return super().part_data()


def unsaved_rule(kb: KnowledgeBase, post: Mapping[str, Any]) -> Document:
    """The draft's domains and composites with just the rule that the builder posted. Raises InputError."""
    # A rule can be tried before it has a name.
    typed = {key: post[key] for key in post} | {"name": post.get("name", "").strip() or "Unnamed"}
    form = RuleForm(Rule(knowledge_base=kb), typed)
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise InputError(f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0]))
    return drafts.document_of_one(kb, Rule, form.part_data())
