"""The administrator's pages about saved database connections."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from access.models import User
from access.roles import Role
from kb.views.saving import posted
from matching.models import Connection
from matching.nightly import connections
from tabular.errors import InputError

_GRANTEES = User.objects.exclude(role=Role.ADMINISTRATOR)


class NeverShownAgain(forms.PasswordInput):
    input_type = "text"  # Readable while it is typed, but never sent back to the browser.


class ConnectionForm(forms.ModelForm):  # type: ignore[type-arg]  # Generic in the stubs alone.
    url = forms.CharField(
        label="URL",
        max_length=2000,
        help_text="Such as postgresql://user@host/database, or "
        "mssql+pyodbc://user@host/database?driver=ODBC+Driver+18+for+SQL+Server.",
        widget=NeverShownAgain({"autocomplete": "off", "spellcheck": "false"}),
    )
    password = forms.CharField(
        max_length=1000,
        required=False,
        strip=False,
        help_text="The URL and the password are stored encrypted, and are not shown again.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    readers = forms.ModelMultipleChoiceField(
        _GRANTEES, required=False, label="May read all that its login can", widget=forms.CheckboxSelectMultiple
    )
    writers = forms.ModelMultipleChoiceField(
        _GRANTEES,
        required=False,
        label="May create, replace and append to its tables",
        help_text="Administrators may do both.",
        widget=forms.CheckboxSelectMultiple,
    )
    field_order = ["name", "url", "password"]

    class Meta:
        model = Connection
        fields = ["name", "readers", "writers"]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.pk:
            self.fields["url"].required = False
            self.fields["url"].widget.attrs["placeholder"] = f"Unchanged: {self.instance.address}"
            self.fields["password"].widget.attrs["placeholder"] = "Unchanged, unless you give a URL"

    def clean(self) -> None:
        super().clean()
        url, password = self.cleaned_data.get("url"), self.cleaned_data.get("password", "")
        try:
            if not self.errors and (url or password):
                connections.set_url(self.instance, url or connections.url_for(self.instance, "read"), password)
        except InputError as error:
            self.add_error("url", str(error))


def index(request: HttpRequest) -> HttpResponse:
    page = Paginator(Connection.objects.prefetch_related("readers", "writers"), 100).get_page(request.GET.get("page"))
    return render(request, "team/connections.html", {"page": page})


@sensitive_post_parameters()
def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    connection = Connection() if pk is None else get_object_or_404(Connection, pk=pk)
    form = ConnectionForm(posted(request), instance=connection)
    if form.is_valid():
        return _report(request, form.save(), "Saved. ")
    return render(request, "team/connection.html", {"form": form, "cancel_url": reverse("manage:connections")})


@require_POST
def try_out(request: HttpRequest, pk: int) -> HttpResponse:
    return _report(request, get_object_or_404(Connection, pk=pk))


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    connection = get_object_or_404(Connection, pk=pk)
    if request.method == "POST":
        connection.delete()
        messages.success(request, f"Deleted “{connection}”.")
        return redirect("manage:connections")
    consequence = "The tables that were read from it stay. Nightly runs that read from it or write to it will fail."
    context = {"object": connection, "cancel_url": reverse("manage:connections"), "consequence": consequence}
    return render(request, "confirm_delete.html", context)


def _report(request: HttpRequest, connection: Connection, done: str = "") -> HttpResponse:
    try:
        connections.try_out(connection)
        messages.success(request, f"{done}“{connection}” answers.")
    except InputError as error:
        messages.warning(request, f"{done}{error}")
    return redirect("manage:connections")
