from django import forms

from kb.document import Document
from kb.yaml_file import from_yaml
from tabular.errors import InputError

LARGEST_FILE_MB = 20


def name_field() -> forms.CharField:
    return forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}))


class NameForm(forms.Form):
    name = name_field()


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
