from django.conf import settings
from django.db import models
from django.utils import timezone


class SignInLink(models.Model):
    """A link that has not been used yet. Only its hash is kept, so a copy of the database signs nobody in."""

    token_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link for {self.user}"


class SignInAttempt(models.Model):
    """A recent password that was wrong, or has yet to be judged."""

    name = models.CharField(max_length=64, db_index=True)
    address = models.CharField(max_length=100)
    when = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Attempt from {self.address}"


class Token(models.Model):
    """A key to the REST API. Only its hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    secret_hash = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField(null=True)
    used = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires <= timezone.now()
