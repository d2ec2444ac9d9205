"""The administrator's pages about users."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from access.models import User
from access.roles import DUTIES, Role
from kb.views.saving import posted, saved
from matchwell import sign_in
from matchwell.team import accounts


def role_field() -> forms.ChoiceField:
    choices = [(role.value, f"{role.label}: {duties}") for role, duties in DUTIES.items()]
    return forms.ChoiceField(choices=choices, initial=Role.OPERATOR, widget=forms.RadioSelect)


class NewUserForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        label="User name",
        help_text="A name without spaces, or an email address.",
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}),
    )
    role = role_field()


class UserForm(forms.Form):
    role = role_field()
    is_active = forms.BooleanField(
        required=False,
        label="May sign in",
        help_text="Untick this when someone leaves. Their sessions and API tokens stop working, and their work stays.",
    )


def index(request: HttpRequest) -> HttpResponse:
    return render(
        request, "team/users.html", {"page": Paginator(User.objects.all(), 100).get_page(request.GET.get("page"))}
    )


def create(request: HttpRequest) -> HttpResponse:
    form = NewUserForm(posted(request))
    if saved(form, lambda: accounts.add(form.cleaned_data["username"], Role(form.cleaned_data["role"]))):
        return _show_link(request, accounts.named(form.cleaned_data["username"]))
    return render(request, "team/user.html", {"form": form, "cancel_url": reverse("manage:users")})


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    form = UserForm(posted(request), initial={"role": person.role, "is_active": person.is_active})
    if saved(
        form, lambda: accounts.change(person, Role(form.cleaned_data["role"]), is_active=form.cleaned_data["is_active"])
    ):
        messages.success(request, f"Saved {person}.")
        return redirect("home" if person == request.user and not person.is_administrator else "manage:users")
    return render(request, "team/user.html", {"person": person, "form": form, "cancel_url": reverse("manage:users")})


@require_POST
def link(request: HttpRequest, pk: int) -> HttpResponse:
    return _show_link(request, get_object_or_404(User, pk=pk, is_active=True))


@require_POST
def sign_out(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    sign_in.revoke(person.username)
    messages.success(request, f"{person} is signed out, and needs a new link to return.")
    return redirect("manage:users")


def _show_link(request: HttpRequest, person: User) -> HttpResponse:
    link = request.build_absolute_uri(sign_in.new_link("", person.username))
    return render(request, "team/link.html", {"person": person, "link": link})
