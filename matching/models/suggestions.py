"""Jobs that write, improve or measure rules. What they find is small, and is kept in their summaries."""

from pathlib import Path

from django.conf import settings as site
from django.db import models
from django.urls import reverse

from matching.models.jobs import Job, Run


class SuggestedRules(Job):
    table = models.ForeignKey("tabular.Upload", models.CASCADE, related_name="suggestions")
    other_table = models.ForeignKey("tabular.Upload", models.CASCADE, null=True, related_name="+")
    reading = models.TextField()  # How they were read then. Under another reading, it is out of date.
    ignored = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Rules for {self.table}"

    def get_absolute_url(self) -> str:
        query = {"against": self.other_table_id} if self.other_table_id else None
        return reverse("matching:suggest-table", args=[self.table_id], query=query)

    @property
    def home(self) -> Path:
        return Path(site.DATA_DIR, "suggestions")


class Study(Job):
    """Of a run's rules: how to improve them, or how accurate they are."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="studies")
    aim = models.CharField(max_length=10, choices={"improve": "Improve rules", "accuracy": "Accuracy"})
    truth = models.TextField(blank=True)  # The column of known entities.

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.get_aim_display()} of {self.run}"

    def get_absolute_url(self) -> str:
        return reverse(f"matching:{self.aim}", args=[self.run_id])

    @property
    def home(self) -> Path:
        return self.run.folder
