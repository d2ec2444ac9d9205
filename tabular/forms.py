"""The forms of the upload and preview pages."""

from django import forms


class UploadForm(forms.Form):
    file = forms.FileField(help_text="CSV, TSV, fixed-width text, XLSX, XLS, ODS or Parquet; text may be gzipped.")
