from django.db import models

from access.models import Guarded
from matching.models.projects import Project


class ValueDecision(Guarded):
    """What a person made of one distinct value in a cleansing project. It holds for every run."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="value_decisions")
    domain = models.CharField(max_length=200)
    source = models.TextField()
    status = models.CharField(max_length=10)
    output = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.source}: {self.status}"
