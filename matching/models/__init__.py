"""Projects, their runs, and what reviewers decide. Rows and results are files, never model instances."""

from matching.models.jobs import Audit, Export, Job, Run
from matching.models.projects import Project

__all__ = ["Audit", "Export", "Job", "Project", "Run"]
