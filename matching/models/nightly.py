"""Saved database connections, and the nightly runs that read from and write to them."""

from pathlib import Path

from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from access.models import Guarded, User
from matching.models.jobs import Job, Run
from matching.models.projects import Project


class Connection(models.Model):
    """Only administrators see these. Others are offered the names of those that they are granted."""

    name = models.CharField(max_length=200, unique=True)
    address = models.TextField()  # The URL without its user, password and parameters.
    encrypted_url = models.TextField()
    readers = models.ManyToManyField(User, related_name="+", blank=True)
    writers = models.ManyToManyField(User, related_name="+", blank=True)

    class Meta:
        ordering = [Lower("name")]

    def __str__(self) -> str:
        return self.name


class Extract(Guarded):
    """Where in a database a table was read from."""

    upload = models.OneToOneField("tabular.Upload", models.CASCADE, related_name="extract")
    connection = models.ForeignKey(Connection, models.SET_NULL, null=True, related_name="extracts")
    table = models.TextField(blank=True)
    query = models.TextField(blank=True)
    # The project whose nightly run read it, and with which it is deleted.
    read_for = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="extracts")

    def __str__(self) -> str:
        return f"{self.table or 'a query'} in {self.connection or 'a deleted connection'}"


class Plan(Guarded):
    """What a project's nightly runs refuse, and where they write."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="plan")
    refuses_empty = models.BooleanField(default=True)
    refuses_lost_column = models.BooleanField(default=True)
    largest_jump = models.FloatField(null=True, blank=True, default=10)  # In percentage points.
    usual_rate = models.FloatField(null=True)  # The match rate that was last accepted, in percent.
    connection = models.ForeignKey(Connection, models.SET_NULL, null=True, blank=True, related_name="plans")
    tables = models.JSONField(default=dict)  # The database table that each download goes to.
    if_exists = models.CharField(max_length=10, blank=True)
    runs_kept = models.PositiveIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Nightly plan of {self.project}"


class NightlyRun(Job):
    project = models.ForeignKey(Project, models.CASCADE, related_name="nightly_runs")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    # A new version of the project's table. Not a link, which would keep a table that was refused from being deleted.
    given_table = models.BigIntegerField(null=True)
    is_forced = models.BooleanField(default=False)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    was_refused = models.BooleanField(default=False)
    began_writing = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Nightly run of {self.project}"

    def get_absolute_url(self) -> str:
        return reverse("matching:nightly", args=[self.project_id])

    @property
    def home(self) -> Path:
        return self.project.folder
