"""What each role may do. What each user may see is in `access.models`."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.urls import ResolverMatch

from access import viewer
from access.models import User
from access.roles import Role

# The role that opens a namespace's pages. Any other namespace is for administrators.
NAMESPACES = dict.fromkeys(["", "matching", "tabular", "team"], Role.OPERATOR) | {"kb": Role.EDITOR}
_READING_KNOWLEDGE = ["list", "detail", "export", "versions", "version", "version-export"]
_READING_KNOWLEDGE += ["values", "values-xlsx", "values-csv", "domain-rules", "composite-rules"]
_CHANGING_KNOWLEDGE = [
    "sample",
    "discover",
    "cleanse-teach",
    "group-teach",
    "rule-warnings",
    "suggest",
    "suggest-table",
    "use-improved",
]
PAGES = {f"kb:{name}": Role.OPERATOR for name in _READING_KNOWLEDGE}
PAGES |= {f"matching:{name}": Role.EDITOR for name in _CHANGING_KNOWLEDGE}


def role_for(page: ResolverMatch) -> Role:
    return PAGES.get(page.view_name) or NAMESPACES.get(page.namespace, Role.ADMINISTRATOR)


class ViewerMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with viewer.acting_as(request.user.viewer if isinstance(request.user, User) else viewer.STRANGER):
            return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: object) -> None:
        if getattr(view, "login_required", True) and request.resolver_match:
            viewer.require(role_for(request.resolver_match))


class KnowledgeRouter:
    """Django asks a router before every write, so no page, whatever its address, lets an operator change knowledge."""

    def db_for_write(self, model: type[Model], **hints: object) -> None:
        if model._meta.app_label == "kb" and not model._meta.auto_created:  # Its list of members is no knowledge.
            viewer.require(Role.EDITOR, "change or publish a knowledge base")
