from hashlib import sha256
from pathlib import Path

from django.conf import settings as site
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from access.models import Shared


class StoredIndex(Shared):
    """A lookup's index that outlasts its run. The file is checked against these fields whenever it is opened."""

    name = models.CharField(max_length=200, unique=True)
    reference = models.ForeignKey("tabular.Upload", models.PROTECT, related_name="+")
    version = models.ForeignKey("kb.Version", models.PROTECT, null=True, related_name="+")
    settings = models.JSONField(default=dict)  # Those of the run that stored it.
    built = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = [Lower("name")]

    def __str__(self) -> str:
        return f"the index {self.name}"

    def get_absolute_url(self) -> str:
        return reverse("matching:index", args=[self.pk])

    @property
    def path(self) -> Path:
        return Path(site.DATA_DIR, "indexes", f"{sha256(self.name.encode()).hexdigest()[:32]}.index")
