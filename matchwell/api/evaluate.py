"""`matchwell.evaluate`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from kb.document import ClusterMode
from matching.engine.options import MatchOptions
from matching.engine.suggest.evaluation import evaluate_rules
from matching.engine.work import Progress, Work
from matchwell.api.knowledge import Knowledge, load_knowledge
from matchwell.api.pairs import side_by_side
from tabular.options import Format, Notation, ReadOptions, WriteOptions
from tabular.output import check_results, write_results
from tabular.read import Source, read_table
from tabular.write import Target


@dataclass(frozen=True)
class EvaluateResult:
    summary: dict[str, Any]  # precision, recall, f1, and the counts of pairs behind them
    curve: pl.DataFrame  # The same at other minimum scores.
    wrong_matches: pl.DataFrame
    missed_matches: pl.DataFrame


def evaluate(
    source: Source,
    kb: Knowledge,
    out: Target | None = None,
    *,
    truth: str,
    key: str | None = None,
    mapping: Mapping[str, str] | None = None,
    min_score: float | None = None,
    clusters: ClusterMode | None = None,
    format: Format = "csv",
    reading: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    writing: WriteOptions = WriteOptions(),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
) -> EvaluateResult:
    """Measure a knowledge base against `truth`, the column that names each row's entity. `out` takes the tables."""
    document, work = load_knowledge(kb), Work(progress, threads)
    options = MatchOptions(key, mapping or {}, min_score or 0, clusters or document.clusters, notation=notation)
    if out is not None:
        check_results(out, ["curve", "wrong_matches", "missed_matches"], format, writing, [(source, reading), kb])
    work.part(0, 0.05, "Reading")
    table = read_table(source, reading)
    found = evaluate_rules(table, document, truth, options, work.part(0.05, 1))
    summary = found.accuracy.figures() | {"best": found.best.figures(), "rows_without_entity": found.unknown_rows}
    tables = {
        "curve": pl.DataFrame([each.figures() for each in found.curve]),
        "wrong_matches": side_by_side(found.wrong, table, key),
        "missed_matches": side_by_side(found.missed, table, key),
    }
    if out is not None:
        write_results(tables, out, format, writing, summary=summary)
    return EvaluateResult(summary, **tables)
