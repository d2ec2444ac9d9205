"""An uploaded table. Its rows are in a Parquet file; the database holds only what the pages list."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, cast

import polars as pl
from django.conf import settings
from django.db import models
from django.urls import reverse

from access.models import Shared, Visible
from tabular.options import Notation, ReadOptions


class ReadableUploads(Visible["Upload"]):
    def get_queryset(self) -> models.QuerySet[Upload]:
        return super().get_queryset().filter(problem="")


class Upload(Shared):
    name = models.CharField(max_length=200)
    file_name = models.CharField(max_length=255, blank=True)  # Blank for a table that came from no file.
    created = models.DateTimeField(auto_now_add=True)
    token = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    version = models.UUIDField(default=uuid.uuid4, editable=False)  # Changes whenever the rows do.
    row_count = models.PositiveIntegerField(default=0)
    columns = models.JSONField(default=list)
    chosen = models.JSONField(default=dict)  # The ReadOptions that the user gave.
    found = models.JSONField(default=dict)  # The Layout in which the file was read.
    problem = models.TextField(blank=True)  # Why the file cannot be read with these options.
    date_order = models.CharField(max_length=20, blank=True)
    decimal_mark = models.CharField(max_length=1, blank=True)

    objects: ClassVar[ReadableUploads] = ReadableUploads()
    with_unreadable: ClassVar[Visible[Upload]] = Visible()  # type: ignore[assignment]  # The plugin reads Self.

    class Meta:
        ordering = ["-created", "-pk"]
        verbose_name = "table"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("tabular:preview", args=[self.pk])

    @property
    def stem(self) -> str:
        """Its name without the file's suffix, for naming what is made from it."""
        return self.name.removesuffix(Path(self.file_name).suffix)

    @property
    def notation(self) -> Notation:
        return Notation(cast(Any, self.date_order or None), cast(Any, self.decimal_mark or None))

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(**self.chosen | {"widths": tuple(self.chosen.get("widths", ())) or None})

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT, "tables", self.token.hex)

    @property
    def original_path(self) -> Path:
        return self.folder / "original"

    @property
    def parquet_path(self) -> Path:
        return self.folder / f"{self.version.hex}.parquet"

    def table(self, columns: Sequence[str] | None = None) -> pl.DataFrame:
        return pl.read_parquet(self.parquet_path, columns=None if columns is None else list(columns), glob=False)

    def head(self, count: int, start: int = 0) -> pl.DataFrame:
        return pl.scan_parquet(self.parquet_path, glob=False).slice(start, count).collect()
