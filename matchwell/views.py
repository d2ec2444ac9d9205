"""The sign-in pages: the only ones open to a stranger."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from matchwell import sign_in


@login_not_required
def how_to_sign_in(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("home")
    response = render(request, "sign_in.html")
    # htmx would otherwise swap this whole page into the part it was refreshing.
    response["HX-Redirect"] = request.path
    return response


@login_not_required
@require_GET
def use_link(request: HttpRequest, token: str) -> HttpResponse:
    if user := sign_in.redeem(token):
        login(request, user)
    if request.user.is_authenticated:
        return redirect("home")
    return render(request, "sign_in.html", {"spent": True}, status=403)
