"""The API as a whole: tokens, JSON, errors and addresses."""

import json
from functools import partial
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.views.defaults import page_not_found
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError, ValidationError
from ninja.parser import Parser
from ninja.security import HttpBearer

from access import viewer
from access.models import User
from matchwell.rest import (
    cleansing,
    clusters,
    decisions,
    groups,
    indexes,
    knowledge,
    matches,
    nightly,
    projects,
    remembered,
    runs,
    tables,
)
from tabular.errors import InputError

DESCRIPTION = """
Create a token on [your account page](/account/), and send it as `Authorization: Bearer TOKEN`. It acts as you.
A `row` is a position in a table, counted from 0. Every error is `{"detail": "one sentence"}`.
"""
_DETAIL = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}
REFUSAL = {"description": "Refused, with the reason", "content": {"application/json": {"schema": _DETAIL}}}


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := remembered.user_of(token):
            request.user = user
            viewer.become(user.viewer)
        return user


class StorableJson(Parser):
    """Refuses what JSON allows and a database does not: NUL, half a surrogate pair, and numbers that are none."""

    def parse_body(self, request: HttpRequest) -> Any:
        body = json.loads(request.body)
        if b"\\u0000" in json.dumps(body, ensure_ascii=False, allow_nan=False).encode().replace(b"\\\\", b""):
            raise ValueError("NUL")
        return body


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return str(operation.view_func.__name__)  # Generated clients name their methods so.

    def get_openapi_schema(self, **options: Any) -> Any:
        schema = super().get_openapi_schema(**options)
        for operations in schema["paths"].values():
            for operation in operations.values():
                operation["responses"]["4XX"] = REFUSAL
        return schema


api = Api(
    title="Matchwell",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    auth=Token(),
    parser=StorableJson(),
    docs=Swagger({"validatorUrl": None, "defaultModelsExpandDepth": 0}),
)
for module in (knowledge, tables, projects, runs, clusters, matches, groups, cleansing, decisions, indexes, nightly):
    api.add_router("", module.router)


def _refuse(status: int, words: str | None, request: HttpRequest, error: object) -> HttpResponse:
    response = api.create_response(request, {"detail": words or str(error)}, status=status)
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return _refuse(404, "The API has no such address. See /api/docs.", request, exception)
    return page_not_found(request, exception)


def _name_the_fields(request: HttpRequest, error: Any) -> HttpResponse:
    faults = [f"{'.'.join(map(str, each['loc'][1:]))}: {each['msg']}." for each in error.errors[:10]]
    return _refuse(422, " ".join(faults), request, error)


api.add_exception_handler(InputError, partial(_refuse, 400, None))
api.add_exception_handler(MultiPartParserError, partial(_refuse, 400, None))
api.add_exception_handler(AuthenticationError, partial(_refuse, 401, "The API token is missing, revoked or expired."))
api.add_exception_handler(PermissionDenied, partial(_refuse, 403, None))
api.add_exception_handler(Http404, partial(_refuse, 404, "There is no such thing, or you are not a member of it."))
api.add_exception_handler(ValidationError, _name_the_fields)

urls: Any = api.urls
for pattern in urls[0]:
    login_not_required(pattern.callback)  # A token takes the place of a session. The documentation needs neither.
