"""What a user can say about a lookup or a grouping. Each class checks itself, and nothing here loads the engine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isfinite
from typing import Literal, Self, get_args

from kb.document import Domain
from tabular.columns import require_column
from tabular.errors import InputError, require_choice

Numbers = Literal["neither", "leading", "trailing", "both"]
IndexMode = Literal["keep-current", "store", "reuse"]

DELIMITERS = ",.;:-\"'&/\\@!?()<>[]{}|#*^%"
MOST_MATCHES = 1000
MOST_COLUMNS = 32


@dataclass(frozen=True)
class Exact:
    """A column whose values must be equal after standardising. A blank equals only a blank."""

    column: str
    reference_column: str | None = None  # Where the reference calls it something else.
    domain: Domain | None = None

    @property
    def reference_name(self) -> str:
        return self.reference_column or self.column


@dataclass(frozen=True)
class Fuzzy(Exact):
    """A column whose values may differ."""

    weight: float | None = None  # Without any weights, columns weigh by how well they tell rows apart.
    minimum: float = 0.0
    numbers: Numbers = "neither"  # Which of a value's numbers must agree.

    def __post_init__(self) -> None:
        if self.weight is not None and not (isfinite(self.weight) and self.weight > 0):
            raise InputError(f"The weight of '{self.column}' must be above 0, not {self.weight:g}.")
        require_share(f"minimum similarity of '{self.column}'", self.minimum)
        require_choice(f"rule for the numbers of '{self.column}'", self.numbers, get_args(Numbers))


@dataclass(frozen=True)
class Comparison:
    """Which columns are compared, and how."""

    fuzzy: tuple[Fuzzy, ...]
    exact: tuple[Exact, ...] = ()
    delimiters: str = DELIMITERS  # White space always separates words.
    case_counts: bool = False
    accents_count: bool = False

    def __post_init__(self) -> None:
        if not self.fuzzy:
            raise InputError("Name at least one column to compare.")
        if len(self.columns) > MOST_COLUMNS:
            raise InputError(f"At most {MOST_COLUMNS} columns can be compared.")
        names = [each.column for each in self.columns]
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"The column '{name}' is compared twice.")

    @property
    def columns(self) -> tuple[Exact, ...]:
        return (*self.fuzzy, *self.exact)

    def in_input(self, columns: list[str]) -> Self:
        """With each name spelt as the table spells it. An unknown column is an error."""
        return self._renamed(lambda each: (require_column(columns, each.column, "input"), each.reference_name))

    def in_reference(self, columns: list[str]) -> Self:
        return self._renamed(lambda each: (each.column, require_column(columns, each.reference_name, "reference")))

    def in_one_table(self, columns: list[str]) -> Self:
        return self._renamed(lambda each: (require_column(columns, each.column, "input"), None))

    def _renamed(self, names: Callable[[Exact], tuple[str, str | None]]) -> Self:
        def renamed[Column: Exact](each: Column) -> Column:
            column, reference_column = names(each)
            return replace(each, column=column, reference_column=reference_column)

        if all(names(each) == (each.column, each.reference_column) for each in self.columns):
            return self
        return replace(self, fuzzy=tuple(map(renamed, self.fuzzy)), exact=tuple(map(renamed, self.exact)))


@dataclass(frozen=True)
class Cut:
    """Which of a lookup's matches are kept, and how they are shown. Changing it needs no new search."""

    threshold: float = 0.75
    top: int = 1
    similar_from: float = 0.85  # A `similar` match has at least this similarity,
    confident_above: float = 0.5  # and more than this confidence.
    keep: tuple[str, ...] | None = None  # The reference's columns to copy; None copies all.

    def __post_init__(self) -> None:
        require_share("threshold", self.threshold)
        require_share("similarity of a similar match", self.similar_from)
        require_share("confidence of a similar match", self.confident_above)
        if not 1 <= self.top <= MOST_MATCHES:
            raise InputError(f"The number of matches for each row must be from 1 to {MOST_MATCHES:,}, not {self.top}.")


def require_share(what: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise InputError(f"The {what} must be from 0 to 1, not {value:g}.")
