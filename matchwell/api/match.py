"""`matchwell.match`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from kb.document import ClusterMode
from matching.engine.match import match_table
from matching.engine.options import Against, MatchOptions, Pairing
from matching.engine.results.entities import assign_entities
from matching.engine.results.identities import row_keys
from matching.engine.results.outputs import Outputs, output_names
from matching.engine.results.summary import summarise
from matching.engine.results.survivors import GoldenRule, SurvivorRule, Survivorship, require_sources
from matching.engine.search.audit import audit as audit_run
from matching.engine.work import Progress, Work
from matchwell.api.earlier import STATE_FILE, keys_in_errors, load_decisions, load_entities, load_overrides, state_of
from matchwell.api.knowledge import Knowledge, load_knowledge
from tabular.columns import find_column
from tabular.distinct import distinct
from tabular.errors import InputError
from tabular.options import Format, Notation, ReadOptions, WriteOptions
from tabular.output import check_results, write_results
from tabular.read import Source, read_second_table, read_table
from tabular.write import Target


@dataclass(frozen=True)
class MatchResult:
    tables: dict[str, pl.DataFrame]  # Under the names of their files.
    summary: dict[str, Any]

    @property
    def matched(self) -> pl.DataFrame:
        return self.tables["matched"]

    @property
    def unmatched(self) -> pl.DataFrame:
        return self.tables["unmatched"]

    @property
    def survivors(self) -> pl.DataFrame | None:
        """Overlapping clusters have none."""
        return self.tables.get("survivors")


def match(
    source: Source,
    kb: Knowledge,
    out: Target | None = None,
    *,
    key: str | None = None,
    mapping: Mapping[str, str] | None = None,
    min_score: float | None = None,
    clusters: ClusterMode | None = None,
    exhaustive: bool = False,
    audit: bool = False,
    previous: Target | MatchResult | None = None,
    decisions: Source | None = None,
    survivor: SurvivorRule = "most-complete",
    approved_only: bool = False,
    golden: Mapping[str, str] | None = None,
    overrides: Source | None = None,
    against: Source | None = None,
    against_key: str | None = None,
    against_mapping: Mapping[str, str] | None = None,
    against_reading: ReadOptions = ReadOptions(),
    against_notation: Notation = Notation(),
    across_only: bool = False,
    pairing: Pairing = "many-to-many",
    format: Format = "csv",
    reading: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    writing: WriteOptions = WriteOptions(),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
) -> MatchResult:
    """Find the rows of a table that match under a knowledge base's rules. With `out`, also write the results there.

    A table is a path, a database URL, or a Polars, pandas or Arrow table. Bad input raises `InputError`.
    """
    for name, given in {"previous": previous, "decisions": decisions, "overrides": overrides}.items():
        if given is not None and not key:
            raise InputError(f"--{name} names rows by their keys, so it needs --key.")
    if against is None and (against_key or against_mapping or across_only or pairing != "many-to-many"):
        raise InputError("The options for a second table need that table: give it with --against.")
    document, work = load_knowledge(kb), Work(progress, threads)
    work.part(0, 0.05, "Reading")
    # The first kernel to run takes a while to start numba, and reading needs none.
    table, _ = work.both(lambda: read_table(source, reading), lambda: distinct(pl.Series([""])))
    options = MatchOptions(key, mapping or {}, min_score or 0, clusters or document.clusters, exhaustive, notation)
    if against is not None:
        other = read_second_table(against, against_reading, "against")
        against_mapping = against_mapping or _where_it_fits(mapping or {}, other)
        options = replace(
            options, against=Against(other, against_key, against_mapping, against_notation, across_only, pairing)
        )
    keys = row_keys(table, options) if key else None
    rules = {column: GoldenRule.parse(rule) for column, rule in (golden or {}).items()}
    choice = Survivorship(survivor, approved_only, rules, load_overrides(overrides, keys))
    if options.clusters == "overlapping" and (rules or overrides is not None):
        raise InputError(
            "Overlapping clusters have no survivors, so no golden records. Choose bounded or chained ones."
        )
    names, state_names = output_names(options, choice, is_rerun=previous is not None), [STATE_FILE] if key else []
    if out is not None:
        inputs = [(source, reading), (against, against_reading), kb, decisions, overrides]
        check_results(out, names + state_names, format, writing, inputs)
    earlier, loaded = work.both(
        lambda: load_entities(previous.tables if isinstance(previous, MatchResult) else previous, key, keys, writing),
        lambda: load_decisions(decisions, table, document, options),
    )
    decided, states = loaded

    with keys_in_errors(keys):
        matching = match_table(table, document, options, decided, work.part(0.05, 0.4 if audit else 0.9))
    members, order = matching.members, matching.rows.position
    summary = summarise(len(order), members, document) | {"unparsed_cells": matching.unparsed()} | states
    if audit:
        checked = audit_run(matching.fields, matching.links, work.part(0.4, 0.9))
        summary["audit"] = asdict(checked) | {"share": checked.share}
    del matching  # Its values are the larger part of the memory in use.

    work = work.part(0.9, 1, "Writing")
    entities = assign_entities(order, members, keys, earlier)
    outputs = Outputs(table, members, document, options, entities, choice)
    require_sources(outputs.table, choice)
    tables = dict(zip(names, work.part(0, 0.4).map(outputs.__getitem__, names), strict=True))
    if key:
        tables[STATE_FILE] = state_of(entities, key)
    if out is not None:
        summary["guarded_cells"] = write_results(tables, out, format, writing, summary=summary)
    return MatchResult(tables, summary)


def _where_it_fits(mapping: Mapping[str, str], table: pl.DataFrame) -> dict[str, str]:
    """The first table's mapping serves a second that has those columns, and none named for the domains."""
    has = partial(find_column, table.columns)
    return {domain: column for domain, column in mapping.items() if has(column) and not has(domain)}
