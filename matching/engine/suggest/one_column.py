"""A rule for a table of one column, where no other column can bear a match out."""

import numpy as np

from matching.engine.suggest.fitting import Model, bends_of
from matching.engine.suggest.survey import Survey

CLOSE = 80
LONG = 5  # Words in an average value. Long values lose and gain whole phrases.
LOWEST_FOR_LONG, LOWEST, LOWEST_FOR_WORDS, HIGHEST = 58, 80, 85, 99
POINTS_PER_LOG_ODDS = 8


def one_column_model(survey: Survey) -> Model:
    """The more rows have a close neighbour, the likelier it is that a fairly close one is a duplicate too."""
    near, comparers = survey.near, [element.comparer for element in survey.elements]
    is_long = (texts := survey.fields.columns[0].texts).str.count_matches(" ").sum() >= (LONG - 1) * len(texts)
    shares = np.array([1.0] if len(comparers) == 1 else [1.0, 0.0] if is_long else [0.5, 0.5])
    score = np.nan_to_num(near.similarity) @ shares
    crowded = len(np.unique(near.left[(score >= CLOSE) & (score < 100)]))
    odds = np.log((crowded + 3) / (len(survey.sampled) - crowded + 10))
    lowest = {"edit-distance": 100, "words": LOWEST_FOR_WORDS}.get(comparers[0], LOWEST_FOR_LONG if is_long else LOWEST)
    minimum = max(min(round(64 - POINTS_PER_LOG_ODDS * odds), HIGHEST), lowest)
    bends = bends_of(survey)
    terms = shares[:, None] * np.c_[np.full(len(bends), 50), np.diff(bends)] / POINTS_PER_LOG_ODDS
    return Model(bends, np.zeros(len(bends), np.bool_), terms, (50 - minimum + 1e-3) / POINTS_PER_LOG_ODDS)
