"""Suggesting, improving and measuring rules, on a worker."""

import polars as pl

from matching.engine.options import Against
from matching.engine.results.decision_lines import holding
from matching.engine.suggest.evaluation import evaluate_rules
from matching.engine.suggest.improvement import improve_rules
from matching.engine.suggest.suggestion import Suggestion, suggest_rules
from matching.engine.work import Work
from matching.kinds import Summary
from matching.match.forms import likely_key
from matching.match.inputs import Inputs
from matching.models import Run, Study, SuggestedRules
from matching.review.clusters import current
from matching.review.ledger import ledger_at

QUESTIONS = 10
SHOWN_PAIRS = 20


def suggest(job: SuggestedRules, work: Work) -> Summary:
    job.folder.rmdir()
    work.part(0, 0.1, "Reading")
    table, key = job.table, likely_key(job.table)
    against = None
    if other := job.other_table:
        against = Against(other.table(), likely_key(other) or None, notation=other.notation)
    found = suggest_rules(
        table.table(), "Suggested", key or None, job.ignored, table.notation, work.part(0.1, 1), against
    )
    return _described(found) | {"key": key, "against_mapping": found.against_mapping}


def study(job: Study, work: Work) -> Summary:
    job.folder.rmdir()
    work.part(0, 0.05, "Reading")
    return _improve(job.run, work.part(0.05, 1)) if job.aim == "improve" else _measure(job, work.part(0.05, 1))


def _improve(run: Run, work: Work) -> Summary:
    inputs, revision = Inputs(run), current(run).revision
    decisions = holding(ledger_at(run, revision).lines)
    found = improve_rules(inputs.table, inputs.document, inputs.options, decisions, QUESTIONS, work)
    decided, is_right = found.decided, pl.col("after") == pl.col("same")
    outcomes = {
        "wrong": decided.filter(~is_right),
        "mended": decided.filter(is_right, pl.col("before") != pl.col("same")),
    }
    counts = [
        {"same": same, "pairs": len(part := decided.filter(same=same))}
        | {when: len(part.filter(pl.col(when) == same)) for when in ("before", "after")}
        for same in (True, False)
    ]
    return _described(found) | {
        "revision": revision,
        "questions": found.questions,
        "decided": len(decided),
        "right": found.right(),
        "counts": counts,
        **{name: pairs.head(SHOWN_PAIRS).to_dicts() for name, pairs in outcomes.items()},
    }


def _measure(job: Study, work: Work) -> Summary:
    inputs = Inputs(job.run)
    found = evaluate_rules(inputs.table, inputs.document, job.truth, inputs.options, work)
    return {
        "own": found.accuracy.figures(),
        "best": found.best.figures(),
        "curve": [each.figures() for each in found.curve],
        "wrong": found.wrong.to_dicts(),
        "missed": found.missed.to_dicts(),
        "unknown_rows": found.unknown_rows,
    }


def _described(found: Suggestion) -> Summary:
    """Without the domains' lists of values, which can be long and which a suggestion never changes."""
    lists = {"domains": {"__all__": {"values", "synonyms", "corrections", "invalid"}}}
    document = found.document.model_dump(mode="json", exclude=lists)
    return {"document": document, "reasons": found.reasons, "duplicate_share": found.duplicate_share}
