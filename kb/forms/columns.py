from django import forms

from kb.forms.domain import HOLDS
from tabular.models import Upload


class TableForm(forms.Form):
    table = forms.ModelChoiceField(Upload.objects.all(), required=False, empty_label="Choose a table")

    def chosen(self) -> Upload | None:
        return self.cleaned_data["table"] if self.is_valid() else None


class ColumnForm(forms.Form):
    use = forms.BooleanField(required=False)
    name = forms.CharField(required=False, widget=forms.TextInput({"aria-label": "Domain name", "maxlength": 200}))
    type = forms.ChoiceField(choices=HOLDS, widget=forms.Select({"aria-label": "Type"}))

    def clean(self) -> None:
        if self.cleaned_data.get("use") and not self.cleaned_data.get("name"):
            self.add_error("name", "Give the domain a name.")


ColumnForms = forms.formset_factory(ColumnForm, extra=0, max_num=5000)
