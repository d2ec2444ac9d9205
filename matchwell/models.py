from django.conf import settings
from django.db import models


class SignInLink(models.Model):
    """A link that has not been used yet. Only its hash is kept, so a copy of the database signs nobody in."""

    token_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Sign-in link for {self.user}"
