"""How well rules find a table's known entities, counted in pairs of rows."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from kb.document import Document
from matching.engine.clustering.decisions import Decisions
from matching.engine.clustering.members import cluster
from matching.engine.compare.rules import NEUTRAL, with_minimum
from matching.engine.fields import Fields
from matching.engine.keys import inverse
from matching.engine.mapping import resolve_mapping
from matching.engine.match import Matching, match_table
from matching.engine.options import MatchOptions
from matching.engine.results.entities import homes
from matching.engine.search.candidates import find_links
from matching.engine.search.links import Linker, Links, best_rules, still_passing
from matching.engine.two_tables import all_rows
from matching.engine.work import Work
from tabular.columns import require_column
from tabular.distinct import distinct
from tabular.errors import InputError
from tabular.kernels import Ints, Longs
from tabular.values import as_text

STEPS_BELOW, STEPS_ABOVE, LARGEST_STEP = 4, 6, 2.5
WORST = 20
UNKNOWN = -1


class Accuracy(NamedTuple):
    minimum: float  # The first rule's. Any others move with it.
    found: int  # Pairs of rows that share a cluster,
    real: int  # that share an entity,
    right: int  # and that share both.

    @property
    def precision(self) -> float:
        return self.right / self.found if self.found else 1.0

    @property
    def recall(self) -> float:
        return self.right / self.real if self.real else 1.0

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.real) if self.found + self.real else 1.0

    def figures(self) -> dict[str, Any]:
        return {
            "minimum": self.minimum,
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
        } | self._asdict()


@dataclass(frozen=True)
class Evaluation:
    accuracy: Accuracy
    curve: list[Accuracy]  # By rising minimum, the rules' own included.
    wrong: pl.DataFrame  # left, right (positions in the table) and score of links between entities, highest first
    missed: pl.DataFrame  # The same for rows of one entity that ended apart, lowest first.
    unknown_rows: int  # They have no entity, so no pair of theirs is counted.

    @property
    def best(self) -> Accuracy:
        return max([self.accuracy, *self.curve], key=lambda each: each.f1)


def evaluate_rules(
    table: pl.DataFrame, document: Document, truth: str, options: MatchOptions = MatchOptions(), work: Work = Work()
) -> Evaluation:
    """Rows with the same value in the column `truth` are one entity. Decisions play no part."""
    rows = all_rows(table, document, options)
    column = require_column(rows.columns, truth)
    if column in resolve_mapping(document, table.columns, options.mapping).values():
        raise InputError(
            f"The rules compare '{column}', so it cannot show how accurate they are. Leave it out of them."
        )
    if options.clusters == "overlapping":
        raise InputError("Overlapping clusters do not divide rows into entities. Measure bounded or chained ones.")
    names = as_text(rows[column]).str.strip_chars().fill_null("")
    entities = np.where((names == "").to_numpy(), UNKNOWN, distinct(names)[0]).astype(np.int32)
    if (entities == UNKNOWN).all():
        raise InputError(f"The column '{column}' is empty, so it names no entities.")

    matching = match_table(table, document, options, work=work.part(0, 0.25))
    own = _accuracy(float(matching.fields.rules[0]["minimum"][0]), matching.members, entities)
    curve = sorted([own, *_curve(matching, entities, work.part(0.25, 0.95, "Trying other minimum scores"))])
    wrong, missed = _wrong(matching.members, entities), _missed(matching, entities)
    return Evaluation(own, curve, wrong, missed, int((entities == UNKNOWN).sum()))


def _curve(matching: Matching, entities: Ints, work: Work) -> list[Accuracy]:
    """Links are found once, at the lowest minimum, and clustered again at each."""
    minimums = [float(rule["minimum"][0]) for rule in matching.fields.rules]
    # Near 50 nearly any two rows match, so the steps are smaller for a rule that starts close to it.
    room = min(minimums) - NEUTRAL
    step = min(max(round(room / (2 * STEPS_BELOW), 1), 0.5), LARGEST_STEP)
    shifts = [step * steps for steps in range(-STEPS_BELOW, STEPS_ABOVE + 1) if steps]
    shifts = [shift for shift in shifts if shift > -room and minimums[0] + shift <= 100]
    lowest = _shifted(matching.fields, min(shifts, default=0))
    links = [
        find_links(Linker(lowest, elements, rule.name), matching.options.exhaustive, work.part(0, 0.5))
        for rule, elements in zip(lowest.document.rules, lowest.rules, strict=True)
    ]
    curve = []
    for place, shift in enumerate(shifts):
        work.report(0.5 + place / len(shifts) / 2)
        fields, kept = _shifted(matching.fields, shift), []
        for found, rule in zip(links, fields.rules, strict=True):
            passes = still_passing(found, fields.values, rule)
            kept.append(Links(found.left[passes], found.right[passes], found.score[passes]))
        members = cluster(fields, kept, matching.rows, matching.options.clusters, Decisions(), _silent(work))
        curve.append(_accuracy(round(minimums[0] + shift, 2), members, entities))
    return curve


def _silent(work: Work) -> Work:
    return replace(work, progress=lambda stage, share: None)


def _shifted(fields: Fields, shift: float) -> Fields:
    shifted = copy(fields)
    shifted.rules = [with_minimum(rule, min(round(rule["minimum"][0] + shift, 2), 100)) for rule in fields.rules]
    return shifted


def _accuracy(minimum: float, members: pl.DataFrame, entities: Ints) -> Accuracy:
    entity, pivot = entities[members["row"].to_numpy()], members["pivot"].to_numpy().astype(np.int64)
    entity, pivot = entity[entity != UNKNOWN], pivot[entity != UNKNOWN]
    return Accuracy(minimum, _pairs(pivot), _pairs(entities[entities != UNKNOWN]), _pairs(pivot << 32 | entity))


def _pairs(groups: Ints | Longs) -> int:
    sizes = np.unique(groups, return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def _wrong(members: pl.DataFrame, entities: Ints) -> pl.DataFrame:
    links = members.drop_nulls("score").select(left="sibling", right="row", score="score")
    left, right = (entities[links[side].to_numpy()] for side in ("left", "right"))
    wrong = links.filter((left != right) & (np.minimum(left, right) != UNKNOWN))
    return wrong.sort("score", "right", descending=[True, False]).head(WORST)


def _missed(matching: Matching, entities: Ints) -> pl.DataFrame:
    """One pair for each further cluster that an entity is spread over, scored as if the rules had no minimum."""
    rows = pl.DataFrame({"entity": entities, "home": homes(len(entities), matching.members)})
    rows = rows.with_row_index("right").filter(pl.col("entity") != UNKNOWN)
    parts = rows.unique(["entity", "home"], keep="first", maintain_order=True)
    pairs = parts.select(left=pl.col("right").first().over("entity"), right="right").cast(pl.Int32)
    pairs = pairs.filter(pl.col("left") != pl.col("right"))
    fields, rank = copy(matching.fields), inverse(matching.rows.position)
    fields.rules = [with_minimum(rule, 0) for rule in fields.rules]
    scores = best_rules(fields, rank[pairs["left"].to_numpy()], rank[pairs["right"].to_numpy()])[0]
    return pairs.with_columns(score=np.maximum(scores, 0) / 100).sort("score", "right").head(WORST)
