from pathlib import Path

from django.db import models
from django.urls import reverse

from matching.models.jobs import Job, Run


class Regrouping(Job):
    """Grouping a large run's spellings at another threshold. The run takes that threshold once this is done."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="regroupings")
    threshold = models.FloatField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.run} at {self.threshold:g}"

    def get_absolute_url(self) -> str:
        return reverse("matching:regrouping", args=[self.pk])

    @property
    def home(self) -> Path:
        return self.run.folder
