"""The Celery tasks. They carry a job's id at most, so one that is lost or delivered twice does no harm."""

from celery import shared_task
from django.apps import apps

from matching import exports, jobs
from matching.grouping.run import regroup
from matching.models import Audit, Export, Regrouping, Run
from matching.spreading import helper


@shared_task
def perform(model: str, pk: int) -> None:
    match job := apps.get_model(model).objects.filter(pk=pk).first():
        case Run():
            jobs.perform(job, job.project.kind.perform, then=_finish)
        case Audit() if audit := job.run.project.kind.audit:
            jobs.perform(job, lambda job, work: audit(job.run, work))
        case Export():
            jobs.perform(job, exports.perform)
        case Regrouping():
            regroup(job)


@shared_task
def help_out() -> None:
    helper.help_out()


def _finish(run: Run) -> None:
    run.project.kind.finish(run)
    if run.project.kind.audit:
        jobs.queue(Audit(run=run))
