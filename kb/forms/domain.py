from typing import Any

from django import forms

from kb.forms.bases import name_field
from kb.forms.lines import one_line, read_lines, write_lines
from kb.forms.part import PartForm, must_agree_field
from kb.models import Domain


def _list_field(label: str, example: str, help_text: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 4, "placeholder": example, "spellcheck": "false"})
    return forms.CharField(label=label, required=False, strip=False, widget=widget, help_text=help_text)


class DomainForm(PartForm):
    keys = ("name", "type", "missing", "terms", "synonyms", "must_agree")
    name = name_field()
    type = forms.ChoiceField(
        choices=Domain.Type.choices,
        help_text="Numbers and dates can match within a tolerance. Keep codes, such as postcodes and phones, as text.",
    )
    missing = _list_field(
        "Missing values", "unknown\nn/a", "Values that mean “no value”, one on each line. Empty cells always do."
    )
    terms = _list_field(
        "Terms",
        "Inc = Incorporated\nSt = Street",
        "Whole words that are rewritten inside a value, one on each line. Leave the right side empty to drop a word.",
    )
    synonyms = _list_field(
        "Synonyms",
        "Washington = WA = Wash.",
        "Whole values that mean the same: the leading value, then its other spellings. "
        "You can paste rows from a spreadsheet here and under Terms.",
    )
    must_agree = must_agree_field()

    def __init__(self, domain: Domain, data: Any) -> None:
        initial = {
            "name": domain.name,
            "type": domain.type,
            "missing": "\n".join(map(one_line, domain.missing)),
            "terms": write_lines(domain.terms.items()),
            "synonyms": write_lines([leader, *(others or [""])] for leader, others in domain.synonyms.items()),
        }
        super().__init__(domain, data, initial | {"must_agree": domain.must_agree})

    def clean_missing(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["missing"].splitlines() if line.strip()]

    def clean_terms(self) -> dict[str, str]:
        terms: dict[str, str] = {}
        for number, (term, *replacements) in read_lines(self.cleaned_data["terms"]):
            if len(replacements) != 1:
                raise forms.ValidationError(f"Line {number} needs one = sign, as in: Inc = Incorporated")
            if terms.setdefault(term, replacements[0]) != replacements[0]:
                raise forms.ValidationError(f"Line {number} gives '{term}' a second replacement.")
        return terms

    def clean_synonyms(self) -> dict[str, list[str]]:
        synonyms: dict[str, list[str]] = {}
        for number, (leader, *others) in read_lines(self.cleaned_data["synonyms"]):
            if not others:
                raise forms.ValidationError(f"Line {number} needs = between its values, as in: Washington = WA")
            synonyms.setdefault(leader, []).extend(filter(None, others))
        return synonyms
