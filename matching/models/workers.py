"""The workers that are alive, and the shares of a large job that they take from each other."""

from django.db import models
from django.utils import timezone


class Worker(models.Model):
    name = models.CharField(max_length=100, primary_key=True)  # Also the name of its own queue.
    seen = models.DateTimeField(default=timezone.now)
    is_free = models.BooleanField(default=True)  # It has no job, and nobody has asked for its help.

    def __str__(self) -> str:
        return self.name


class Share(models.Model):
    """Some chunks of a job's work. They and their results are files; whoever changes this row from open has them."""

    class State(models.TextChoices):
        OPEN = "open"
        TAKEN = "taken"
        DONE = "done"

    folder = models.CharField(max_length=200)  # Within the data folder, which each machine may mount elsewhere.
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Share {self.number} of {self.folder}"
