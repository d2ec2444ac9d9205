"""The suggesting job: judge the columns, survey pairs, guess which are duplicates, fit a rule and write it down."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce

import numpy as np
import polars as pl

from kb.document import Document, Domain, check
from kb.standardise import Column, standardise
from kb.yaml_file import to_yaml
from matching.engine.keys import key_order
from matching.engine.match import check_rows
from matching.engine.options import Against
from matching.engine.suggest.columns import Judged, comparer_for, judge_columns
from matching.engine.suggest.fitting import Model
from matching.engine.suggest.learning import learn
from matching.engine.suggest.reasons import Reason, domain_reasons, rule_reasons
from matching.engine.suggest.second_table import pair_columns
from matching.engine.suggest.survey import Survey, survey_table
from matching.engine.suggest.writing import write_rule
from matching.engine.two_tables import stacked
from matching.engine.work import Work
from tabular.columns import column_named, require_column
from tabular.errors import InputError
from tabular.options import Notation
from tabular.values import as_text

MOST_COLUMNS = 24
RULE_NAME = "Likely duplicates"


@dataclass(frozen=True)
class Suggestion:
    document: Document
    reasons: list[Reason]
    duplicate_share: float  # Of the sampled rows, those that the rule finds a match for.
    against_mapping: dict[str, str] = field(default_factory=dict, kw_only=True)  # For a second table.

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
    against: Against | None = None,
) -> Suggestion:
    """`ignore` names columns that must not be used. With a key, the order of the rows makes no difference."""
    check_rows(table.height)
    work.part(0, 0.1, "Judging the columns")
    table = _in_key_order(table, key)
    left_out = {require_column(table.columns, column): "you asked for that" for column in ignore}
    left_out |= {require_column(table.columns, key): "it is the key"} if key else {}
    table = table.select(cells for cells in table if cells.name not in left_out)
    judged, tables = judge_columns(table), [(table, notation)]
    paired: dict[str, str] = {}
    if against:
        check_rows(table.height + against.table.height)
        judged, other, paired = _beside_second_table(table, judged, against, key)
        tables.append((other, against.notation))
    domains, more = _choose_domains(judged)
    document, columns = _standardised(tables, name, domains, work.part(0.1, 0.3, "Standardising"))
    survey = survey_columns(document, columns, work.part(0.3, 0.7, "Comparing near rows"))
    reasons = [Reason(column, "left out", f"{why.capitalize()}.") for column, why in (left_out | more).items()]
    mapping = {domain.name: paired[column] for column, domain in domains.items() if paired}
    reasons += [
        Reason(domain, f"compared with the second table's “{column}”", "Their values are spelt alike.")
        for domain, column in mapping.items()
        if not column_named(domain, [column])
    ]
    reasons += [reason for domain in document.domains for reason in domain_reasons(domain)]
    written = written_down(survey, learn(survey, work.part(0.7, 1, "Learning the rule")), document)
    bounded = Reason("Clusters", "bounded", "One wrong link then cannot chain two entities together.")
    return replace(written, reasons=[*reasons, *written.reasons, bounded], against_mapping=mapping)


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


def _in_key_order(table: pl.DataFrame, key: str | None) -> pl.DataFrame:
    return table[order] if (np.diff(order := key_order(table, key)) < 0).any() else table


def _beside_second_table(
    table: pl.DataFrame, judged: list[Judged], against: Against, key: str | None
) -> tuple[list[Judged], pl.DataFrame, dict[str, str]]:
    """The columns judged on both tables, the second under the first's names, and its own name for each."""
    key = against.key or (key and column_named(key, against.table.columns))
    other = _in_key_order(against.table, key)
    other = other.select(cells for cells in other if not (key and column_named(key, [cells.name])))
    paired = pair_columns(table, other)
    if not paired:
        raise InputError("No column of the second table is like one of the first. Give such columns the same header.")
    both = pl.DataFrame({own: pl.concat([as_text(table[own]), as_text(other[its])]) for own, its in paired.items()})
    together = {each.column: each for each in judge_columns(both)}
    alone = "the second table has nothing like it"
    # Two tables' row counters would agree by chance, so what the first table leaves out stays out.
    judged = [each if each.left_out else together.get(each.column, replace(each, left_out=alone)) for each in judged]
    return judged, pl.DataFrame({own: other[its] for own, its in paired.items()}), paired


def _choose_domains(judged: list[Judged]) -> tuple[dict[str, Domain], dict[str, str]]:
    """The domain of each column that is used, and why each of the others is not."""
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
    tables: list[tuple[pl.DataFrame, Notation]], name: str, domains: Mapping[str, Domain], work: Work
) -> tuple[Document, dict[str, Column]]:
    def read(column: str) -> tuple[Domain, Column]:
        domain = domains[column]
        parts = [standardise(table[column], domain, notation) for table, notation in tables]
        if any(part.mixed_dates for part in parts):
            # As dates, these could not be matched until someone chose their order.
            domain = domain.model_copy(update={"type": "text"})
            parts = [standardise(table[column], domain, notation) for table, notation in tables]
        return domain, reduce(partial(stacked, domain.name), parts)

    found = list(work.map(read, domains))
    document = check({"name": name, "domains": [domain for domain, _ in found]})
    return document, {domain.name: values for domain, values in found}
