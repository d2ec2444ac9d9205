"""API tokens. Each acts as its user, and is shown once."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.utils import timezone

from access.models import User
from matchwell.models import Token

# So that a stream of lookups is not also a stream of writes.
USE_NOTED_EVERY = timedelta(minutes=1)


def create(user: User, name: str, days: int = 0) -> str:
    """With no days it lasts until it is revoked."""
    secret = f"mw_{secrets.token_urlsafe(32)}"
    expires = timezone.now() + timedelta(days) if days else None
    Token.objects.create(user=user, name=name, secret_hash=hashed(secret), expires=expires)
    return secret


@contextmanager
def borrowed(user: User, name: str) -> Iterator[str]:
    """For one command. Should that be killed, the token expires."""
    secret = create(user, name, days=2)
    try:
        yield secret
    finally:
        Token.objects.filter(secret_hash=hashed(secret)).delete()


def user_of(secret: str) -> User | None:
    try:
        token = Token.objects.select_related("user").get(secret_hash=hashed(secret))
    except Token.DoesNotExist:
        return None
    if token.has_expired or not token.user.is_active:
        return None
    if not token.used or timezone.now() - token.used > USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(used=timezone.now())
    return token.user


def hashed(secret: str) -> str:
    """A quick hash will do for 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()
