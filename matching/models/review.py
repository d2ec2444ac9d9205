"""What reviewers decide, and what that does to a run's clusters."""

from django.db import models
from django.utils import timezone

from access.models import Guarded
from matching.models.jobs import Run
from matching.models.projects import Project


class Decision(Guarded):
    """One act of a reviewer. The log only grows, so a project's latest id is the revision of its review."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    # The run whose row numbers its lines hold, beside the keys that tie them to every other run.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    key = models.TextField(blank=True)  # The column that those keys came from; blank for the rows' content.
    description = models.TextField()
    # Lines of the decision table, as JSON. One field, since a bulk approval has one for each row.
    lines = models.TextField(default="[]")
    withdraws = models.TextField(default="[]")  # The earlier lines that it overrules, as JSON.
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone")
    who = models.CharField(max_length=150)
    when = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.description

    def cited(self) -> str:
        return f"“{self}” ({self.who}, {timezone.localtime(self.when):%d %b %Y, %H:%M})"


class Amendment(Guarded):
    """The clusters, at one revision, of the rows that decisions have touched since the last amendment."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="amendments")
    revision = models.BigIntegerField()
    members = models.BinaryField()  # Arrow. A row that has become unmatched has a line with no pivot.
    is_merged = models.BooleanField(default=False)

    class Meta:
        ordering = ["revision"]
        constraints = [models.UniqueConstraint("run", "revision", name="one_amendment_per_revision")]

    def __str__(self) -> str:
        return f"{self.run} at revision {self.revision}"


class Sample(Guarded):
    """Clusters drawn at random for a sign-off. Their verdicts are the ordinary decisions about them."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="samples")
    clusters = models.JSONField()  # Each as its rows.
    population = models.PositiveIntegerField()  # How many clusters they were drawn from.
    who = models.CharField(max_length=150)
    when = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Sample of {self.run}"
