"""Which column feeds which domain."""

from collections.abc import Mapping, Sequence

import polars as pl

from kb.document import Document
from kb.parsing import split
from tabular.columns import find_column, require_column
from tabular.errors import InputError


def compared_names(document: Document) -> list[str]:
    """The domains and composites that the rules and must_agree name."""
    names = [element.domain for rule in document.rules for element in rule.elements]
    return list(dict.fromkeys([*names, *document.must_agree]))


def needed_domains(document: Document) -> list[str]:
    """Those that are compared, and those by which a cross-domain rule corrects them."""
    needed = [member for name in compared_names(document) for member in document.members(name)]
    for rule in reversed([rule for composite in document.composites for rule in composite.rules]):
        if rule.correction is not None and rule.then.domain in needed:
            needed.append(rule.if_.domain)
    return list(dict.fromkeys(needed))


def suggest_mapping(
    document: Document, columns: Sequence[str], chosen: Mapping[str, str], needed: Sequence[str] = ()
) -> dict[str, str]:
    """The user's choices, and for every needed domain that they leave open, the column of its name if there is one."""
    names = [domain.name for domain in document.domains] + [composite.name for composite in document.composites]
    mapping: dict[str, str] = {}
    for typed, column in chosen.items():
        name = find_column(names, typed)
        if name is None:
            raise InputError(f"The knowledge base has no domain '{typed}'. Its domains are: {', '.join(names)}.")
        if name in mapping:
            raise InputError(f"The domain '{name}' is mapped twice.")
        mapping[name] = require_column(columns, column)

    needed = needed or needed_domains(document)
    covered = {member for name in mapping for member in document.members(name)}
    own = {name: found for name in needed if name not in covered and (found := find_column(columns, name))}
    for composite in document.composites:
        whole = find_column(columns, composite.name)
        wanted = set(composite.domains) & set(needed)
        if whole and wanted - own.keys() and not covered & set(composite.domains):
            mapping[composite.name] = whole
            covered |= set(composite.domains)
    return mapping | {name: column for name, column in own.items() if name not in covered}


def resolve_mapping(document: Document, columns: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The column for each domain or composite, such that every needed domain is fed exactly once."""
    if not document.rules:
        raise InputError(f"The knowledge base '{document.name}' has no matching rules.")
    mapping = suggest_mapping(document, columns, chosen)
    fed = fed_domains(document, mapping)
    for name in needed_domains(document):
        if name not in fed:
            raise InputError(f"The domain '{name}' is not mapped to a column. The columns are: {', '.join(columns)}.")
    return mapping


def fed_domains(document: Document, mapping: Mapping[str, str]) -> dict[str, str]:
    """Each mapped domain, and what feeds it: itself or a composite, never both."""
    fed: dict[str, str] = {}
    for name in mapping:
        for member in document.members(name):
            if member in fed:
                composite = name if name != member else fed[member]
                raise InputError(
                    f"The domain '{member}' is mapped twice: it also takes a part of the composite '{composite}'. "
                    "Map either the composite or its members."
                )
            fed[member] = name
    return fed


def mapped_cells(table: pl.DataFrame, document: Document, mapping: Mapping[str, str]) -> dict[str, pl.Series]:
    """Each mapped domain's cells. A composite's column is split into its members."""
    cells: dict[str, pl.Series] = {}
    for name, column in mapping.items():
        composite = document.composite(name)
        cells |= split(table[column], composite, document) if composite else {name: table[column]}
    return cells
