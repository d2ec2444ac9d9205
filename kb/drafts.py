"""What can be done to a knowledge base. Each change leaves a valid draft, or raises InputError and changes nothing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count

from django.db import DataError, IntegrityError, models, transaction
from django.utils import timezone

from access.models import require_sight, without_hidden
from kb.changes import changes, differences
from kb.document import Document, check
from kb.models import Composite, Domain, KnowledgeBase, Rule, Version
from kb.parts import Data, Part, draft_data, editable_data, part_data, store
from tabular.errors import InputError

_LISTS: dict[type[Part], str] = {Composite: "composites", Rule: "rules"}


class ConflictError(InputError):
    """Saving would overwrite a change that the user has not seen."""

    def __init__(self, message: str, seen: Data) -> None:
        super().__init__(message)
        self.seen = seen  # What the user knows once told, with which saving again succeeds.


def to_document(kb: KnowledgeBase) -> Document:
    return check(draft_data(kb), stored=True)


@transaction.atomic
def create(document: Document, *, name: str | None = None) -> KnowledgeBase:
    """A new, unpublished knowledge base that holds the document, under its own name unless given another."""
    return replace_draft(rename(KnowledgeBase(), name or document.name), document)


def rename(kb: KnowledgeBase, name: str) -> KnowledgeBase:
    kb.name, kb.edited = check({"name": name}).name, timezone.now()
    try:
        with _storing():
            kb.save()
    except IntegrityError:
        raise InputError(f"There is already a knowledge base named '{kb.name}'. Choose another name.") from None
    return kb


def replace_draft(kb: KnowledgeBase, document: Document, seen: str | None = None) -> KnowledgeBase:
    """Make the draft hold what the document does. The name and the published versions stay.

    `seen` is the draft's `stamp` when the user was shown it. If it has changed since, nothing is replaced.
    """
    with _editing(kb) as before:
        if seen is not None and seen != before.stamp:
            raise InputError("Someone changed the draft after you opened this page. Look at it before you replace it.")
        kb.domains.update(linked_to=None)
        for parts in (kb.rules, kb.composites, kb.domains):
            parts.all().delete()
        # Every domain exists, in its place, before any is linked to.
        domains = [Domain.objects.create(knowledge_base=kb, name=domain.name) for domain in document.domains]
        for domain, described in zip(domains, document.domains, strict=True):
            store(domain, described.model_dump())
        for composite in document.composites:
            store(Composite(knowledge_base=kb), composite.model_dump())
        for rule in document.rules:
            store(Rule(knowledge_base=kb), rule.model_dump())
        for fields in (kb.domains, kb.composites):
            fields.filter(name__in=document.must_agree).update(must_agree=True)
        kb.clusters = document.clusters
        kb.save(update_fields=["clusters"])
    return kb


@transaction.atomic
def copy(kb: KnowledgeBase) -> KnowledgeBase:
    """A new knowledge base with the same draft, and no versions."""
    return create(to_document(kb), name=unused_name(_copy_name(kb)))


@transaction.atomic
def publish(kb: KnowledgeBase, who: str = "") -> Version:
    """The draft as a numbered version: a new one, unless the latest already holds the same."""
    kb = _locked(kb)
    document, latest = to_document(kb), kb.latest_version
    before = latest.to_document() if latest else None
    if latest and before == document:
        return latest
    return kb.versions.create(
        number=latest.number + 1 if latest else 1,
        document=document.model_dump(mode="json"),
        changes=changes(before, document) if before else [],
        published_by=who,
    )


def document_for_run(kb: KnowledgeBase, *, publishing: bool = False) -> Document:
    """The latest version, or the draft where a run would begin by publishing that."""
    latest = kb.latest_version
    return latest.to_document() if latest and not publishing else to_document(kb)


def is_ahead(kb: KnowledgeBase | None) -> bool:
    """Whether a run would use a version that the draft has moved on from."""
    return bool(kb and kb.latest_version and has_unpublished_changes(kb))


def has_unpublished_changes(kb: KnowledgeBase) -> bool:
    latest = kb.latest_version
    return latest is None or latest.to_document() != to_document(kb)


def save_part(part: Part, data: Data, seen: Data | None = None) -> Part:
    """Change the given keys of a domain, composite or rule, or create it.

    `seen` is what those keys held when the user began. Then only what the user changed is written, and if someone
    else has changed the same thing, ConflictError is raised.
    """
    kb = part.knowledge_base
    with _editing(kb):
        if part.pk:
            part.refresh_from_db()
            stored = editable_data(part)
            data = stored | (data if seen is None else _own_changes(data, seen, stored))
        described = {key: value for key, value in data.items() if key != "must_agree"}
        if isinstance(part, Domain):
            _check_domain(kb, described)
        else:
            # These name domains, which must be known to exist before they can be stored.
            data = data | getattr(document_of_one(kb, type(part), described), _LISTS[type(part)])[-1].model_dump()
        store(part, data)
        to_document(kb)
    return part


def change_part[AnyPart: Part](part: AnyPart, change: Callable[[AnyPart], Data]) -> None:
    """Save the keys that `change` works out from the part as it stands, while no one else can edit it."""
    with _editing(part.knowledge_base):
        part.refresh_from_db()
        save_part(part, change(part))


def _check_domain(kb: KnowledgeBase, data: Data) -> None:
    source = data.get("linked_to")
    stand_ins = [{"name": source}] if source != data["name"] and kb.domains.filter(name=source).exists() else []
    check({"name": kb.name, "domains": [data, *stand_ins]})


def _own_changes(data: Data, seen: Data, stored: Data) -> Data:
    changed = {key: value for key, value in data.items() if value != seen[key]}
    if theirs := {key: stored[key] for key, value in changed.items() if stored[key] not in (seen[key], value)}:
        told = "; ".join(differences({key: seen[key] for key in theirs}, theirs))
        message = f"Someone else changed this while you were editing: {told}. Save again to replace their change."
        raise ConflictError(message, seen | theirs)
    return changed


def add_domains(kb: KnowledgeBase, domains: list[Data]) -> None:
    """Add the domains made from a table's columns."""
    if not domains:
        raise InputError("Choose at least one column.")
    with _editing(kb):
        for data in domains:
            store(Domain(knowledge_base=kb), data)
        to_document(kb)


def document_of_one(kb: KnowledgeBase, model: type[Composite | Rule], data: Data) -> Document:
    """The draft's domains with one unsaved rule, or one unsaved composite, and no other of its kind."""
    return check(draft_data(kb) | {"rules": [], "must_agree": [], _LISTS[model]: [data]}, stored=True)


def copy_part(part: Part) -> Part:
    kb = part.knowledge_base
    taken = (str(other) for other in chain(kb.domains.all(), kb.composites.all(), kb.rules.all()))
    return save_part(type(part)(knowledge_base=kb), part_data(part) | {"name": _free_name(_copy_name(part), taken)})


def move_rule(rule: Rule, *, earlier: bool) -> None:
    """Swap a rule with its neighbour. The order settles ties between rules, and numbers them in the results."""
    kb = rule.knowledge_base
    with _editing(kb):
        rules = list(kb.rules.all())
        place = rules.index(rule)
        rules.insert(max(place - 1, 0) if earlier else place + 1, rules.pop(place))
        for position, each in enumerate(rules, 1):
            each.position = position
        Rule.objects.bulk_update(rules, ["position"])


def delete(thing: KnowledgeBase | Part) -> None:
    with _editing(thing if isinstance(thing, KnowledgeBase) else thing.knowledge_base):
        if refusal := why_not_delete(thing):
            raise InputError(refusal)
        thing.delete()


def why_not_delete(thing: KnowledgeBase | Part) -> str | None:
    """What still uses it, in words."""
    try:
        models.deletion.Collector("default", origin=thing).collect([thing])
    except (models.ProtectedError, models.RestrictedError) as error:
        users = sorted({user if isinstance(user, str) else _describe(user) for user in without_hidden(error.args[1])})
        listed = ", ".join(users[:5]) + (f" and {len(users) - 5:,} more" if len(users) > 5 else "")
        return f"“{thing}” cannot be deleted while it is used by: {listed}."
    return None


def unused_name(wanted: str) -> str:
    """For a new knowledge base."""
    return _free_name(wanted, KnowledgeBase.everyones.values_list("name", flat=True))


def _free_name(wanted: str, taken: Iterable[str]) -> str:
    """The wanted name, numbered if it is taken."""
    folded = {name.casefold() for name in taken}
    names = chain([wanted], (f"{wanted} {number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in folded)


def _copy_name(thing: KnowledgeBase | Part) -> str:
    return f"{thing.name[:185]} (copy)"


def _describe(user: models.Model) -> str:
    # To a steward, it is the rule or composite that uses a domain.
    user = getattr(user, "rule", None) or getattr(user, "composite", None) or user
    return f"{user._meta.verbose_name} “{user}”"


def _locked(kb: KnowledgeBase) -> KnowledgeBase:
    """Edits take turns, or two that are each valid could leave a draft that is not. SQLite's writers always do."""
    require_sight(kb)
    return KnowledgeBase.objects.select_for_update().get(pk=kb.pk)


@contextmanager
def _editing(kb: KnowledgeBase) -> Iterator[KnowledgeBase]:
    """Gives the knowledge base as it was before this edit."""
    with _storing():
        before = _locked(kb)
        KnowledgeBase.objects.filter(pk=kb.pk).update(edited=timezone.now())
        yield before


@contextmanager
def _storing() -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except DataError as error:
        raise InputError(f"The database cannot hold a value: {str(error).splitlines()[0]}.") from None
