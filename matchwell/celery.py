"""The Celery app. Tasks are declared with `shared_task` in each Django app's `tasks.py`."""

import os

from celery import Celery

os.environ["DJANGO_SETTINGS_MODULE"] = "matchwell.settings"

app = Celery("matchwell")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# The current app is per thread; without a default, the web server's threads would queue on an unconfigured one.
app.set_default()
