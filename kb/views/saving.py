"""What every form page does with a POST."""

from collections.abc import Callable

from django import forms
from django.http import HttpRequest, QueryDict

from tabular.errors import InputError


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def saved(form: forms.Form, save: Callable[[], object]) -> bool:
    """Whether the form was valid and `save` took it. If not, the form keeps what was typed and shows why."""
    if form.is_valid():
        try:
            save()
        except InputError as error:
            form.add_error(None, str(error))
    return form.is_valid()
