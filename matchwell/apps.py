from importlib import import_module

from django.apps import AppConfig


class MatchwellConfig(AppConfig):
    name = "matchwell"

    def ready(self) -> None:
        # Not imported in the package's __init__, as is usual, because the file commands must start without Celery.
        import_module("matchwell.celery")
