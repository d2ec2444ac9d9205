"""A matching run, on a worker."""

from dataclasses import asdict, replace

import polars as pl

from matching.engine.audit import audit as audit_matching
from matching.engine.links import Links
from matching.engine.mapping import resolve_mapping
from matching.engine.match import Matching, MatchOptions, match_table, prepare
from matching.engine.outputs import summarise
from matching.engine.stored import save
from matching.engine.work import Work
from matching.kinds import Summary
from matching.models import Run
from matching.review.identities import identify
from matching.review.ledger import for_engine, open_ledger
from matching.review.rows import save_rows


def options_of(run: Run) -> MatchOptions:
    settings = run.settings
    return MatchOptions(
        key=settings.get("key") or None,
        mapping=settings.get("mapping", {}),
        min_score=settings.get("min_score") or 0,
        clusters=settings.get("clusters", "bounded"),
        notation=run.table.notation,
    )


def perform(run: Run, work: Work) -> Summary:
    work.part(0, 0.1, "Reading")
    table, document, options = run.table.table(), run.document, options_of(run)
    compared = list(resolve_mapping(document, table.columns, options.mapping).values())
    identities = identify(table, document, options)

    def identities_by(key: str) -> pl.DataFrame:
        is_another = (key or None) != options.key and (not key or key in table.columns)
        return identify(table, document, replace(options, key=key or None)) if is_another else identities

    ledger = open_ledger(run.project, run.folder, identities_by)
    matching = match_table(table, document, options, for_engine(ledger.lines), work.part(0.1, 0.8))
    work.part(0.8, 1, "Saving the results")
    save(matching, run.folder)
    summary = summarise(table.height, matching.members, document) | {"unparsed_cells": matching.unparsed()}
    del matching
    work.part(0.88, 1, "Preparing the review")
    numbered = identities.with_columns(row=pl.int_range(pl.len(), dtype=pl.Int32))
    numbered.write_parquet(run.folder / "identities.parquet", compression="lz4", row_group_size=8192)
    save_rows(table, run.folder)
    return summary | {"revision": ledger.revision, "columns": table.columns, "compared": compared}


def audit(run: Run, work: Work) -> Summary:
    options = options_of(run)
    fields, rows = prepare(run.table.table(), run.document, options, work.part(0, 0.1, "Auditing"))
    stored = pl.read_parquet(run.folder / "links.parquet", glob=False)
    links = [
        Links(*(column.to_numpy() for column in stored.filter(rule=rule).select("left", "right", "score")))
        for rule in range(len(fields.rules))
    ]
    checked = audit_matching(Matching(options, fields, rows, links, pl.DataFrame()), work.part(0.1, 1))
    return asdict(checked) | {"percent": int(1000 * checked.share) / 10}  # Rounded down, so that 100 means all.
