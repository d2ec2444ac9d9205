"""The sign-in pages: the only ones open to a stranger."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from access.models import User
from matchwell import sign_in
from matchwell.team import throttle


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That user name or password is not right."}

    def clean(self) -> dict[str, Any]:
        if self.errors or not self.request:
            return self.cleaned_data
        if not throttle.admit(self.cleaned_data["username"], self.request.META["REMOTE_ADDR"]):
            raise ValidationError(throttle.REFUSAL, code="throttled")
        cleaned = super().clean()
        throttle.forget(cleaned["username"])
        return cleaned


class SignInView(LoginView):
    form_class = SignInForm
    template_name = "sign_in.html"
    redirect_authenticated_user = True

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        context["has_passwords"] = User.objects.exclude(password__startswith="!").exists()
        status = 429 if context["form"].has_error("__all__", "throttled") else 200
        # htmx would otherwise swap this whole page into the part it was refreshing.
        return super().render_to_response(context, status=status, headers={"HX-Redirect": self.request.path})


@login_not_required
@require_GET
def use_link(request: HttpRequest, token: str) -> HttpResponse:
    sign_in.redeem(request, token)
    if request.user.is_authenticated:
        return redirect("home")
    return render(request, "sign_in.html", {"spent": True}, status=403)
