"""The forms of the upload and preview pages."""

from typing import Any, cast

from django import forms

from tabular import limits
from tabular.errors import InputError
from tabular.models import Upload
from tabular.options import SEPARATORS, Notation, ReadOptions, parse_widths
from tabular.preview import Original
from tabular.read import OPTIONS_OF

FIXED, OTHER = "fixed", "other"
SEPARATOR_LABELS = {
    "comma": "Comma",
    "semicolon": "Semicolon",
    "tab": "Tab",
    "pipe": "Vertical bar",
    "space": "Space",
    OTHER: "Another character",
    FIXED: "Fixed widths",
    "none": "One column",
}
QUOTING_LABELS = {
    "double": "Double quotes",
    "single": "Single quotes",
    "backslash": "Double quotes, with \\ to escape",
    "none": "None",
}
ENCODING_LABELS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16, little-endian",
    "utf-16-be": "UTF-16, big-endian",
    "cp1252": "Western (Windows-1252)",
    "iso8859-1": "Western (ISO 8859-1)",
    "iso8859-15": "Western (ISO 8859-15)",
    "cp850": "Western (DOS 850)",
    "mac-roman": "Western (Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp037": "Mainframe (EBCDIC 037)",
}
_SEPARATOR_NAMES = {character: name for name, character in SEPARATORS.items()}
_WHOLE_LINE = limits.CELL_CHARACTERS
_AS_CELLS_SHOW = ("", "As each column shows")


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text="CSV, TSV or fixed-width text, which may be gzipped; XLSX, XLS or ODS; or Parquet."
    )


class ReadingForm(forms.Form):
    """How to read one upload. It has only the fields that apply to the file."""

    name = forms.CharField(max_length=200)
    sheet = forms.ChoiceField(required=False)
    separator = forms.ChoiceField(required=False, label="Columns are separated by")
    character = forms.CharField(required=False, max_length=1, strip=False)
    widths = forms.CharField(required=False, label="Column widths")
    quoting = forms.ChoiceField(required=False)
    encoding = forms.ChoiceField(required=False)
    header_row = forms.IntegerField(required=False, min_value=0, max_value=10**6, help_text="0 if there is none.")
    date_order = forms.ChoiceField(
        required=False,
        choices=[_AS_CELLS_SHOW, ("day-first", "Day first: 31/12/2021"), ("month-first", "Month first: 12/31/2021")],
    )
    decimal_mark = forms.ChoiceField(
        required=False, choices=[_AS_CELLS_SHOW, (".", "Point: 1,234.5"), (",", "Comma: 1.234,5")]
    )

    def __init__(self, upload: Upload, original: Original, in_use: bool, data: Any = None) -> None:
        super().__init__(data, initial=_initial(upload))
        self.upload, self.original, self.in_use = upload, original, in_use
        found = upload.found
        self._offer("sheet", {name: name for name in original.sheets}, found.get("sheet"))
        self._offer("separator", SEPARATOR_LABELS, _SEPARATOR_NAMES.get(found.get("separator")))
        self._offer("quoting", QUOTING_LABELS, found.get("quoting"))
        self._offer("encoding", ENCODING_LABELS, found.get("encoding"))
        self.fields["header_row"].widget.attrs["placeholder"] = self._automatic("header_row", found.get("header_row"))

        wanted = {"name", "date_order", "decimal_mark", *OPTIONS_OF[original.kind or "frame"]}
        separator = self.initial["separator"] if in_use else self["separator"].value()
        wanted -= {"quoting"} if separator == FIXED else {"widths"}
        wanted |= {"character"} if separator == OTHER else set()
        self.fields = {name: field for name, field in self.fields.items() if name in wanted}
        for name, field in self.fields.items():
            is_open = name == "name" or (name in ("date_order", "decimal_mark") and not self.initial[name])
            field.disabled = in_use and not is_open

    def clean(self) -> None:
        values = self.cleaned_data
        self.notation = Notation(values.get("date_order") or None, values.get("decimal_mark") or None)
        separator, widths = values.get("separator"), None
        try:
            if separator == FIXED:
                # Choosing fixed widths starts from a guess; clearing the widths leaves no break.
                guess = () if "widths" in self.data else self.original.widths
                separator, widths = None, parse_widths(values.get("widths", "")) or guess or (_WHOLE_LINE,)
            elif separator == OTHER and not (separator := values.get("character")):
                raise InputError("Type the character that separates the columns.")
            chosen = {name: values.get(name) or None for name in ("sheet", "encoding", "quoting")}
            options = ReadOptions(
                separator=separator or None, widths=widths, header_row=values.get("header_row"), **chosen
            )
        except InputError as error:
            self.add_error(next((name for name in ("character", "widths") if name in self.fields), None), str(error))
        else:
            self.options = self.upload.options if self.in_use or not self.original.kind else options

    def _offer(self, name: str, labels: dict[str, str], found: str | None) -> None:
        if chosen := self.initial.get(name):
            labels = {chosen: chosen} | labels if chosen not in labels else labels
        automatic = self._automatic(name, labels.get(found or "", found))
        cast(forms.ChoiceField, self.fields[name]).choices = [("", automatic), *labels.items()]

    def _automatic(self, name: str, found: object) -> str:
        return "Automatic" if found is None or name in self.upload.chosen else f"{found} (found)"


def _initial(upload: Upload) -> dict[str, Any]:
    character = upload.options.separator_character
    widths = upload.options.widths
    return {
        **upload.chosen,
        "name": upload.name,
        "separator": FIXED if widths else None if character is None else _SEPARATOR_NAMES.get(character, OTHER),
        "character": character,
        "widths": ", ".join(str(width) for width in widths or () if width != _WHOLE_LINE),
        "date_order": upload.date_order,
        "decimal_mark": upload.decimal_mark,
    }
