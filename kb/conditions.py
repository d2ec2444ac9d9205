"""Testing values against the conditions of domain rules and cross-domain rules.

Regular expressions run in Polars, whose engine takes time in proportion to the text, so none can hang a worker.
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import polars as pl

from kb.document import Condition
from kb.typed import ANY_NOTATION, LIST_NOTATION, parse
from kb.words import words
from tabular.errors import InputError
from tabular.options import Notation

_ORDERS = {"greater-than": operator.gt, "less-than": operator.lt, "at-least": operator.ge, "at-most": operator.le}


@dataclass(frozen=True)
class Subject:
    """The values that are tested, null where missing. A domain of numbers or dates gives them already parsed."""

    values: pl.Series
    notation: Notation = Notation()
    type: str = "text"
    parsed: pl.Series | None = None
    assumed_date: str | None = None

    @cached_property
    def words(self) -> pl.Series:
        return words(self.values)

    def numbers(self, type: str) -> tuple[pl.Series, str | None]:
        """The values as numbers or as days, and a date whose order was assumed."""
        if self.parsed is not None and (type == "date") == (self.type == "date"):
            return self.parsed, self.assumed_date
        parsed = parse(self.values, self.words, type, self.notation)
        return parsed.numbers, parsed.assumed_date


def holds(conditions: Sequence[Condition], subject: Subject) -> pl.Series:
    """Whether each value meets the conditions. A missing value is not judged: it gives null."""
    alternatives: list[pl.Series] = []
    for condition in conditions:
        passes = _test(condition, subject).fill_null(False) ^ condition.test.startswith("not-")
        if condition.join == "or" or not alternatives:
            alternatives.append(passes)
        else:
            alternatives[-1] &= passes
    return reduce(operator.or_, alternatives).set(subject.values.is_null(), None)


def check_condition(condition: Condition) -> None:
    """Raises ValueError unless the condition has just what its test needs."""
    test = condition.test
    needed = "values" if test.endswith("in-list") else None if test.startswith("is-") else "value"
    for key in ("value", "values"):
        if bool(getattr(condition, key)) != (key == needed):
            raise ValueError(f"the test {test} {'needs' if key == needed else 'takes no'} '{key}'")
    if test.startswith("length-") and not (condition.value.strip().isdecimal() and len(condition.value) < 10):
        raise ValueError(f"a length is a whole number, and '{condition.value}' is not")
    try:
        pl.Series(["a"]).str.contains(condition.value if test.endswith("regex") else "")
        _test(condition, Subject(pl.Series(["a"])))
    except pl.exceptions.PolarsError as error:
        cause = next((line for line in str(error).splitlines() if line.startswith("error: ")), "it is too large")
        raise ValueError(
            f"the regular expression '{condition.value}' cannot be used: {cause.removeprefix('error: ')}"
        ) from None


def _test(condition: Condition, subject: Subject) -> pl.Series:
    values, given = subject.values, condition.value
    match test := condition.test.removeprefix("not-"):
        case "length-equal" | "length-at-least" | "length-at-most":
            lengths: pl.Series = _ORDERS.get(test.removeprefix("length-"), operator.eq)(
                values.str.len_chars(), int(given)
            )
            return lengths
        case "equal" | "in-list":
            return _is_among(pl.Series(condition.values or [given]), subject)
        case "contains":
            return values.str.contains(f"(?i){pl.escape_regex(given)}")
        case "begins-with":
            return values.str.contains(f"(?i)^{pl.escape_regex(given)}")
        case "ends-with":
            return values.str.contains(f"(?i){pl.escape_regex(given)}$")
        case "is-number":
            return parse(values, subject.words, "decimal", ANY_NOTATION).numbers.is_not_null()
        case "is-date":
            return subject.numbers("date")[0].is_not_null()
        case "matches-pattern":
            return values.str.contains(f"^{_pattern(given)}$")
        case "contains-pattern":
            return values.str.contains(_pattern(given))
        case "matches-regex":
            return values.str.contains(f"^(?:{given})$")
    return _compare(test, given, subject)


def _is_among(listed: pl.Series, subject: Subject) -> pl.Series:
    found = subject.words.is_in(words(listed).implode())
    if subject.parsed is None:
        return found
    numbers = parse(listed, listed, subject.type, LIST_NOTATION).numbers.drop_nulls()
    return found | subject.parsed.is_in(numbers.implode())


def _compare(test: str, given: str, subject: Subject) -> pl.Series:
    for type in ("date", "decimal") if subject.type == "date" else ("decimal", "date"):
        limit = parse(pl.Series([given]), pl.Series([given]), type, LIST_NOTATION)
        if limit.assumed_date:
            raise ValueError(f"the date '{given}' could be day-first or month-first; write it like 2021-04-03")
        if limit.numbers[0] is not None:
            numbers, assumed = subject.numbers(type)
            if assumed:
                raise InputError(
                    f"A rule compares dates that could be day-first or month-first (such as {assumed}). "
                    "Set the date order (--date-order)."
                )
            passes: pl.Series = _ORDERS[test](numbers, limit.numbers[0])
            return passes
    raise ValueError(f"the test {test} needs a number or a date, and '{given}' is neither")


def _pattern(example: str) -> str:
    """Any letter stands for a letter, and any digit for a digit."""
    return "".join(
        r"\p{L}" if character.isalpha() else r"\d" if character.isdigit() else pl.escape_regex(character)
        for character in example
    )
