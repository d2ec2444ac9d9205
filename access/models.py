"""Users, and the bases of every model that holds their data. Its default manager finds only what the viewer may see."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import FullResultSet, PermissionDenied
from django.db import models, transaction
from django.db.models.functions import Lower

from access import viewer
from access.roles import Role


class Users(BaseUserManager["User"]):
    def create_user(self, username: str, role: Role = Role.OPERATOR) -> User:
        user = User(username=username, role=role)
        user.set_unusable_password()
        user.save()
        return user

    def get_by_natural_key(self, username: str | None) -> User:
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    username = models.CharField("user name", max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    role = models.CharField(max_length=20, choices=Role, default=Role.OPERATOR)
    is_active = models.BooleanField(default=True)

    USERNAME_FIELD = "username"
    objects: ClassVar[Users] = Users()

    class Meta:
        ordering = [Lower("username")]
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_per_name")]

    @property
    def viewer(self) -> viewer.Viewer:
        return viewer.Viewer(self.pk, Role(self.role)) if self.is_active else viewer.STRANGER

    @property
    def is_editor(self) -> bool:
        return self.viewer.has(Role.EDITOR)

    @property
    def is_administrator(self) -> bool:
        return self.viewer.has(Role.ADMINISTRATOR)


class Seen(models.Func):
    """Whether the viewer may see the row of `model` that a column names.

    The viewer is read as the query runs, not as it is built: a form's list of choices is built once, at import.
    """

    output_field = models.BooleanField()

    def __init__(self, column: str, model: type[models.Model]) -> None:
        super().__init__(column)
        self.model = model

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> tuple[str, tuple[Any, ...]]:
        who = viewer.current()
        if who.has(Role.ADMINISTRATOR):
            raise FullResultSet
        column, _parameters = compiler.compile(self.source_expressions[0])
        sql, parameters = _seen_ids(self.model, who, connection.alias)
        return f"{column} IN ({sql})", parameters


@lru_cache(maxsize=1024)
def _seen_ids(model: type[models.Model], who: viewer.Viewer, database: str) -> tuple[str, tuple[Any, ...]]:
    """The query for the ids that the current viewer sees. Only its text is kept, so memberships count at once."""
    if issubclass(model, Shared):
        memberships = model.members.through._default_manager.filter(user_id=who.user_id or 0)
        ids = memberships.values(model._meta.model_name or "")
    else:
        ids = model._default_manager.order_by().values("pk")
    sql, parameters = ids.query.get_compiler(database).as_sql()
    return sql, tuple(parameters)


class Visible[SomeModel: models.Model](models.Manager[SomeModel]):
    def get_queryset(self) -> models.QuerySet[SomeModel]:
        return super().get_queryset().filter(_condition(self.model))


class Guarded(models.Model):
    """Seen by those who see its whole: the target of its first link that is required and cascades."""

    objects: ClassVar[Visible[Self]] = Visible()
    # For names that must be unique on the whole server. Following a foreign key is not filtered either.
    everyones: ClassVar[models.Manager[Self]] = models.Manager()

    class Meta:
        abstract = True


class Shared(Guarded):
    """Seen by its members and by administrators."""

    members = models.ManyToManyField(User, related_name="+")

    class Meta:
        abstract = True

    def save(self, *arguments: Any, **options: Any) -> None:
        # Here, because whatever made one without this would lose sight of it at once.
        creator = viewer.current().user_id if self._state.adding else None
        with transaction.atomic():
            super().save(*arguments, **options)
            if creator:
                self.members.add(creator)


def is_seen(thing: models.Model) -> bool:
    return thing._meta.base_manager.filter(_condition(type(thing)), pk=thing.pk).exists()


def require_sight(*things: models.Model | None) -> None:
    for thing in things:
        if thing and not is_seen(thing):
            kind = thing._meta.verbose_name
            raise PermissionDenied(f"This needs a {kind} of which you are not a member. Ask a member to add you.")


def without_hidden[SomeModel: models.Model](things: Iterable[SomeModel]) -> list[SomeModel | str]:
    """For messages that name what uses something. Those that the viewer may not see become a few words."""
    seen = {thing: is_seen(thing) for thing in things}
    hidden = [] if all(seen.values()) else ["work of which you are not a member"]
    return [*(thing for thing in seen if seen[thing]), *hidden]


def _condition(model: type[models.Model]) -> Seen:
    if issubclass(model, Shared):
        return Seen("pk", model)
    for link in (field for field in model._meta.fields if isinstance(field, models.ForeignKey) and not field.null):
        if link.remote_field.on_delete is models.CASCADE and issubclass(link.related_model, Guarded):
            return Seen(link.name, link.related_model)
    raise TypeError(f"{model.__name__} belongs to nothing that has members: give it such a link, or make it Shared.")
