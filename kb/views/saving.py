"""What every form page does with a POST."""

from collections.abc import Callable
from typing import TypeVar

from django import forms
from django.http import HttpRequest, QueryDict

from tabular.errors import InputError

T = TypeVar("T")


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def saved(form: forms.Form, save: Callable[[], T]) -> T | None:
    """What `save` returns for a valid form. Otherwise None, and the form keeps what was typed and shows why."""
    try:
        return save() if form.is_valid() else None
    except InputError as error:
        form.add_error(None, str(error))
        return None
