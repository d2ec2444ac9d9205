"""The user and the index of a request, for callers who send hundreds a second.

Django takes far longer to write a query and build its objects than the database takes to answer. So both are kept, but
every request still asks the database for the state that they depend on, and any change takes effect at once.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from time import monotonic
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.http import Http404
from django.shortcuts import get_object_or_404

from access import viewer
from access.models import User
from matching.models import StoredIndex
from matchwell.models import Token
from matchwell.team import tokens

State = Callable[[Any], QuerySet[Any, Any]]


def user_of(secret: str) -> User | None:
    key = tokens.hashed(secret)
    return copy(_recall(_token_state, key, lambda: tokens.user_of(secret)))


def index_or_404(index_id: int) -> StoredIndex:
    def find() -> StoredIndex:
        return get_object_or_404(StoredIndex.objects.select_related("reference"), pk=index_id)

    # No column holds a larger number, and Django writes no query for one.
    if index_id < 2**63 and (stored := _recall(_index_state, index_id, find)):
        return stored
    raise Http404


def _token_state(key: str) -> QuerySet[Token, Any]:
    token = Token.objects.filter(secret_hash=key).annotate(over=Q(expires__lte=Now()))
    return token.values_list("expires", "over", "user", "user__username", "user__role", "user__is_active")


def _index_state(index_id: int) -> QuerySet[StoredIndex, Any]:
    reference = "reference__version", "reference__date_order", "reference__decimal_mark"
    return StoredIndex.objects.filter(pk=index_id).values_list("name", "built", "version", *reference)


@dataclass
class _Question:
    sql: tuple[str, tuple[Any, ...]]
    last: tuple[object, Any] = None, None  # A state, and what was found in it.


@lru_cache(maxsize=256)
def _question(state: State, key: object, asker: viewer.Viewer) -> _Question:
    """The SQL depends on the asker, whose memberships it checks."""
    return _Question(state(key).order_by().query.sql_with_params())


def _recall[Found](state: State, key: object, find: Callable[[], Found]) -> Found | None:
    """What `find` gave in this state, within this second, so that a token's use is still noted. None with no state."""
    question = _question(state, key, viewer.current())
    with connection.cursor() as cursor:
        cursor.execute(*question.sql)
        row = cursor.fetchone()
    if row is None:
        return None
    now, last = (row, int(monotonic())), question.last
    if last[0] != now:
        question.last = last = now, find()
    found: Found = last[1]
    return found
