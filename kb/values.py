"""Editing a draft domain's values. Each edit applies to the list as it then stands, so two people's edits add up."""

from collections.abc import Callable

import polars as pl
from django.db import transaction

from kb import drafts, entries, lessons
from kb.entries import Entry
from kb.models import Domain
from tabular.errors import InputError


def listed(domain: Domain) -> pl.DataFrame:
    return entries.entries_of({key: getattr(domain, key) for key in entries.LISTS})


def add(domain: Domain, new: pl.DataFrame) -> int:
    """Returns how many entries were not listed before."""
    return _change(domain, lambda current: entries.added(current, new))


def remove(domain: Domain, values: list[str]) -> int:
    """Returns how many entries went, with the values' synonyms and errors."""
    return -_change(domain, lambda current: entries.removed(current, values))


def mark(domain: Domain, values: list[str], status: entries.Status) -> None:
    """As correct or invalid."""
    new = entries.table_of(Entry(value, status) for value in values)
    _change(domain, lambda current: pl.concat([current.filter(~pl.col("value").is_in(values)), new]))


def replace(domain: Domain, old: Entry, new: Entry) -> None:
    def change(current: pl.DataFrame) -> pl.DataFrame:
        if old not in (now := current.filter(value=old.value).rows()):
            happened = f"made it {entries.describe(*now[0][1:])}" if now else "removed it"
            raise InputError(f"While you were editing '{old.value}', someone else {happened}. Nothing was saved.")
        return entries.replaced(current, old.value, new)

    _change(domain, change)


def learn(domain: Domain, proposed: pl.DataFrame) -> None:
    """Add the proposed entries that do not contradict what is listed."""

    def change(current: pl.DataFrame) -> pl.DataFrame:
        fitting = lessons.unlisted(proposed, drafts.to_document(domain.knowledge_base).named(domain.name))
        return pl.concat([current, lessons.as_entries(fitting)])

    _change(domain, change)


@transaction.atomic
def dismiss(domain: Domain, proposed: pl.DataFrame) -> None:
    """Discovery will not propose these again. That is no knowledge, so it is not published or exported."""
    source = Domain.objects.select_for_update().get(pk=domain.source.pk)
    for status, value in proposed.select("status", "value").iter_rows():
        source.dismissed.setdefault(status, []).append(value)
    source.save(update_fields=["dismissed"])


def add_missing(domain: Domain, values: list[str]) -> None:
    drafts.change_part(domain.source, lambda now: {"missing": list(dict.fromkeys([*now.missing, *values]))})


def _change(domain: Domain, change: Callable[[pl.DataFrame], pl.DataFrame]) -> int:
    source, sizes = domain.source, []

    def lists(now: Domain) -> dict[str, object]:
        sizes.append(len(current := listed(now)))
        return entries.lists_of(change(current))

    drafts.change_part(source, lists)
    return len(listed(source)) - sizes[0]
