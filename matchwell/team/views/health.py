"""For a monitor or a load balancer. It needs no sign-in, so it gives no address or cause: those go to the log."""

import logging
import tempfile
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from matching import workers
from matchwell.celery import app

PATIENCE_SECONDS = 3

logger = logging.getLogger(__name__)


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    alive = _tried("database", lambda: workers.alive().count())
    parts = {
        "database": alive is not None,
        "broker": _tried("broker", _broker),
        "data_folder": _tried("data folder", _folder),
    }
    is_well = all(parts.values()) and bool(alive)
    report = {name: "ok" if works else "failing" for name, works in ({"status": is_well} | parts).items()}
    return JsonResponse(report | {"workers": alive or 0}, status=200 if is_well else 503)


def _broker() -> bool:
    limits = {"socket_timeout": PATIENCE_SECONDS, "socket_connect_timeout": PATIENCE_SECONDS}
    with app.connection_for_write(transport_options=limits if settings.REDIS_URL else None) as broker:
        broker.ensure_connection(max_retries=0)
        app.amqp.queues[app.conf.task_default_queue](broker).queue_declare()
    return True


def _folder() -> bool:
    with tempfile.TemporaryFile(dir=settings.DATA_DIR, buffering=0) as file:
        return bool(file.write(b"."))


def _tried(part: str, probe: Callable[[], int]) -> int | None:
    try:
        return probe()
    except Exception as error:  # Each library has errors of its own, and any of them means the same here.
        logger.warning("The %s is failing: %s", part, error)
        return None
