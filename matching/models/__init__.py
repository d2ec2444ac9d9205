"""Projects, their runs, and what reviewers decide. Rows and results are files, never model instances."""

from matching.models.cleanse import ValueDecision
from matching.models.grouping import Regrouping
from matching.models.indexes import StoredIndex
from matching.models.jobs import Audit, Export, Job, Run
from matching.models.nightly import Connection, Extract, NightlyRun, Plan
from matching.models.projects import Project
from matching.models.review import Amendment, Decision, Sample
from matching.models.suggestions import Study, SuggestedRules
from matching.models.workers import Share, Worker

__all__ = [
    "Amendment",
    "Audit",
    "Connection",
    "Decision",
    "Export",
    "Extract",
    "Job",
    "NightlyRun",
    "Plan",
    "Project",
    "Regrouping",
    "Run",
    "Sample",
    "Share",
    "StoredIndex",
    "Study",
    "SuggestedRules",
    "ValueDecision",
    "Worker",
]
