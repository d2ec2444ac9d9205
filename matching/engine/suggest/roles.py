"""What columns are to each other, so that one fact is not counted twice."""

import numpy as np

from kb.standardise import Column
from matching.engine.suggest.survey import Survey
from tabular.kernels import Flags

PLACES = ("street-address", "postcode", "phone", "us-state", "country")
READ_ROWS = 500
MOSTLY = 0.6
ALWAYS = 0.8  # Slips aside.


def places(survey: Survey) -> Flags:
    """The columns that say where: those of such a kind, and those that a postcode settles, as it does a city."""
    kinds = [survey.document.named(element.domain).kind for element in survey.elements[: survey.columns]]
    found, similarity = np.array([kind in PLACES for kind in kinds]), survey.near.similarity[:, : survey.columns]
    for postcode in (column for column, kind in enumerate(kinds) if kind == "postcode"):
        same_area = similarity[similarity[:, postcode] == 100]
        strangers = same_area[2 * (same_area < 60).sum(axis=1) >= (same_area >= 0).sum(axis=1)]
        found |= (strangers == 100).sum(axis=0) > np.maximum(ALWAYS * (strangers >= 0).sum(axis=0), 10)
    return found


def derived(survey: Survey) -> Flags:
    """The columns whose words are mostly those of narrower columns, as a full name's are."""
    rows, columns = survey.sampled[:: 1 + len(survey.sampled) // READ_ROWS], survey.fields.columns[: survey.columns]
    texts = [Column(column.codes[rows], column.texts).values() for column in columns]
    words = [[set(text.split()) if text else set() for text in column] for column in texts]
    sizes = [sum(map(len, column)) / max(sum(map(bool, column)), 1) for column in words]
    found = np.zeros(survey.columns, np.bool_)
    for place, column in enumerate(words):
        narrower = [other for at, other in enumerate(words) if (sizes[at], at) < (sizes[place], place)]
        covered = sum(len(own & set().union(*others)) for own, *others in zip(column, *narrower, strict=True))
        found[place] = covered > MOSTLY * sum(map(len, column))
    return found
