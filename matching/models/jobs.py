"""What a worker does. `matching.jobs` alone changes a job's state."""

from datetime import timedelta
from functools import cached_property
from pathlib import Path

from django.apps import apps
from django.db import models
from django.urls import reverse
from django.utils import timezone

from access.models import Guarded
from kb.document import Document
from matching.models.projects import Project
from tabular.errors import InputError


class Job(Guarded):
    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running", "Running"
        DONE = "done", "Finished"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    stage = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)
    steps = models.JSONField(default=list)  # [stage, seconds] for each stage of the latest attempt, in order.
    failure = models.TextField(blank=True)
    summary = models.JSONField(default=dict)
    attempt = models.PositiveSmallIntegerField(default=0)
    # Until then the queue, or a worker, is trusted to have the job in hand.
    lease = models.DateTimeField(default=timezone.now)
    created = models.DateTimeField(default=timezone.now)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @staticmethod
    def kinds() -> list[type[Job]]:
        return [model for model in apps.get_models() if issubclass(model, Job)]

    @property
    def folder(self) -> Path:
        """Each attempt has its own, so a worker that was given up for dead cannot spoil its successor's files."""
        return self.home / f"{self._meta.model_name}-{self.pk}.{self.attempt}"

    @property
    def home(self) -> Path:
        raise NotImplementedError

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)

    @property
    def is_done(self) -> bool:
        return self.state == self.State.DONE

    @property
    def duration(self) -> timedelta | None:
        return self.finished - self.started if self.started and self.finished else None


class Run(Job):
    """A project as it was set up at one moment, and what came of it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    table = models.ForeignKey("tabular.Upload", models.PROTECT, related_name="runs")
    other_table = models.ForeignKey("tabular.Upload", models.PROTECT, null=True, related_name="+")
    version = models.ForeignKey("kb.Version", models.PROTECT, null=True, related_name="runs")
    settings = models.JSONField(default=dict)
    started_by = models.CharField(max_length=150)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint("project", "number", name="one_run_per_number")]

    def __str__(self) -> str:
        return f"{self.project}, run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("matching:run", args=[self.pk])

    @property
    def home(self) -> Path:
        return self.project.folder

    @property
    def key(self) -> str:
        """The column that identifies a row, or blank."""
        return str(self.settings.get("key") or "")

    @property
    def overlaps(self) -> bool:
        """Whether a row may be in several clusters, which then have no survivors."""
        return bool(self.settings.get("clusters") == "overlapping")

    def is_current(self) -> bool:
        """Whether it holds the project's latest results, and so is where decisions are made."""
        later = Run.everyones.filter(project=self.project_id, state=self.State.DONE, number__gt=self.number)
        return self.is_done and not later.exists()

    def require_current(self) -> None:
        if not self.is_current():
            latest = self.project.current_run
            raise InputError(f"Nothing was saved: {latest} has newer results, and decisions are now made there.")

    @cached_property
    def document(self) -> Document:
        if not self.version:
            raise LookupError(f"{self} uses no knowledge base.")
        return self.version.to_document()


class Audit(Job):
    """The check, once a run's results are showing, of how many passing pairs it found."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="audit")

    def __str__(self) -> str:
        return f"Audit of {self.run}"

    @property
    def home(self) -> Path:
        return self.run.folder


class Export(Job):
    """A download that takes too long to write while the browser waits."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="exports")
    name = models.CharField(max_length=50)
    format = models.CharField(max_length=10)

    def __str__(self) -> str:
        return f"{self.name}.{self.format} of {self.run}"

    def get_absolute_url(self) -> str:
        return reverse("matching:export", args=[self.pk])

    @property
    def home(self) -> Path:
        return self.run.folder
