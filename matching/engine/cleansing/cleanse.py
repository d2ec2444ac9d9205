"""Cleansing a table: each domain's distinct values are judged once, and the verdicts are then laid out by row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from kb.cross_rules import breaches
from kb.document import Document
from matching.engine.cleansing.verdicts import CORRECTED, INVALID, STATUSES, judge
from matching.engine.mapping import fed_domains, mapped_cells, suggest_mapping
from matching.engine.results.beside import beside
from matching.engine.work import Work
from tabular.columns import list_names
from tabular.distinct import distinct
from tabular.errors import InputError
from tabular.options import Notation
from tabular.values import as_text, notation_of

RECORD_STATUS = "Record Status"
_FIELDS = ("output", "status", "reason", "confidence")


@dataclass(frozen=True)
class Cleansing:
    table: pl.DataFrame
    document: Document
    mapping: Mapping[str, str]
    notation: Notation
    verdicts: Mapping[str, pl.DataFrame]  # For each domain, those of `judge`, with each value's number of `rows`.
    codes: pl.DataFrame  # For each domain, each row's place among its verdicts.

    def rows(self) -> tuple[pl.DataFrame, dict[str, Any]]:
        """The output table, and its summary."""
        judged, broken = self._by_row()
        worst = pl.select(pl.max_horizontal(each["status"].to_physical().alias(name) for name, each in judged.items()))
        record = pl.Series(RECORD_STATUS, STATUSES).gather(worst.to_series())
        summary = {
            "rows": len(self.table),
            "records": _counts(record),
            "domains": {name: _counts(each["status"]) for name, each in judged.items()},
            "cross_domain_rules": broken,
        }
        return self._laid_out(judged, record), summary

    def outputs(self) -> pl.DataFrame:
        """The table with each domain's output in place of its column. A composite's members follow at the end."""
        outputs = {name: each["output"] for name, each in self._by_row()[0].items()}
        owners = {column: name for name, column in self.mapping.items() if name in outputs}
        own = {column: outputs.pop(name) for column, name in owners.items()}
        table = pl.DataFrame({column.name: own.get(column.name, column) for column in self.table})
        return beside(table, pl.DataFrame(outputs)) if outputs else table

    def _by_row(self) -> tuple[dict[str, pl.DataFrame], dict[str, int]]:
        """Each domain's verdict for each row, after the cross-domain rules, and how many rows break each of those."""
        judged = {name: each.select(_FIELDS)[self.codes[name]] for name, each in self.verdicts.items()}
        outputs = {name: each["output"] for name, each in judged.items()}
        counts: dict[str, int] = {}
        for rule, rows in breaches(outputs, self.document, self.notation):
            name = rule.then.domain
            status, verb = (INVALID, "Breaks") if rule.correction is None else (CORRECTED, "Corrected by")
            judged[name] = judged[name].with_columns(
                output=outputs[name],
                status=judged[name]["status"].set(rows, status),
                reason=judged[name]["reason"].set(rows, f"{verb} the rule '{rule.name}'"),
                confidence=judged[name]["confidence"].set(rows, 1.0),
            )
            counts[rule.name] = counts.get(rule.name, 0) + int(rows.sum())
        return judged, counts

    def _laid_out(self, judged: Mapping[str, pl.DataFrame], record: pl.Series) -> pl.DataFrame:
        """A domain's columns take the place of its own. A composite's column stays, so that nothing is lost."""
        added: dict[str, list[pl.Series]] = {column: [] for column in self.table.columns}
        for mapped, column in self.mapping.items():
            for name in self.document.members(mapped):
                source = self.table[column] if name == mapped else self.verdicts[name]["source"][self.codes[name]]
                fields = judged[name].with_columns(pl.col("status").cast(pl.String))
                added[column] += [
                    source.alias(f"{name}_Source"),
                    *(each.alias(f"{name}_{each.name.title()}") for each in fields),
                ]
        replaced = {column for name, column in self.mapping.items() if self.document.domain(name)}
        kept = [column for column in self.table.columns if column not in replaced]
        new = pl.DataFrame([*(series for group in added.values() for series in group), record])
        both = beside(self.table.select(self.table[column] for column in kept), new) if kept else new
        order, passed = [], dict(zip(kept, both.columns, strict=False))
        for column, group in added.items():
            order += [passed[column]] if column in passed else []
            order += [series.name for series in group]
        return pl.DataFrame([both[name] for name in (*order, RECORD_STATUS)])


def cleansing_mapping(document: Document, columns: Sequence[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """The user's choices, and every other domain that has a column of its name."""
    mapping = suggest_mapping(document, columns, chosen, [domain.name for domain in document.domains])
    if not mapping:
        raise InputError(
            f"No domain is mapped to a column. The domains are {list_names(document.names()) or 'none'}, "
            f"and the columns are {list_names(list(columns))}."
        )
    return mapping


def cleanse(
    table: pl.DataFrame,
    document: Document,
    mapping: Mapping[str, str],
    notation: Notation = Notation(),
    work: Work = Work(),
) -> Cleansing:
    """Cleanse just the domains and composites of the mapping."""
    fed_domains(document, mapping)
    cells, verdicts, codes = mapped_cells(table, document, mapping), {}, {}
    for place, name in enumerate(cells):
        part = work.part(place / len(cells), (place + 1) / len(cells), f"Cleansing {name}")
        codes[name], sources = distinct(cells[name])
        judged = judge(as_text(sources), document.named(name), notation_of(sources, notation), part)
        verdicts[name] = judged.with_columns(rows=np.bincount(codes[name], minlength=len(sources)))
    # Cross-domain rules read the outputs, which are text. Any mark that is still open is that of a typed column.
    notation = replace(notation, decimal_mark=notation.decimal_mark or ".")
    return Cleansing(table, document, mapping, notation, verdicts, pl.DataFrame(codes))


def _counts(statuses: pl.Series) -> dict[str, int]:
    return dict.fromkeys(STATUSES, 0) | dict(statuses.alias("status").value_counts().iter_rows())
