"""A run's tables as files."""

import shutil
from datetime import timedelta
from pathlib import Path

from django.utils import timezone
from django.utils.text import slugify

from matching import jobs
from matching.engine.work import Work
from matching.kinds import Summary
from matching.models import Export, Run
from tabular.write import write_table

FORMATS = {"xlsx": "Excel", "csv": "CSV", "parquet": "Parquet"}
# About a second of writing. Larger downloads are left to a worker.
QUICK_CELLS = {"xlsx": 200_000, "csv": 20_000_000, "parquet": 20_000_000}
KEPT_FOR = timedelta(hours=1)


def file_name(run: Run, name: str, format: str) -> str:
    return f"{slugify(run.project.name, allow_unicode=True)[:80] or 'project'}-run-{run.number}-{name}.{format}"


def is_quick(run: Run, format: str) -> bool:
    tables = [table for table in (run.table, run.other_table) if table]
    return sum(table.row_count * len(table.columns) for table in tables) <= QUICK_CELLS[format]


def write(run: Run, name: str, path: Path) -> int:
    """Returns the number of cells that were guarded against being run as formulas."""
    return write_table(run.project.kind.downloads(run)[name].table(), path)


def request(run: Run, name: str, format: str) -> Export:
    for stale in Export.objects.filter(finished__lt=timezone.now() - KEPT_FOR):
        shutil.rmtree(stale.folder, ignore_errors=True)
        stale.delete()
    return jobs.queue(Export(run=run, name=name, format=format))


def path_of(export: Export) -> Path:
    return export.folder / f"{export.name}.{export.format}"


def perform(export: Export, work: Work) -> Summary:
    work.part(0, 1, "Writing the file")
    return {"guarded_cells": write(export.run, export.name, path_of(export))}
