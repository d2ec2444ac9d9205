"""A knowledge base as it is published: plain, checked, and never changed. All validation of knowledge is here."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_serializer,
    field_validator,
    model_validator,
)

from kb.problems import describe
from kb.tolerance import parse_tolerance
from tabular.errors import InputError

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
DomainType = Literal["text", "integer", "decimal", "date"]
KindName = Literal[
    "person-name", "organisation", "street-address", "email", "phone", "postcode", "code", "country", "us-state"
]
Parsing = Literal["delimiter", "in-order", "known-values"]
Test = Literal[
    "length-equal", "length-at-least", "length-at-most",
    "equal", "not-equal", "in-list", "not-in-list", "contains", "not-contains", "begins-with", "ends-with",
    "is-number", "is-date", "greater-than", "less-than", "at-least", "at-most",
    "matches-pattern", "not-matches-pattern", "contains-pattern", "not-contains-pattern",
    "matches-regex", "not-matches-regex",
]  # fmt: skip
Match = Literal["similar", "exact", "prerequisite"]
Comparer = Literal["words", "edit-distance", "jaro-winkler", "sounds-alike", "rare-fragments"]
IfMissing = Literal["neutral", "mismatch", "match", "unknown"]
ClusterMode = Literal["bounded", "chained", "overlapping"]
Percent = Annotated[float, Field(ge=0, le=100)]

MOST_LEVELS = 12
_STORED = "stored"


class Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, serialize_by_alias=True
    )


class Condition(Part):
    """One test of a value. In a list of them, `and` binds tighter than `or`."""

    join: Literal["and", "or"] = "and"
    test: Test
    value: Annotated[str, StringConstraints(max_length=1000)] = ""
    values: list[str] = []

    @model_validator(mode="after")
    def _can_be_tested(self) -> Self:
        # Imported late, here and below, because it starts Polars and numba, which most pages do not need.
        from kb.conditions import check_condition

        check_condition(self)
        return self


class Conditional(Part):
    conditions: list[Condition]

    @model_validator(mode="after")
    def _has_conditions(self) -> Self:
        if not self.conditions:
            raise ValueError("it needs at least one condition")
        return self


class DomainRule(Conditional):
    """What a valid value is like."""

    name: Name


class Clause(Conditional):
    domain: Name


class CrossRule(Part):
    """If one member of a composite is like this, then another must be like that."""

    name: Name
    if_: Clause = Field(alias="if")
    then: Clause

    @property
    def correction(self) -> str | None:
        """The value that a lone `then equal to` gives."""
        first, *others = self.then.conditions
        return first.value if first.test == "equal" and not others else None


class Domain(Part):
    """A kind of value, and what is known about its spellings. In a document, a linked one holds its source's."""

    name: Name
    linked_to: Name | None = None
    type: DomainType = "text"
    kind: KindName | None = None
    complete: bool = False
    missing: list[str] = []
    terms: dict[str, str] = {}
    rules: list[DomainRule] = []
    values: list[str] = []
    synonyms: dict[str, list[str]] = {}
    corrections: dict[str, str] = {}
    invalid: list[str] = []

    def has_lists(self) -> bool:
        return bool(self.values or self.synonyms or self.corrections or self.invalid)

    @model_validator(mode="after")
    def _spellings_have_one_meaning(self, info: ValidationInfo) -> Self:
        _refuse_repeats((rule.name for rule in self.rules), "it has two rules named '{}'")
        if self.kind and self.type != "text":
            raise ValueError("a ready-made kind is always text")
        if (self.terms or self.has_lists()) and info.context != _STORED:
            from kb.knowledge import check_lists

            check_lists(self)
        return self


class Composite(Part):
    """Several domains that may arrive in one column, or be compared as one text."""

    name: Name
    domains: list[Name]
    parse: Parsing = "delimiter"
    delimiter: Annotated[str, StringConstraints(min_length=1)] = ","
    rules: list[CrossRule] = []

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if len(self.domains) < 2:
            raise ValueError("it needs at least two domains")
        _refuse_repeats(self.domains, "it lists the domain '{}' twice")
        _refuse_repeats((rule.name for rule in self.rules), "it has two rules named '{}'")
        for rule in self.rules:
            for clause in (rule.if_, rule.then):
                if clause.domain not in self.domains:
                    raise ValueError(f"its rule '{rule.name}' uses '{clause.domain}', which is not one of its members")
            if rule.if_.domain == rule.then.domain:
                raise ValueError(f"its rule '{rule.name}' must relate two different members")
        return self


class Element(Part):
    """One field of a rule, and how it is compared."""

    domain: Name
    match: Match = "similar"
    weight: Annotated[float, Field(gt=0, le=100)] | None = None
    comparer: Comparer = "words"
    tolerance: str | None = None
    if_missing: IfMissing = "neutral"
    levels: dict[Percent, Percent] = {}  # What each similarity scores. Those between lie on straight lines.
    rarity: bool = False  # What it scores above 50 shrinks as the values get commoner in the table.

    @field_serializer("levels")
    def _levels_are_keyed_by_text(self, levels: dict[float, float]) -> dict[str, float]:
        """As JSON keeps them, so that stored and typed levels compare equal."""
        return {f"{similarity:g}": score for similarity, score in sorted(levels.items())}

    def scale(self) -> list[tuple[float, float]]:
        """The levels in order, from a similarity of 0 to one of 100."""
        return sorted(({0.0: 0.0, 100.0: 100.0} | self.levels).items())

    @model_validator(mode="after")
    def _levels_rise(self) -> Self:
        scores = [score for _, score in self.scale()]
        if self.match == "prerequisite" and (self.levels or self.rarity):
            raise ValueError("a prerequisite has no score, so it takes neither levels nor rarity")
        if len(scores) > MOST_LEVELS:
            raise ValueError(f"it has more than {MOST_LEVELS} levels, counting those for 0 and 100")
        if scores != sorted(scores):
            raise ValueError("its levels must not score a higher similarity lower")
        if scores[-1] < 50:
            raise ValueError("its levels must score equal values at 50 or more")
        return self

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
        for comparer in get_args(Comparer):
            alike = (element.domain for element in self.elements if element.comparer == comparer)
            _refuse_repeats(alike, "it uses the domain '{}' twice")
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
    clusters: ClusterMode = "bounded"  # Unless a run chooses otherwise.

    def domain(self, name: str) -> Domain | None:
        return next((domain for domain in self.domains if domain.name == name), None)

    def named(self, name: str) -> Domain:
        """A domain that is known to exist."""
        return next(domain for domain in self.domains if domain.name == name)

    def composite(self, name: str) -> Composite | None:
        return next((composite for composite in self.composites if composite.name == name), None)

    def names(self) -> list[str]:
        """Of the domains, then the composites."""
        return [domain.name for domain in self.domains] + [composite.name for composite in self.composites]

    def members(self, name: str) -> list[str]:
        """The domains behind a name that a rule uses: a composite's members, or the domain itself."""
        composite = self.composite(name)
        return composite.domains if composite else [name]

    @field_validator("domains")
    @classmethod
    def _links_resolve(cls, domains: list[Domain]) -> list[Domain]:
        sources = {domain.name: domain for domain in domains}
        return [_linked(domain, sources.get(domain.linked_to)) if domain.linked_to else domain for domain in domains]

    @field_serializer("domains", mode="wrap")
    def _a_link_is_written_alone(self, domains: list[Domain], write: Any) -> Any:
        return [
            {"name": domain.name, "linked_to": domain.linked_to} if domain.linked_to else written
            for domain, written in zip(domains, write(domains), strict=True)
        ]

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


def check(data: object, *, stored: bool = False) -> Document:
    """The document that plain data describes, or an InputError that names the first thing wrong with it.

    The values of a `stored` document, which may be very many, were checked as they were stored and are not again.
    """
    try:
        return Document.model_validate(data, context=_STORED if stored else None)
    except ValidationError as error:
        # A misspelt key also shows up as a missing one; the misspelling is the more helpful of the two.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise InputError(describe(first, data)) from None


def _linked(domain: Domain, source: Domain | None) -> Domain:
    if source is None:
        raise ValueError(f"Domain '{domain.name}': there is no domain '{domain.linked_to}' to link to")
    if source.linked_to:
        raise ValueError(f"Domain '{domain.name}': it cannot link to '{source.name}', which is itself a link")
    linked = source.model_copy(update={"name": domain.name, "linked_to": source.name})
    if domain != linked and (own := domain.model_dump(exclude_defaults=True, exclude={"name", "linked_to"})):
        raise ValueError(f"Domain '{domain.name}': it is a link, so it cannot have its own '{next(iter(own))}'")
    return linked


def _check_options_fit_type(element: Element, domain: Domain | None) -> None:
    kind = domain.type if domain else "text"
    if element.comparer not in ("words", "edit-distance") and kind != "text":
        raise ValueError("only text takes a comparer other than edit-distance")
    if element.comparer != "words" and element.tolerance is not None:
        raise ValueError("it takes a comparer or a tolerance, not both")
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
