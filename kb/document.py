"""A knowledge base as it is published: plain, checked, and never changed. All validation of knowledge is here."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from kb.tolerance import parse_tolerance
from tabular.errors import InputError

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
DomainType = Literal["text", "integer", "decimal", "date"]
Match = Literal["similar", "exact", "prerequisite"]
Comparer = Literal["words", "edit-distance", "jaro-winkler", "sounds-alike"]
IfMissing = Literal["neutral", "mismatch", "match"]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class Domain(Part):
    """A kind of value, and what is known about its spellings."""

    name: Name
    type: DomainType = "text"
    missing: list[str] = []
    terms: dict[str, str] = {}
    synonyms: dict[str, list[str]] = {}

    @model_validator(mode="after")
    def _spellings_have_one_meaning(self) -> Self:
        if self.terms or self.synonyms:
            # Imported late because it starts Polars and numba, which most pages do not need.
            from kb.standardise import knowledge_of

            knowledge_of(self)
        return self


class Composite(Part):
    """Several domains that may arrive in one column, or be compared as one text."""

    name: Name
    domains: list[Name]
    delimiter: Annotated[str, StringConstraints(min_length=1)] = ","

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if len(self.domains) < 2:
            raise ValueError("it needs at least two domains")
        _refuse_repeats(self.domains, "it lists the domain '{}' twice")
        return self


class Element(Part):
    """One field of a rule, and how it is compared."""

    domain: Name
    match: Match = "similar"
    weight: Annotated[float, Field(gt=0, le=100)] | None = None
    comparer: Comparer = "words"
    tolerance: str | None = None
    if_missing: IfMissing = "neutral"

    @model_validator(mode="after")
    def _options_fit_the_match(self) -> Self:
        if self.match == "prerequisite" and self.weight is not None:
            raise ValueError("a prerequisite has no weight")
        if self.match == "prerequisite" and self.if_missing != "neutral":
            raise ValueError("a prerequisite always needs both values, so it takes no if_missing")
        if self.match != "prerequisite" and self.weight is None:
            raise ValueError("it needs a weight")
        if self.match != "similar" and (self.tolerance is not None or self.comparer != "words"):
            raise ValueError("only a similar match takes a tolerance or a comparer")
        return self


class Rule(Part):
    """One way for two rows to match."""

    name: Name
    min_score: Annotated[float, Field(ge=50, le=100)] = 80
    elements: list[Element]

    @model_validator(mode="after")
    def _weights_total_100(self) -> Self:
        _refuse_repeats((element.domain for element in self.elements), "it uses the domain '{}' twice")
        total = round(sum(element.weight or 0 for element in self.elements), 6)
        if total != 100:
            raise ValueError(f"the weights total {total:g}; they must total 100")
        return self


class Document(Part):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    name: Name
    domains: list[Domain] = []
    composites: list[Composite] = []
    rules: list[Rule] = []
    must_agree: list[Name] = []

    def domain(self, name: str) -> Domain | None:
        return next((domain for domain in self.domains if domain.name == name), None)

    def composite(self, name: str) -> Composite | None:
        return next((composite for composite in self.composites if composite.name == name), None)

    def names(self) -> list[str]:
        """Of the domains, then the composites."""
        return [domain.name for domain in self.domains] + [composite.name for composite in self.composites]

    def members(self, name: str) -> list[str]:
        """The domains behind a name that a rule uses: a composite's members, or the domain itself."""
        composite = self.composite(name)
        return composite.domains if composite else [name]

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        names = self.names()
        _refuse_repeats(names, "Two domains are named '{}'")
        _refuse_repeats((rule.name for rule in self.rules), "Two rules are named '{}'")
        for composite in self.composites:
            for member in composite.domains:
                if not self.domain(member):
                    raise ValueError(f"Composite '{composite.name}': there is no domain '{member}'")
        for name in self.must_agree:
            if name not in names:
                raise ValueError(f"must_agree: there is no domain '{name}'")
        for rule in self.rules:
            for element in rule.elements:
                if element.domain not in names:
                    raise ValueError(f"Rule '{rule.name}': there is no domain '{element.domain}'")
                try:
                    _check_options_fit_type(element, self.domain(element.domain))
                except ValueError as error:
                    raise ValueError(f"Rule '{rule.name}', element '{element.domain}': {error}") from None
        return self


def check(data: object) -> Document:
    """The document that plain data describes, or an InputError that names the first thing wrong with it."""
    try:
        return Document.model_validate(data)
    except ValidationError as error:
        # A misspelt key also shows up as a missing one; the misspelling is the more helpful of the two.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise InputError(_describe(first, data)) from None


def _check_options_fit_type(element: Element, domain: Domain | None) -> None:
    kind = domain.type if domain else "text"
    if element.comparer != "words" and kind != "text":
        raise ValueError("only text takes a comparer")
    if element.tolerance is not None:
        if kind == "text":
            raise ValueError("only numbers and dates take a tolerance; set the domain's type")
        parse_tolerance(element.tolerance, for_dates=kind == "date")


def _refuse_repeats(names: Iterable[str], message: str) -> None:
    listed = list(names)
    counts = Counter(name.casefold() for name in listed)
    for name in listed:
        if counts[name.casefold()] > 1:
            raise ValueError(message.format(name))


_LISTS_OF_PARTS = {"domains": "domain", "composites": "composite", "rules": "rule", "elements": "element"}
_WRONG_SHAPE = {"model_type": "keys with values", "dict_type": "keys with values", "list_type": "a list"}


def _describe(problem: Mapping[str, Any], data: Any) -> str:
    """Word a Pydantic error for a steward: parts by their names, not by their places in a list."""
    places, path = [], list(problem["loc"])
    while len(path) > 1 and path[0] in _LISTS_OF_PARTS and isinstance(data[path[0]][path[1]], dict):
        kind, position, data, path = _LISTS_OF_PARTS[path[0]], path[1], data[path[0]][path[1]], path[2:]
        name = data.get("name") or data.get("domain")
        places.append(f"{kind} '{name}'" if name else f"{kind} {position + 1}")
    key = " ".join(step for step in path if isinstance(step, str))
    match problem["type"]:
        case "extra_forbidden":
            cause = f"the key '{key}' is unknown"
        case "missing" | "string_too_short":
            cause = f"'{key}' is missing"
        case "value_error":
            cause = str(problem["ctx"]["error"]).removesuffix(".")
        case _ if key == "format":
            cause = f"the file has format {problem['input']}; this version of Matchwell reads format 1"
        case shape if shape in _WRONG_SHAPE:
            cause = f"{f'{key!r}' if key else 'a knowledge base'} must hold {_WRONG_SHAPE[shape]}"
        case _:
            cause = f"{key} is '{str(problem['input'])[:60]}'; it {problem['msg'].split(' ', 1)[1]}"
    message = f"{', '.join(places)}: {cause}." if places else f"{cause}."
    return message[0].upper() + message[1:]
