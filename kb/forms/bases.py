from django import forms

from kb.document import Document, check
from kb.starters import STARTERS, starter
from kb.yaml_file import from_yaml
from tabular.errors import InputError

LARGEST_FILE_MB = 50


def name_field() -> forms.CharField:
    return forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}))


class NameForm(forms.Form):
    name = name_field()


class CreateForm(NameForm):
    starter = forms.ChoiceField(
        label="Start from",
        choices={
            "": "Nothing: I will make domains from my table's columns",
            **{name: name.title() for name in STARTERS},
        },
        help_text="A starter comes with domains of ready-made types, and matching rules for them.",
        required=False,
        initial="",
        widget=forms.RadioSelect,
    )

    def document(self) -> Document:
        name = self.cleaned_data["starter"]
        return starter(name) if name else check({"name": self.cleaned_data["name"]})


class DraftForm(forms.Form):
    """For replacing a whole draft: which state of it the user saw."""

    stamp = forms.CharField(widget=forms.HiddenInput)


class FileForm(forms.Form):
    document = forms.FileField(label="YAML file", widget=forms.FileInput({"accept": ".yaml,.yml"}))

    def clean_document(self) -> Document:
        file = self.cleaned_data["document"]
        if file.size > LARGEST_FILE_MB * 2**20:
            raise forms.ValidationError(f"The file is larger than {LARGEST_FILE_MB} MB.")
        try:
            return from_yaml(file.read())
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class ImportForm(FileForm):
    name = forms.CharField(max_length=200, required=False, help_text="Leave this empty to use the name in the file.")


class ReplaceForm(FileForm, DraftForm):
    pass
