"""One-time sign-in links."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from matchwell.models import SignInLink
from tabular.errors import InputError

LIFETIME = timedelta(hours=24)


def new_link(site_url: str, username: str = "steward") -> str:
    """A link that signs this user in once. The user is created if need be."""
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError:
        raise InputError(f"'{username}' cannot be a user name: use letters, digits and @ . + - _ only.") from None
    user = User.objects.filter(username=username).first() or User.objects.create_user(username)
    token, now = secrets.token_urlsafe(32), timezone.now()
    SignInLink.objects.filter(expires__lte=now).delete()
    SignInLink.objects.create(token_hash=_hash(token), user=user, expires=now + LIFETIME)
    return site_url + reverse("use-link", args=[token])


def redeem(token: str) -> User | None:
    links = SignInLink.objects.filter(token_hash=_hash(token), expires__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user").first()
    # Of two requests that race for one link, only one deletes it.
    return link.user if link and link.delete()[0] else None


def revoke(username: str) -> None:
    """Sign this user out of every browser, and cancel their unused links."""
    user = User.objects.filter(username=username).first()
    if user is None:
        names = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
        raise InputError(f"There is no user named '{username}'. The users are {names}.")
    SignInLink.objects.filter(user=user).delete()
    user.set_unusable_password()  # A new random one, and Django ends the sessions that began under the old.
    user.save()


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
