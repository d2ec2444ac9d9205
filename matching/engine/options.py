"""What a user chooses for a matching run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

import polars as pl

from kb.document import ClusterMode
from tabular.errors import InputError, require_choice
from tabular.options import Notation

Pairing = Literal["many-to-many", "many-to-one", "one-to-one"]


@dataclass(frozen=True)
class Against:
    """A second table, matched under the same rules. Its rows are numbered on from the first table's."""

    table: pl.DataFrame
    key: str | None = None  # By default, as the first table's.
    mapping: Mapping[str, str] = field(default_factory=dict)
    notation: Notation = field(default_factory=Notation)
    across_only: bool = False
    pairing: Pairing = "many-to-many"  # Otherwise this table is a trusted master, whose rows never merge.

    def __post_init__(self) -> None:
        require_choice("pairing", self.pairing, get_args(Pairing))


@dataclass(frozen=True)
class MatchOptions:
    key: str | None = None
    mapping: Mapping[str, str] = field(default_factory=dict)  # Domain to column, where their names differ.
    min_score: float = 0
    clusters: ClusterMode = "bounded"
    exhaustive: bool = False
    notation: Notation = field(default_factory=Notation)
    against: Against | None = None

    def __post_init__(self) -> None:
        require_choice("cluster mode", self.clusters, get_args(ClusterMode))
        if self.min_score and not 50 <= self.min_score <= 100:
            raise InputError(f"The minimum score is from 50 to 100, not {self.min_score:g}.")
        if self.against and self.against.key and not self.key:
            raise InputError("The second table has a key, so the first needs one too.")
        if self.against and self.against.pairing != "many-to-many" and self.clusters == "overlapping":
            raise InputError(f"Overlapping clusters cannot be {self.against.pairing}. Choose bounded or chained ones.")


class Side(NamedTuple):
    table: pl.DataFrame
    options: MatchOptions  # With this table's own key, mapping and notation.
    first_row: int


def sides_of(table: pl.DataFrame, options: MatchOptions) -> list[Side]:
    if not (other := options.against):
        return [Side(table, options, 0)]
    own = replace(options, key=other.key or options.key, mapping=other.mapping, notation=other.notation)
    return [Side(table, options, 0), Side(other.table, own, table.height)]
