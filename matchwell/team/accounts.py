"""Adding users and changing their roles."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from access.models import User
from access.roles import Role
from tabular.errors import InputError


def find(username: str) -> User | None:
    return User.objects.filter(username__iexact=User.normalize_username(username)).first()


def named(username: str) -> User:
    if user := find(username):
        return user
    names = ", ".join(User.objects.values_list("username", flat=True))
    raise InputError(f"There is no user named '{username}'. The users are {names}.")


def administrators() -> QuerySet[User]:
    """The earliest first."""
    return User.objects.filter(role=Role.ADMINISTRATOR, is_active=True).order_by("pk")


def add(username: str, role: Role | None = None) -> User:
    """Unless told otherwise, the first user is an administrator and the rest are operators."""
    username = User.normalize_username(username)
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError:
        raise InputError(f"'{username}' cannot be a user name: use letters, digits and @ . + - _ only.") from None
    if taken := find(username):
        raise InputError(f"There is already a user named '{taken}'.")
    return User.objects.create_user(username, role or (Role.OPERATOR if User.objects.exists() else Role.ADMINISTRATOR))


@transaction.atomic
def change(user: User, role: Role, *, is_active: bool) -> None:
    if list(administrators().select_for_update()) == [user] and not (is_active and role == Role.ADMINISTRATOR):
        raise InputError(f"{user} is the only administrator. Make someone else one first.")
    user.role, user.is_active = role, is_active
    user.save(update_fields=["role", "is_active"])
