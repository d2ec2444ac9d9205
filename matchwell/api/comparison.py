"""The settings that lookup and grouping share, as the commands and the Python functions take them."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict, Unpack

from kb.document import Document, Domain
from matching.engine.fuzzy.options import DELIMITERS, Comparison, Exact, Fuzzy, Numbers
from matchwell.api.knowledge import Knowledge, load_knowledge
from tabular.columns import find_column, list_names
from tabular.errors import InputError

# Names, each COLUMN or COLUMN=REFERENCE_COLUMN; or a mapping from the one to the other.
Columns = str | Sequence[str] | Mapping[str, str]


class Settings(TypedDict):
    """Each mapping is by the input's column."""

    on: Columns
    exact: NotRequired[Columns]
    weights: NotRequired[Mapping[str, float]]
    min_similarity: NotRequired[Mapping[str, float]]
    numbers: NotRequired[Mapping[str, Numbers]]
    kb: NotRequired[Knowledge | None]
    domains: NotRequired[Mapping[str, str]]
    delimiters: NotRequired[str | None]
    case_counts: NotRequired[bool]
    accents_count: NotRequired[bool]


def comparison_for(columns: list[str], **settings: Unpack[Settings]) -> Comparison:
    """The table's `columns` tell a name that holds `=` from a pair of names."""
    for name in settings.keys() - Settings.__annotations__.keys():
        raise TypeError(f"There is no setting '{name}'.")
    fuzzy, exact = _pairs(settings.get("on", ()), columns), _pairs(settings.get("exact", ()), columns)
    names = [column for column, _ in fuzzy]
    weights = _by_column(settings.get("weights", {}), names, "A weight")
    minimums = _by_column(settings.get("min_similarity", {}), names, "A minimum similarity")
    numbers = _by_column(settings.get("numbers", {}), names, "A rule for numbers")
    if weights and (unweighted := [name for name in names if name not in weights]):
        raise InputError(f"Give a weight to every fuzzy column or to none; {list_names(unweighted)} has none.")
    kb = settings.get("kb")
    domains = _domains(None if kb is None else load_knowledge(kb), settings.get("domains", {}), [*fuzzy, *exact])
    delimiters = settings.get("delimiters")
    return Comparison(
        tuple(
            Fuzzy(
                name, other, domains.get(name), weights.get(name), minimums.get(name, 0), numbers.get(name, "neither")
            )
            for name, other in fuzzy
        ),
        tuple(Exact(name, other, domains.get(name)) for name, other in exact),
        DELIMITERS if delimiters is None else delimiters,
        settings.get("case_counts", False),
        settings.get("accents_count", False),
    )


def _pairs(given: Columns, columns: list[str]) -> list[tuple[str, str]]:
    if isinstance(given, Mapping):
        return list(given.items())
    pairs = []
    for name in [given] if isinstance(given, str) else given:
        column, _, other = (name, "", "") if name in columns else name.partition("=")
        pairs.append((column, other or column))
    return pairs


def _by_column[Value](given: Mapping[str, Value], names: list[str], what: str) -> dict[str, Value]:
    found = {}
    for name, value in given.items():
        if (column := find_column(names, name)) is None:
            raise InputError(f"{what} is given for '{name}', but can only be for {list_names(names)}.")
        found[column] = value
    return found


def _domains(document: Document | None, given: Mapping[str, str], pairs: list[tuple[str, str]]) -> dict[str, Domain]:
    """A column takes the domain that it is given, or else the one of its own name."""
    chosen = _by_column(given, [column for column, _ in pairs], "A domain")
    if document is None:
        if chosen:
            raise InputError("Name the knowledge base that the domains are in (--kb).")
        return {}
    domains = {domain.name: domain for domain in document.domains}
    found = {}
    for column, other in pairs:
        name = find_column(domains, chosen.get(column, column))
        if name is None and column in chosen:
            raise InputError(f"The knowledge base has no domain '{chosen[column]}'. It has {list_names([*domains])}.")
        if name := name or find_column(domains, other):
            found[column] = domains[name]
    if not found:
        raise InputError(f"No compared column is named like a domain ({list_names([*domains])}). Give one (--domain).")
    return found
