"""A cleansing run. It keeps each domain's verdicts by distinct value, so a review changes no file."""

from pathlib import Path

import polars as pl

from matching.engine.cleansing.cleanse import Cleansing, cleanse
from matching.engine.cleansing.verdicts import CORRECTED, INVALID, SUGGESTED, reviewed
from matching.engine.work import Work
from matching.kinds import Download, Summary
from matching.models import Run
from tabular.errors import InputError

_DECISION = dict.fromkeys(("source", "status", "output"), pl.String)


def perform(run: Run, work: Work) -> Summary:
    mapping = run.settings["mapping"]
    if gone := [name for name in mapping if name not in run.document.names()]:
        raise InputError(f"The knowledge base no longer has the domain '{gone[0]}'. Change the project's settings.")
    table = run.table.table(list(dict.fromkeys(mapping.values())))
    cleansing = cleanse(table, run.document, mapping, run.table.notation, work.part(0, 0.85))
    work.part(0.85, 1, "Saving")
    for place, each in enumerate(cleansing.verdicts.values()):
        each.write_parquet(_verdicts_path(run, place))
    cleansing.codes.write_parquet(run.folder / "codes.parquet")
    # PostgreSQL does not keep the order of a JSON object's keys.
    return cleansing.rows()[1] | {"order": list(cleansing.verdicts)}


def decisions(run: Run, domain: str) -> pl.DataFrame:
    rows = run.project.value_decisions.filter(domain=domain).values_list(*_DECISION)
    return pl.DataFrame(list(rows), _DECISION, orient="row").with_columns(pl.col("output").replace("", None))


def as_judged(run: Run, domain: str) -> pl.DataFrame:
    return pl.read_parquet(_verdicts_path(run, run.summary["order"].index(domain)), glob=False)


def as_reviewed(run: Run, domain: str) -> pl.DataFrame:
    return reviewed(as_judged(run, domain), decisions(run, domain))


def downloads(run: Run) -> dict[str, Download]:
    def cleansing() -> Cleansing:
        verdicts = {domain: as_reviewed(run, domain) for domain in run.summary["order"]}
        codes = pl.read_parquet(run.folder / "codes.parquet", glob=False)
        return Cleansing(run.table.table(), run.document, run.settings["mapping"], run.table.notation, verdicts, codes)

    return {
        "cleansed": Download(
            "Cleansed rows",
            "Each value's source, output, status, reason and confidence.",
            lambda: cleansing().rows()[0],
        ),
        "outputs": Download(
            "Outputs only", "Your table, with the output in place of each value.", lambda: cleansing().outputs()
        ),
    }


def outcome(run: Run) -> str:
    records = run.summary["records"]
    return ", ".join(f"{records[status]:,} {status.lower()}" for status in (CORRECTED, SUGGESTED, INVALID))


def _verdicts_path(run: Run, place: int) -> Path:
    return run.folder / f"verdicts-{place}.parquet"
