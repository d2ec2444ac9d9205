"""A rule's score as one bar for each field, laid end to end against the minimum."""

from dataclasses import dataclass
from itertools import accumulate

from django.utils.safestring import SafeString

from matching.engine.explain import ElementScore, RuleScore
from matching.review.differences import highlighted


@dataclass(frozen=True)
class Step:
    part: ElementScore
    start: float
    left: SafeString
    right: SafeString


@dataclass(frozen=True)
class Waterfall:
    scored: RuleScore
    steps: list[Step]


def waterfalls(scores: list[RuleScore]) -> list[Waterfall]:
    """The rule that the pair is reported under comes first, or else the one that comes closest."""
    ordered = sorted(scores, key=lambda rule: (not rule.passes, -rule.score + (0 if rule.passes else rule.minimum)))
    return [Waterfall(rule, _steps(rule.elements)) for rule in ordered]


def _steps(parts: list[ElementScore]) -> list[Step]:
    starts = accumulate((part.points for part in parts), initial=0.0)
    return [
        Step(part, start, _shown(part.left, part.right), _shown(part.right, part.left))
        for part, start in zip(parts, starts, strict=False)
    ]


def _shown(value: str | None, other: str | None) -> SafeString:
    return highlighted("", "missing") if value is None else highlighted(value, other)
