"""On whose behalf the current thread is working. Outside a request that is the server itself, which sees everything."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied

from access.roles import Role


@dataclass(frozen=True)
class Viewer:
    user_id: int | None
    role: Role | None

    def has(self, role: Role) -> bool:
        return self.role is not None and list(Role).index(self.role) >= list(Role).index(role)


SERVER = Viewer(None, Role.ADMINISTRATOR)
STRANGER = Viewer(None, None)

_viewer = ContextVar("viewer", default=SERVER)


def current() -> Viewer:
    return _viewer.get()


@contextmanager
def acting_as(viewer: Viewer) -> Iterator[None]:
    token = _viewer.set(viewer)
    try:
        yield
    finally:
        _viewer.reset(token)


def become(viewer: Viewer) -> None:
    """Until the enclosing `acting_as` ends."""
    _viewer.set(viewer)


def require(role: Role, action: str = "open this page") -> None:
    if not current().has(role):
        who = "an administrator" if role == Role.ADMINISTRATOR else f"an {role} or an administrator"
        raise PermissionDenied(f"Only {who} may {action}.")
