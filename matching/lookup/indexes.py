"""Stored indexes: making, opening and deleting one, and noticing when the world has moved on from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from django.db import transaction
from django.utils import timezone

from access.models import User, is_seen
from access.viewer import SERVER, acting_as
from matching.engine.fuzzy.index import Index, build_index
from matching.engine.fuzzy.options import Comparison, IndexMode
from matching.engine.fuzzy.stored import open_index, stored_index
from matching.engine.work import Work
from matching.fuzzy.settings import comparison_from, comparison_of
from matching.models import Project, Run, StoredIndex
from tabular.errors import InputError
from tabular.models import Upload


def for_run(run: Run, work: Work) -> tuple[Index, str]:
    """The index, and what became of the stored one: stored, reused or rebuilt; or nothing."""
    assert run.other_table
    reference, mode = run.other_table, run.settings.get("index_mode", "throw-away")
    if mode == "throw-away":
        return build_index(reference.table(), comparison_of(run), reference.notation, work), ""
    wanted = StoredIndex(name=run.settings["index_name"], reference=reference, version=run.version)
    wanted.settings = run.settings
    # An index is known by its name alone, and another team may have taken that since the project was set up.
    starter = User.objects.filter(username=run.started_by).first()
    existing = StoredIndex.everyones.filter(name=wanted.name).first()
    with acting_as(starter.viewer if starter else SERVER):
        if existing and not is_seen(existing):
            raise InputError(
                f"You are not a member of the index '{wanted.name}'. Ask a member, or choose another name."
            )
    stored = store(wanted, mode, work)
    if not existing:
        StoredIndex.everyones.get(name=wanted.name).members.add(*run.project.members.all())
    return stored


def store(wanted: StoredIndex, mode: IndexMode, work: Work = Work()) -> tuple[Index, str]:
    reference = wanted.reference
    with _by_name(wanted):
        index, outcome = stored_index(
            wanted.path, reference.table(), comparison_of(wanted), mode, reference.notation, work
        )
    if mode != "reuse":
        fields = {"reference": reference, "version": wanted.version, "settings": wanted.settings}
        built = {} if outcome == "reused" else {"built": timezone.now()}
        StoredIndex.objects.update_or_create(name=wanted.name, defaults=fields | built)
    return index, outcome


def opened(stored: StoredIndex, reference: Upload, comparison: Comparison) -> Index:
    """Raises InputError unless the file is the index of this very table under these very settings."""
    with _by_name(stored):
        return open_index(stored.path, comparison, reference.notation, reference.table())


def ready(stored: StoredIndex) -> Index:
    """For looking up one value after another. Any change to the file has it opened and checked again."""
    path = stored.path
    changed = path.stat().st_mtime_ns if path.exists() else None
    return _ready(stored, path, changed, stored.reference.version, stored.version_id)


@lru_cache(maxsize=2)
def _ready(stored: StoredIndex, *state: object) -> Index:
    return opened(stored, stored.reference, comparison_of(stored))


def users(stored: StoredIndex) -> list[Project]:
    named = Project.objects.filter(kind_name="lookup", settings__index_name=stored.name)
    return [project for project in named if project.settings["index_mode"] != "throw-away"]


def newer_reference(stored: StoredIndex) -> Upload | None:
    """Tables never change. A new version is a later upload of the same name, or one that a project has moved to."""
    reference = stored.reference
    moved_to = [project.other_table_id for project in users(stored) if project.other_table_id]
    later = Upload.objects.filter(pk__gt=reference.pk)
    return (later.filter(name=reference.name) | later.filter(pk__in=moved_to)).first()


def has_newer_knowledge(stored: StoredIndex) -> bool:
    latest = stored.version and stored.version.knowledge_base.latest_version
    if not latest or latest == stored.version:
        return False
    try:
        return comparison_from(stored.settings, latest.to_document()) != comparison_of(stored)
    except InputError:
        return True


def rebuild(stored: StoredIndex) -> None:
    """From the newest reference and knowledge."""
    stored.reference = newer_reference(stored) or stored.reference
    stored.version = stored.version and stored.version.knowledge_base.latest_version
    store(stored, "store")


def delete(stored: StoredIndex) -> None:
    stored.delete()
    transaction.on_commit(lambda: stored.path.unlink(missing_ok=True))


@contextmanager
def _by_name(stored: StoredIndex) -> Iterator[None]:
    """The engine names an index by its file, which means nothing to a steward."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(str(stored.path), stored.name)) from error
