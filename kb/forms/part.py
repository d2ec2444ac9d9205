import json
from typing import Any

from django import forms

from kb.parts import Data, Part, editable_data


class PartForm(forms.Form):
    """Edits some keys of a domain, composite or rule, and remembers what they held when the page was opened."""

    keys: tuple[str, ...]
    seen = forms.JSONField(required=False, widget=forms.HiddenInput)

    def __init__(self, part: Part, data: Any, initial: Data) -> None:
        self.part = part
        stored = editable_data(part) if part.pk else None
        super().__init__(data, initial=initial | {"seen": stored and {key: stored[key] for key in self.keys}})

    def part_data(self) -> Data:
        return {key: self.cleaned_data[key] for key in self.keys}

    def clean_seen(self) -> Data | None:
        seen = self.cleaned_data["seen"]
        if seen is not None and not (isinstance(seen, dict) and seen.keys() == set(self.keys)):
            raise forms.ValidationError("The page is out of date. Reload it.")
        return seen

    def catch_up(self, seen: Data) -> None:
        """The user has been told of someone else's change, so saving again may replace it."""
        self.data = {**dict(self.data.items()), "seen": json.dumps(seen)}


def must_agree_field() -> forms.BooleanField:
    return forms.BooleanField(
        required=False, help_text="Rows with different values here never share a cluster, whatever they score."
    )
