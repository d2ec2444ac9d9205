"""The suggesting job: judge the columns, survey pairs, guess which are duplicates, fit a rule and write it down."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from kb.document import Document, Domain, check
from kb.standardise import Column, standardise
from kb.yaml_file import to_yaml
from matching.engine.keys import key_order
from matching.engine.match import check_rows
from matching.engine.suggest.columns import comparer_for, judge_columns
from matching.engine.suggest.fitting import Model
from matching.engine.suggest.learning import learn
from matching.engine.suggest.reasons import Reason, domain_reasons, rule_reasons
from matching.engine.suggest.survey import Survey, survey_table
from matching.engine.suggest.writing import write_rule
from matching.engine.work import Work
from tabular.columns import require_column
from tabular.errors import InputError
from tabular.options import Notation

MOST_COLUMNS = 24
RULE_NAME = "Likely duplicates"


@dataclass(frozen=True)
class Suggestion:
    document: Document
    reasons: list[Reason]
    duplicate_share: float  # Of the sampled rows, those that the rule finds a match for.

    def to_yaml(self) -> str:
        """The knowledge base file, with the reasons as comments."""
        comments = ("".join(letter if letter.isprintable() else " " for letter in str(each)) for each in self.reasons)
        return "".join(f"# {comment}\n" for comment in comments) + to_yaml(self.document)


def suggest_rules(
    table: pl.DataFrame,
    name: str,
    key: str | None = None,
    ignore: Sequence[str] = (),
    notation: Notation = Notation(),
    work: Work = Work(),
) -> Suggestion:
    """`ignore` names columns that must not be used. With a key, the order of the rows makes no difference."""
    check_rows(table.height)
    work.part(0, 0.1, "Judging the columns")
    if (np.diff(order := key_order(table, key)) < 0).any():
        table = table[order]
    left_out = {require_column(table.columns, column): "you asked for that" for column in ignore}
    left_out |= {require_column(table.columns, key): "it is the key"} if key else {}
    domains, more = _choose_domains(table.select(table[name] for name in table.columns if name not in left_out))
    document, columns = _standardised(table, name, domains, notation, work.part(0.1, 0.3, "Standardising"))
    survey = survey_columns(document, columns, work.part(0.3, 0.7, "Comparing near rows"))
    reasons = [Reason(column, "left out", f"{why.capitalize()}.") for column, why in (left_out | more).items()]
    reasons += [reason for domain in document.domains for reason in domain_reasons(domain)]
    written = written_down(survey, learn(survey, work.part(0.7, 1, "Learning the rule")), document)
    bounded = Reason("Clusters", "bounded", "One wrong link then cannot chain two entities together.")
    return Suggestion(written.document, [*reasons, *written.reasons, bounded], written.duplicate_share)


def survey_columns(document: Document, columns: Mapping[str, Column], work: Work) -> Survey:
    comparers = {
        name: comparer_for(document.named(name), column.texts, alone=len(columns) == 1)
        for name, column in columns.items()
    }
    return survey_table(document, columns, comparers, work)


def written_down(survey: Survey, model: Model, document: Document, answers: int = 0) -> Suggestion:
    """The document with the model as its one rule, and the composites that this needs."""
    rule = write_rule(RULE_NAME, survey.elements, model)
    used = {element.domain for element in rule.elements} | set(document.names())
    composites = [composite for composite in survey.document.composites if composite.name in used]
    passing = model.log_odds(survey.near) > 0
    share = len(np.unique(survey.near.left[passing])) / max(len(survey.sampled), 1)
    written = document.model_copy(update={"rules": [rule], "composites": composites})
    return Suggestion(written, list(rule_reasons(survey, rule, passing, answers)), share)


def _choose_domains(table: pl.DataFrame) -> tuple[dict[str, Domain], dict[str, str]]:
    """The domain of each column that is used, and why each of the others is not."""
    judged = judge_columns(table)
    left_out = {each.column: each.left_out for each in judged if each.left_out}
    usable = sorted((each for each in judged if not each.left_out), key=lambda each: -each.variety)
    if not usable:
        raise InputError("The table has no column to match by: it has no rows, or only keys and empty columns.")
    names: set[str] = set()
    for each in usable:
        if each.variety == 1 < usable[0].variety:
            left_out[each.column] = "its rows all have the same value"
        elif each.domain.name.casefold() in names or each.domain.name != each.column.strip():
            left_out[each.column] = "its header is too long, or too like another, to name a domain"
        elif len(names) == MOST_COLUMNS:
            left_out[each.column] = f"{MOST_COLUMNS} other columns tell rows apart better"
        else:
            names.add(each.domain.name.casefold())
    if not names:
        raise InputError("The table's headers are too long to name domains. Shorten them to 200 characters.")
    return {each.column: each.domain for each in judged if each.column not in left_out}, left_out


def _standardised(
    table: pl.DataFrame, name: str, domains: Mapping[str, Domain], notation: Notation, work: Work
) -> tuple[Document, dict[str, Column]]:
    def read(column: str) -> tuple[Domain, Column]:
        domain = domains[column]
        if (values := standardise(table[column], domain, notation)).mixed_dates:
            # As dates, these could not be matched until someone chose their order.
            domain = domain.model_copy(update={"type": "text"})
            values = standardise(table[column], domain, notation)
        return domain, values

    found = list(work.map(read, domains))
    document = check({"name": name, "domains": [domain for domain, _ in found]})
    return document, {domain.name: values for domain, values in found}
