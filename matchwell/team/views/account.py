"""A user's own page: their password and API tokens."""

from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from access.models import User
from access.roles import DUTIES, Role
from kb.views.saving import posted
from matchwell.sign_in import came_by_link
from matchwell.team import throttle, tokens


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What it is for", widget=forms.TextInput({"autocomplete": "off"}))
    days = forms.TypedChoiceField(
        label="Lasts",
        choices=[(30, "30 days"), (365, "A year"), (0, "Until it is revoked")],
        coerce=int,
        initial=365,
    )


def page(request: HttpRequest) -> HttpResponse:
    user, form, secret = cast(User, request.user), TokenForm(posted(request)), None
    if form.is_valid():
        secret, form = tokens.create(user, **form.cleaned_data), TokenForm()
    context = {"duties": DUTIES[Role(user.role)], "tokens": user.tokens.all(), "form": form, "secret": secret}
    return render(request, "team/account.html", context)


def password(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    knows_old = user.has_usable_password() and not came_by_link(request)
    form = (PasswordChangeForm if knows_old else SetPasswordForm)(user, posted(request))
    form.fields["new_password1"].help_text = "At least 12 characters. A few unrelated words make a good one."
    form.fields["new_password2"].label, form.fields["new_password2"].help_text = "New password again", ""
    if form.is_bound and knows_old and not throttle.admit(user.username, request.META["REMOTE_ADDR"]):
        messages.error(request, throttle.REFUSAL)
        return redirect(request.path)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        throttle.forget(user.username)
        messages.success(request, "Your password is set, and your other sessions have ended.")
        return redirect("team:account")
    return render(request, "team/password.html", {"form": form, "cancel_url": reverse("team:account")})


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(cast(User, request.user).tokens, pk=pk)
    token.delete()
    messages.success(request, f"Revoked “{token}”.")
    return redirect("team:account")
