"""`matchwell.improve`."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from matching.engine.options import MatchOptions
from matching.engine.results.identities import row_keys
from matching.engine.suggest.improvement import improve_rules
from matching.engine.suggest.suggestion import Suggestion
from matching.engine.work import Progress, Work
from matchwell.api.earlier import load_decisions
from matchwell.api.knowledge import Knowledge, load_knowledge
from matchwell.api.pairs import side_by_side
from matchwell.api.suggest import check_knowledge_file, write_knowledge_file
from tabular.columns import require_column
from tabular.errors import InputError
from tabular.options import Notation, ReadOptions, WriteOptions
from tabular.output import check_output, write_output
from tabular.read import Source, read_table
from tabular.values import as_text
from tabular.write import Target

MOST_QUESTIONS = 1000


@dataclass(frozen=True)
class ImproveResult(Suggestion):
    # left, right (keys), same, and whether the pair matches `before` and `after`: under rules fitted without it.
    decided: pl.DataFrame
    right: dict[str, int]  # How many of those the rules get right, before and after.
    questions: pl.DataFrame  # A table of decisions to fill in, with both rows' cells.


def improve(
    source: Source,
    kb: Knowledge,
    out: Target | None = None,
    *,
    key: str,
    decisions: Source | list[Source] | None = None,
    questions: Target | None = None,
    ask: int = 10,
    mapping: Mapping[str, str] | None = None,
    reading: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    writing: WriteOptions = WriteOptions(),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
) -> ImproveResult:
    """Fit a new rule to decided pairs, and choose the `ask` pairs whose answers would teach most.

    `out` takes the new knowledge base, and `questions` those pairs. Lines that have no decision yet are passed over.
    """
    if not 0 <= ask <= MOST_QUESTIONS:
        raise InputError(f"Ask for up to {MOST_QUESTIONS:,} pairs, not {ask:,}.")
    answers = decisions if isinstance(decisions, list) else [] if decisions is None else [decisions]
    check_knowledge_file(out, inputs := [(source, reading), kb, *answers])
    if questions is not None:
        check_output(questions, writing, inputs)
    document, work = load_knowledge(kb), Work(progress, threads)
    work.part(0, 0.1, "Reading")
    table, options = read_table(source, reading), MatchOptions(key, mapping or {}, notation=notation)
    lines = pl.concat(map(_answered, answers), how="diagonal") if answers else None
    decided, _ = load_decisions(lines, table, document, options)
    found = improve_rules(table, document, options, decided, ask, work.part(0.1, 1))

    keys = row_keys(table, options)
    asked = pl.DataFrame(found.questions, {"left": pl.Int32, "right": pl.Int32}, orient="row")
    asked = side_by_side(asked.with_columns(decision=pl.lit(None, pl.String)), table, key)
    named = found.decided.with_columns(keys.gather(found.decided[end]).alias(end) for end in ("left", "right"))
    result = ImproveResult(found.document, found.reasons, found.duplicate_share, named, found.right(), asked)
    if questions is not None:
        write_output(asked, questions, writing)
    write_knowledge_file(result, out)
    return result


def _answered(source: Source) -> pl.DataFrame:
    lines = pl.DataFrame([as_text(column) for column in read_table(source)])
    return lines.filter(lines[require_column(lines.columns, "decision", "table of decisions")].str.strip_chars() != "")
