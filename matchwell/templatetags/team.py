"""Tags that every template may use."""

from typing import Any

from django import template
from django.urls import reverse

from access.models import Shared, User
from kb.models import KnowledgeBase
from matchwell.team import sharing

register = template.Library()


@register.filter
def members_url(thing: Shared) -> str:
    kind = next(name for name, model in sharing.KINDS.items() if isinstance(thing, model))
    return reverse(f"team:members-of-{kind}", args=[thing.pk])


@register.filter
def kind_of(thing: Shared) -> str:
    return str(thing._meta.verbose_name)


@register.filter
def seconds(count: float) -> str:
    minutes, rest = divmod(round(count), 60)
    return f"{minutes} min {rest} s" if minutes else f"{count:.{2 if count < 10 else 1}f} s"


@register.inclusion_tag("team/audience.html")
def audience(kb: KnowledgeBase) -> dict[str, Any]:
    """Who will see values that are copied into a knowledge base. A server with one user says nothing."""
    if User.objects.filter(is_active=True).count() < 2:
        return {}
    return {"kb": kb, "readers": sharing.readers(kb), "onlookers": sharing.onlookers(kb)}
