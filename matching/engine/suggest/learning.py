"""From a survey to a model, with no labels."""

import numpy as np

from matching.engine.suggest.fitting import Model, bends_of, fit
from matching.engine.suggest.labels import guess_labels
from matching.engine.suggest.one_column import one_column_model
from matching.engine.suggest.survey import Survey, compare
from matching.engine.suggest.threshold import valley
from matching.engine.work import Work

FIRMNESS = 0.3  # How strongly common sense holds against the pairs.
COMMON_SENSE = 24  # The log odds between rows that share everything and rows that share nothing,
BREAK_EVEN = 0.7  # and the similarity at which a column speaks neither for nor against.
EQUAL_ROWS = 5  # Equal rows are duplicates. That is worth as much as this many pairs.


def learn(survey: Survey, work: Work) -> Model:
    if survey.columns == 1:
        return one_column_model(survey)
    prior, labelled = _common_sense(survey), guess_labels(survey, work)
    rows = survey.sampled[:: 1 + len(survey.sampled) // 100]
    pairs = labelled.pairs.followed_by(compare(survey.fields, rows, rows))
    sure = labelled.same + labelled.different + 1e-9
    labels = np.append(labelled.same / sure, np.ones(len(rows)))
    weights = np.append(labelled.weights * sure, np.full(len(rows), EQUAL_ROWS / max(len(rows), 1)))
    model = fit(prior, np.full(len(survey.elements), FIRMNESS), pairs, labels, weights)
    return model.needing(valley(model.log_odds(survey.near)))


def _common_sense(survey: Survey) -> Model:
    """What is believed before any pair is seen: each column counts by its information, and most must agree."""
    bends, shares = bends_of(survey), np.zeros(len(survey.elements))
    shares[: survey.columns] = (survey.information + 0.1) / (survey.information + 0.1).sum()
    terms = COMMON_SENSE * shares[:, None] * np.c_[np.full(len(bends), BREAK_EVEN), np.diff(bends) / 100]
    rarity = survey.fields.rarities.values[survey.sampled]
    varies = (rarity.std(axis=0) > 0.05) & (rarity.mean(axis=0) > 0.25) & (np.arange(len(bends)) < survey.columns)
    return Model(bends, varies, terms, -3.0)
