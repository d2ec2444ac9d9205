"""Applying a composite's cross-domain rules to its members' cells."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import polars as pl

from kb.document import Clause, CrossRule, Document
from kb.recognise import recognise
from kb.typed import LIST_NOTATION
from tabular.distinct import distinct
from tabular.options import Notation
from tabular.values import as_text, notation_of


class Breach(NamedTuple):
    rule: CrossRule
    rows: pl.Series  # Whether each row breaks the rule.


def breaches(cells: dict[str, pl.Series], document: Document, notation: Notation) -> Iterator[Breach]:
    """The breaches of each rule whose two members have cells. Corrections are made in `cells`, for later rules too."""
    for rule in (rule for composite in document.composites for rule in composite.rules):
        if rule.if_.domain in cells and rule.then.domain in cells:
            applies = _meets(rule.if_, cells, document, notation).fill_null(False)
            # A correction also fills a blank; any other rule leaves a blank unjudged.
            rows = applies & ~_meets(rule.then, cells, document, notation).fill_null(rule.correction is None)
            if rule.correction is not None:
                given = pl.Series([rule.correction])
                leading = recognise(given, document.named(rule.then.domain), LIST_NOTATION).outputs[0]
                cells[rule.then.domain] = as_text(cells[rule.then.domain]).set(rows, leading)
            yield Breach(rule, rows)


def corrected(cells: Mapping[str, pl.Series], document: Document, notation: Notation) -> dict[str, pl.Series]:
    changed = dict(cells)
    if any(rule.correction for composite in document.composites for rule in composite.rules):
        list(breaches(changed, document, notation))
    return changed


def _meets(clause: Clause, cells: Mapping[str, pl.Series], document: Document, notation: Notation) -> pl.Series:
    codes, spellings = distinct(cells[clause.domain])
    found = recognise(as_text(spellings), document.named(clause.domain), notation_of(spellings, notation))
    return found.meets(clause.conditions).gather(codes)
