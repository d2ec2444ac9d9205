"""The side of a worker that has no job of its own: it takes the open shares of any job, for as long as they come."""

import logging
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from celery.worker import state
from django.conf import settings

from matching import workers
from matching.engine.work import Work
from matching.models import Job, Share
from matching.spreading import parcels

IDLE_SECONDS = 2.0  # Longer than the usual gap between two stages.
PAUSE_SECONDS = 0.02

logger = logging.getLogger(__name__)


def help_out() -> None:
    function_in = lru_cache(maxsize=1)(_function_in)
    latest, folder = time.monotonic(), ""
    with workers.busy():
        while time.monotonic() < latest + IDLE_SECONDS and _has_nothing_better_to_do():
            if not (share := _take(folder)):
                time.sleep(PAUSE_SECONDS)
                continue
            if share.folder != folder:
                function_in.cache_clear()  # Now, so that two tables are never held at once.
            row, folder = Share.objects.filter(pk=share.pk), share.folder
            try:
                _do(share.number, settings.DATA_DIR / folder, function_in)
            except Exception as error:
                # Its dealer does it instead, and reports any fault of the job's own. With no row, the stage is over.
                if row.exists():
                    logger.warning("This worker cannot help others for now: %r", error)
                    workers.rest()
                    return
            else:
                row.update(state=Share.State.DONE)
            latest = time.monotonic()


def _has_nothing_better_to_do() -> bool:
    """Stopping comes first, and so does a whole job."""
    if state.should_stop is not None or workers.tasks_in_hand() > 1:
        return False
    return not any(model._base_manager.filter(state=Job.State.QUEUED).exists() for model in Job.kinds())


def _take(folder: str) -> Share | None:
    """Preferably from this folder, whose function is loaded."""
    waiting = Share.objects.filter(state=Share.State.OPEN)
    for share in sorted(waiting, key=lambda share: (share.folder != folder, share.pk)):
        if waiting.filter(pk=share.pk).update(state=Share.State.TAKEN):
            return share
    return None


def _function_in(folder: Path) -> Any:
    return parcels.read(folder / parcels.FUNCTION)


def _do(number: int, folder: Path, function_in: Callable[[Path], Any]) -> None:
    chunks = parcels.read(parcels.chunks_file(folder, number))
    results = list(Work(threads=settings.WORKER_THREADS).map(function_in(folder), chunks))
    parcels.write(parcels.results_file(folder, number), results)
