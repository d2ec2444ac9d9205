"""A table as the learner sees it: how alike its columns are in near pairs of rows, and in random ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, count
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kb.document import Comparer, Composite, Document, Element, Rule
from kb.standardise import Column
from matching.engine.compare.scoring import similarities
from matching.engine.compare.similarity import new_scratch
from matching.engine.fields import Fields
from matching.engine.suggest.neighbours import neighbours
from matching.engine.work import Work, slices
from tabular.kernels import Floats, Ints

SAMPLED_ROWS = 4000
RANDOM_PAIRS = 20_000
WHOLE_ROWS_UP_TO = 30_000  # Beyond it, comparing whole rows is worth its time only for long text.
OFTEN_SWAPPED = 0.005
MOST_SWAPS = 3


class Pairs(NamedTuple):
    left: Ints
    right: Ints
    similarity: Floats  # [pair, element]: from 0 to 100, or NaN where a value is missing
    rarity: NDArray[np.float32]  # [pair, element]: of the commoner value

    def take(self, places: NDArray[np.intp]) -> Self:
        return type(self)(self.left[places], self.right[places], self.similarity[places], self.rarity[places])

    def followed_by(self, others: Self) -> Self:
        parts: list[Any] = list(zip(self, others, strict=True))
        return type(self)(*map(np.concatenate, parts))


@dataclass(frozen=True)
class Survey:
    """The fields' one rule lists the elements that may be used: the columns, and then other views of them."""

    fields: Fields
    sampled: Ints
    near: Pairs
    random: Pairs
    columns: int
    whole_row: int | None  # The element that compares all columns as one text.
    swaps: dict[int, list[int]]  # The elements that compare two columns as one text, and those columns.

    @property
    def document(self) -> Document:
        return self.fields.document

    @property
    def elements(self) -> list[Element]:
        return self.document.rules[0].elements

    @cached_property
    def information(self) -> Floats:
        """For each column, the logarithm of the odds against two random rows agreeing in it."""
        counts = [np.bincount(column.codes + 1)[1:] + 0.0 for column in self.fields.columns[: self.columns]]
        return np.array([np.log((each.sum() ** 2 + 1) / (each @ each + 1)) for each in counts])


def survey_table(
    document: Document, columns: Mapping[str, Column], comparers: Mapping[str, Comparer], work: Work
) -> Survey:
    """`document` has the domains that `columns` names."""
    names, rows = list(columns), len(next(iter(columns.values())).codes)
    draw = np.random.default_rng(0)
    sampled = np.sort(draw.permutation(rows)[:SAMPLED_ROWS]).astype(np.int32)
    near = neighbours(columns.values(), sampled, work.part(0, 0.5))
    left, right = draw.integers(0, max(rows, 1), (2, RANDOM_PAIRS), np.int32)

    views: list[tuple[str, Comparer]] = [(name, comparers[name]) for name in names]
    whole_row, swaps = None, {}
    if len(names) == 1:
        views += [(names[0], "words")] if comparers[names[0]] == "rare-fragments" else []
    elif rows <= WHOLE_ROWS_UP_TO or "rare-fragments" in comparers.values():
        document, name = _with_composite(document, "Whole row", names)
        whole_row, views = len(views), [*views, (name, "rare-fragments")]
    for members in _swapped(columns, *near):
        document, name = _with_composite(document, " and ".join(members), members)
        swaps[len(views)] = [names.index(member) for member in members]
        views.append((name, "words"))

    weight = 100 / len(views)
    elements = [Element(domain=name, weight=weight, comparer=how, levels={0: 0}, rarity=True) for name, how in views]
    document = document.model_copy(update={"rules": [Rule(name="All", elements=elements)], "must_agree": []})
    fields = Fields(document, columns, work=work.part(0.5, 0.7))
    random = compare(fields, left[left != right], right[left != right], work.part(0.7, 0.75))
    return Survey(fields, sampled, compare(fields, *near, work.part(0.75, 1)), random, len(names), whole_row, swaps)


def compare(fields: Fields, left: Ints, right: Ints, work: Work = Work()) -> Pairs:
    rule = fields.rules[0]

    def part(pairs: slice) -> Floats:
        return similarities(fields.values, rule, left[pairs], right[pairs], new_scratch())

    found = np.concatenate([np.empty((0, len(rule))), *work.map(part, slices(len(left), 1 << 14))])
    rarity = np.minimum(fields.rarities.values[left], fields.rarities.values[right])
    return Pairs(left, right, found, rarity[:, rule["field"][np.argsort(rule["position"])]])


def _with_composite(document: Document, wanted: str, members: list[str]) -> tuple[Document, str]:
    if same := next((each for each in document.composites if each.domains == members), None):
        return document, same.name
    taken = {name.casefold() for name in document.names()}
    names = (f"{wanted[:190]} {number}".removesuffix(" 1") for number in count(1))
    composite = Composite(name=next(name for name in names if name.casefold() not in taken), domains=members)
    return document.model_copy(update={"composites": [*document.composites, composite]}), composite.name


def _swapped(columns: Mapping[str, Column], left: Ints, right: Ints) -> Iterator[list[str]]:
    """Pairs of columns whose words trade places between one row and its neighbour."""
    hashes = {}
    for name, column in columns.items():
        if len(columns) > 2 and column.texts.head(500).str.contains(r"\p{L}").sum() > min(len(column.texts), 500) / 2:
            known = np.append(column.texts.hash().to_numpy(), np.uint64(0))
            hashes[name] = known[column.codes[left]], known[column.codes[right]]
    found = []
    for (a, (a_left, a_right)), (b, (b_left, b_right)) in combinations(hashes.items(), 2):
        telling = (a_left != b_left) & (a_left > 0) & (b_left > 0)
        crossed = (telling & (a_left == b_right) & (b_left == a_right)).sum()
        if crossed >= max(3, OFTEN_SWAPPED * (telling & (a_left == a_right) & (b_left == b_right)).sum()):
            found.append((-crossed, [a, b]))
    return (members for _, members in sorted(found)[:MOST_SWAPS])
