"""Better rules from a steward's decisions, judged on decided pairs that they were not fitted to."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from kb.document import Document
from matching.engine.clustering.components import components
from matching.engine.clustering.decisions import Decisions, sides
from matching.engine.keys import inverse
from matching.engine.match import prepare
from matching.engine.options import MatchOptions
from matching.engine.search.links import best_rules
from matching.engine.suggest.answers import Pupil, most_informative
from matching.engine.suggest.learning import learn
from matching.engine.suggest.suggestion import Suggestion, survey_columns, written_down
from matching.engine.suggest.survey import Pairs, compare
from matching.engine.suggest.threshold import caution
from matching.engine.work import Work
from tabular.errors import InputError
from tabular.kernels import Flags, Ints

MOST_PAIRS = 2000  # Of each verdict.
FOLDS = 5


@dataclass(frozen=True)
class Improvement(Suggestion):
    # For each decided pair: left and right (positions in the table), same, and whether the rules match it `before`
    # and `after`. The latter is the verdict of rules that were fitted without the pair.
    decided: pl.DataFrame
    questions: list[tuple[int, int]]  # The pairs whose answers would teach most.

    def right(self) -> dict[str, int]:
        """How many decided pairs the rules get right, before and after."""
        return {when: len(self.decided.filter(pl.col(when) == pl.col("same"))) for when in ("before", "after")}


def improve_rules(
    table: pl.DataFrame,
    document: Document,
    options: MatchOptions = MatchOptions(),
    decisions: Decisions = Decisions(),
    questions: int = 10,
    work: Work = Work(),
) -> Improvement:
    """The document keeps its domains and all that they know. One new rule takes the place of its rules."""
    fields, rows = prepare(table, document, options, work.part(0, 0.25, "Standardising"))
    if fields.rows < 2:
        raise InputError("The table needs at least two rows to learn from.")
    columns = {domain.name: fields.domains[domain.name] for domain in document.domains if domain.name in fields.domains}
    survey = survey_columns(document, columns, work.part(0.25, 0.55, "Comparing near rows"))
    if rows.linking:
        is_right = rows.position >= rows.linking.first_right
        allowed = rows.linking.allowed[tuple(is_right[side].astype(int) for side in survey.near[:2])]
        survey = replace(survey, near=survey.near.take(np.flatnonzero(allowed)))
    pupil = Pupil(survey, learn(survey, work.part(0.55, 0.8, "Learning the rule")))

    left, right, same = _decided_pairs(decisions.among(rows.position))
    pairs = compare(survey.fields, left, right)
    model = pupil.taught(pairs, same)
    odds = model.log_odds(survey.near)
    needed = caution(survey, odds) if len(same) else 0.0
    held_out = _held_out(pupil, pairs, same, fields.rows, work.part(0.8, 1, "Checking the rule")) > needed
    decided = {"left": rows.position[left], "right": rows.position[right], "same": same}
    decided |= {"before": best_rules(fields, left, right)[0] >= 0, "after": held_out}

    asked = most_informative(survey, odds, inverse(rows.position)[decisions.rows()], same, questions)
    written = written_down(survey, model.needing(needed), document, len(same))
    positions = [(int(rows.position[a]), int(rows.position[b])) for a, b in asked]
    return Improvement(written.document, written.reasons, written.duplicate_share, pl.DataFrame(decided), positions)


def _decided_pairs(decisions: Decisions) -> tuple[Ints, Ints, Flags]:
    together, apart = (
        np.unique(np.sort(pairs.T, axis=1), axis=0)
        for pairs in (np.array(decisions.together()), sides(decisions.different))
    )
    together, apart = (
        pairs[pairs[:, 0] != pairs[:, 1]][:: 1 + len(pairs) // MOST_PAIRS] for pairs in (together, apart)
    )
    left, right = sides(np.concatenate([together, apart]))
    return left, right, np.arange(len(left)) < len(together)


def _held_out(pupil: Pupil, pairs: Pairs, same: Flags, rows: int, work: Work) -> np.ndarray:
    """Each pair's log odds under a model fitted without it. Pairs that share a row are held out together."""
    fold = np.unique(components(rows, pairs.left, pairs.right)[pairs.left], return_inverse=True)[1] % FOLDS
    odds = np.empty(len(same))

    def judge(held: int) -> None:
        seen, unseen = np.flatnonzero(fold != held), np.flatnonzero(fold == held)
        odds[unseen] = pupil.taught(pairs.take(seen), same[seen]).log_odds(pairs.take(unseen))

    work.run(judge, np.unique(fold).tolist())
    return odds
