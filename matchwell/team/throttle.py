"""A limit on guessing passwords. It is kept in the database, so a restart does not lift it."""

from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from matchwell.models import SignInAttempt

WINDOW = timedelta(minutes=15)
MOST_FOR_A_NAME = 5
MOST_FROM_AN_ADDRESS = 100
REFUSAL = "Too many wrong passwords. Try again in 15 minutes, or ask an administrator for a sign-in link."


def admit(username: str, address: str) -> bool:
    """Whether a password may be tried. The attempt counts before it is judged, so racing gains nothing."""
    attempts = SignInAttempt.objects
    attempts.filter(when__lt=timezone.now() - WINDOW).delete()
    attempt = attempts.create(name=_disguised(username), address=address)
    if attempts.filter(name=attempt.name).count() <= MOST_FOR_A_NAME and (
        attempts.filter(address=address).count() <= MOST_FROM_AN_ADDRESS
    ):
        return True
    attempt.delete()
    return False


def forget(username: str) -> None:
    SignInAttempt.objects.filter(name=_disguised(username)).delete()


def _disguised(username: str) -> str:
    """People type passwords into the wrong box."""
    return salted_hmac("sign-in", username.upper().casefold(), algorithm="sha256").hexdigest()
