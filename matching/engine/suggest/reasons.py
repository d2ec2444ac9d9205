"""One line for each choice that a suggestion makes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kb.document import Domain, Element, Rule
from matching.engine.suggest.survey import Survey
from tabular.kernels import Flags

ALIKE = 60

_HOLDS = {
    "person-name": "people's names, so titles and nicknames make no difference",
    "organisation": "organisations' names, so legal forms make no difference",
    "street-address": "street addresses, so Street and St are the same",
    "email": "email addresses",
    "phone": "phone numbers, so only the national digits count",
    "postcode": "postcodes, so spaces make no difference",
    "code": "codes, so spaces make no difference",
    "country": "countries, so their names and codes are the same",
    "us-state": "US states, so their names and codes are the same",
    "date": "dates, so their format makes no difference",
}
_COMPARED = {"words": "word by word", "edit-distance": "letter by letter", "rare-fragments": "by rare fragments"}


class Reason(NamedTuple):
    subject: str
    choice: str
    why: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.choice}. {self.why}"


def domain_reasons(domain: Domain) -> Iterator[Reason]:
    if holds := _HOLDS.get(kind := domain.kind or domain.type):
        yield Reason(domain.name, f"read as {kind.replace('-', ' ').replace('us ', 'US ')}", f"It holds {holds}.")
    if domain.missing:
        listed = ", ".join(f"“{value[:40]}”" for value in domain.missing[:5])
        yield Reason(domain.name, f"{listed} counted as missing", "Rows that share a placeholder share nothing.")


def rule_reasons(survey: Survey, rule: Rule, passing: Flags, answers: int) -> Iterator[Reason]:
    """`passing` marks the near pairs that the rule matches."""
    written = {(element.domain, element.comparer): element for element in rule.elements}
    for place, offered in enumerate(survey.elements):
        if element := written.get((offered.domain, offered.comparer)):
            yield _element_reason(survey, place, element, passing)
        elif place < survey.columns:
            yield Reason(offered.domain, "no weight of its own", "It adds next to nothing to what the rest says.")
    if answers:
        why = f"It is fitted to the table and to {answers:,} decided pair{'s' * (answers > 1)}."
    elif survey.columns == 1:
        why = "With one column to go by, it follows from how many rows have a close neighbour."
    elif passing.any():
        why = "From there up, two rows are more likely to be duplicates than not."
    else:
        why = "No rows seem to be duplicates, so only those that are nearly equal will match."
    yield Reason("Minimum score", f"{rule.min_score:g}", why)


def _element_reason(survey: Survey, place: int, element: Element, passing: Flags) -> Reason:
    choice = f"weight {element.weight:g}, {_COMPARED[element.comparer]}" + ", common values count less" * element.rarity
    if survey.columns == 1:
        does = {"words": "forgives typos", "rare-fragments": "lets a rare word say more than a common one"}
        return Reason(element.domain, choice, f"That {does.get(element.comparer, 'suits codes')}.")
    if place == survey.whole_row:
        return Reason(element.domain, choice, "Values that stray into another column still count.")
    if place in survey.swaps:
        return Reason(element.domain, choice, "These two columns' values sometimes trade places.")
    matches, random = survey.near.similarity[passing, place], survey.random.similarity[:, place]
    by_chance = f"{_how_often(random)} random pairs"
    if np.isnan(matches).all():
        return Reason(element.domain, choice, f"It is alike in {by_chance}.")
    return Reason(element.domain, choice, f"It is alike in {_how_often(matches)} likely duplicates, and {by_chance}.")


def _how_often(similarity: np.ndarray) -> str:
    share = (similarity >= ALIKE).sum() / max(int((similarity >= 0).sum()), 1)
    return f"{share:.0%} of" if share >= 0.01 else f"1 in {float(f'{1 / share:.1g}'):,.0f}" if share else "almost no"
