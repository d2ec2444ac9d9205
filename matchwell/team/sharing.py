"""Who sees a project, table, stored index or knowledge base."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from access import viewer
from access.models import Shared, User, is_seen
from access.roles import Role
from kb.models import KnowledgeBase
from matching.models import Project, StoredIndex
from tabular.errors import InputError
from tabular.models import Upload

KINDS: dict[str, type[Shared]] = {
    "projects": Project,
    "tables": Upload,
    "indexes": StoredIndex,
    "knowledge-bases": KnowledgeBase,
}


def needs(thing: Shared) -> list[Shared]:
    """What someone must also be a member of, to set up or run it. Only what the viewer could share is listed."""
    if not isinstance(thing, Project):
        return []
    used: list[Shared | None] = [thing.table, thing.other_table, thing.knowledge_base]
    if thing.settings.get("index_mode", "throw-away") != "throw-away":
        used.append(StoredIndex.objects.filter(name=thing.settings["index_name"]).first())
    return [each for each in dict.fromkeys(used) if each and is_seen(each)]


@transaction.atomic
def add(thing: Shared, users: Iterable[User], *, with_needs: bool) -> None:
    for each in [thing, *(needs(thing) if with_needs else [])]:
        each.members.add(*users)


@transaction.atomic
def remove(thing: Shared, user: User) -> None:
    thing.members.remove(user)
    if not (thing.members.exists() or viewer.current().has(Role.ADMINISTRATOR)):
        raise InputError("You are its only member. Add someone else before you leave.")


def readers(thing: Shared) -> QuerySet[User]:
    return User.objects.filter(Q(pk__in=thing.members.all()) | Q(role=Role.ADMINISTRATOR), is_active=True)


def onlookers(kb: KnowledgeBase) -> QuerySet[User]:
    """Those who cannot open it, but may meet its values in a project's results or a stored index's answers."""
    projects = Project.everyones.filter(Q(knowledge_base=kb) | Q(runs__version__knowledge_base=kb))
    indexes = StoredIndex.everyones.filter(version__knowledge_base=kb)
    through = Q(pk__in=projects.values("members")) | Q(pk__in=indexes.values("members"))
    return User.objects.filter(through, is_active=True).exclude(pk__in=readers(kb))
