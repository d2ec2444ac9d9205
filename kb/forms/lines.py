"""A domain's lists as lines of text: `Washington = WA = Wash.`"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

from django import forms
from django.core.exceptions import ValidationError


def lines_field(label: str, example: str, help_text: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 4, "placeholder": example, "spellcheck": "false"})
    return forms.CharField(label=label, required=False, strip=False, widget=widget, help_text=help_text)


def read_values(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def read_pairs(text: str, example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for number, (old, *news) in read_lines(text):
        if len(news) != 1:
            raise ValidationError(f"Line {number} needs one = sign, as in: {example}")
        if pairs.setdefault(old, news[0]) != news[0]:
            raise ValidationError(f"Line {number} gives '{old}' a second replacement.")
    return pairs


def read_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each filled line's number and values. A tab separates too, so that cells can be pasted from a spreadsheet."""
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            try:
                values = next(csv.reader([line.replace("\t", "=")], delimiter="=", skipinitialspace=True))
            except csv.Error:
                raise ValidationError(f"Line {number} is too long.") from None
            yield number, [value.strip() for value in values]


def write_lines(lines: Iterable[Sequence[str]]) -> str:
    return "\n".join(" = ".join(map(_quoted, values)) for values in lines)


def one_line(value: str) -> str:
    return re.sub(r"\s", " ", value)


def _quoted(value: str) -> str:
    value = one_line(value).strip()
    return '"' + value.replace('"', '""') + '"' if "=" in value or value.startswith('"') else value
