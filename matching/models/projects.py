from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings as site
from django.db import models
from django.urls import reverse
from django.utils import timezone

from access.models import Shared
from matching.kinds import Kind, kind_named

if TYPE_CHECKING:
    from matching.models.jobs import Run


class Project(Shared):
    """A job that can be run again and again. Its kind says what `settings` holds and which of the links it uses."""

    name = models.CharField(max_length=200)
    kind_name = models.CharField(max_length=20)
    table = models.ForeignKey("tabular.Upload", models.PROTECT, related_name="projects")
    # A lookup's reference, or the table that a match is run against.
    other_table = models.ForeignKey("tabular.Upload", models.PROTECT, null=True, blank=True, related_name="+")
    knowledge_base = models.ForeignKey("kb.KnowledgeBase", models.PROTECT, null=True, blank=True, related_name="+")
    settings = models.JSONField(default=dict)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("matching:project", args=[self.pk])

    @property
    def kind(self) -> Kind:
        return kind_named(self.kind_name)

    @property
    def folder(self) -> Path:
        return Path(site.DATA_DIR, "projects", str(self.pk))

    @property
    def latest_run(self) -> Run | None:
        return self.runs.first()

    @property
    def current_run(self) -> Run | None:
        """The latest run that has results."""
        return self.runs.filter(state="done").first()

    def lock(self) -> None:
        """Wait for the project's other writers, until the transaction ends. SQLite's writers always take turns."""
        Project.objects.select_for_update().filter(pk=self.pk).values_list("pk").first()
