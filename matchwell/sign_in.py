"""One-time sign-in links."""

import secrets
import time
from datetime import timedelta

from django.contrib.auth import login
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from access.roles import Role
from matchwell.models import SignInLink
from matchwell.team import accounts, throttle
from matchwell.team.tokens import hashed
from tabular.errors import InputError

LIFETIME = timedelta(hours=24)
# For this long after a link is used, a forgotten password can be replaced.
FRESH_SECONDS = 15 * 60


def new_link(site_url: str, username: str = "steward", role: Role | None = None) -> str:
    """A link that signs this user in once. The user is created if need be, and given the role if one is named."""
    user = accounts.find(username) or accounts.add(username, role)
    if role:
        accounts.change(user, role, is_active=True)
    if not user.is_active:
        raise InputError(f"{user} may not sign in. Give them a --role to let them in again.")
    token, now = secrets.token_urlsafe(32), timezone.now()
    SignInLink.objects.filter(expires__lte=now).delete()
    SignInLink.objects.create(token_hash=hashed(token), user=user, expires=now + LIFETIME)
    return site_url + reverse("use-link", args=[token])


def starting_link(site_url: str) -> str | None:
    """For the first administrator. Once one has a password there is none, so that the server's log opens no door."""
    administrators = accounts.administrators()
    if any(user.has_usable_password() for user in administrators):
        return None
    return new_link(site_url, administrators[0].username if administrators else "steward", Role.ADMINISTRATOR)


def redeem(request: HttpRequest, token: str) -> None:
    links = SignInLink.objects.filter(token_hash=hashed(token), expires__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user").first()
    # Of two requests that race for one link, only one deletes it.
    if link and link.delete()[0]:
        login(request, link.user)
        throttle.forget(link.user.username)
        request.session["link-used"] = time.time()


def came_by_link(request: HttpRequest) -> bool:
    return bool(time.time() - request.session.get("link-used", 0) < FRESH_SECONDS)


def revoke(username: str) -> None:
    """Sign this user out of every browser, and cancel their password, API tokens and unused links."""
    user = accounts.named(username)
    SignInLink.objects.filter(user=user).delete()
    user.tokens.all().delete()
    user.set_unusable_password()  # A new random one, and Django ends the sessions that began under the old.
    user.save(update_fields=["password"])
