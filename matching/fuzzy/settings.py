"""A project's settings as the engine takes them."""

from collections.abc import Mapping
from typing import Any

from kb.document import Document, Domain
from matching.engine.fuzzy.options import DELIMITERS, Comparison, Exact, Fuzzy
from matching.models import Run, StoredIndex
from tabular.errors import InputError


def comparison_of(owner: Run | StoredIndex) -> Comparison:
    return comparison_from(owner.settings, owner.version.to_document() if owner.version else None)


def comparison_from(settings: Mapping[str, Any], document: Document | None) -> Comparison:
    fuzzy, exact = [], []
    for each in settings["columns"]:
        names = each["column"], each.get("reference_column"), _domain(document, each.get("domain"))
        if each.get("match") == "exact":
            exact.append(Exact(*names))
        else:
            fuzzy.append(Fuzzy(*names, each.get("weight"), each.get("minimum") or 0, each.get("numbers") or "neither"))
    return Comparison(
        tuple(fuzzy),
        tuple(exact),
        settings.get("delimiters", DELIMITERS),
        settings.get("case_counts", False),
        settings.get("accents_count", False),
    )


def _domain(document: Document | None, name: str | None) -> Domain | None:
    if not name:
        return None
    for domain in document.domains if document else ():
        if domain.name == name:
            return domain
    raise InputError(f"The knowledge base has no domain '{name}' any more. Choose another in the settings.")
