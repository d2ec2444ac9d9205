"""In a sentence, why two rows are together or apart."""

from dataclasses import dataclass

import polars as pl

from matching.engine.clustering.members import BLANK_BRIDGE
from matching.engine.explain import RuleScore
from matching.engine.two_tables import Linking
from matching.models import Decision, Run
from matching.review.clusters import Review, among
from matching.review.ledger import DECISION_ID, Ledger, across, ledger_at


@dataclass(frozen=True)
class Verdict:
    together: bool
    text: str


def verdict(run: Run, review: Review, a: int, b: int, best: RuleScore) -> Verdict:
    """`best` is the rule that passes the pair, or comes closest."""
    entries = review.members.filter(among("row", [a, b]))
    together = entries["pivot"].is_duplicated().any()
    rule = f"pass the rule “{best.rule.name}”" if best.passes else "pass no rule"
    if together and best.passes:
        return Verdict(True, f"They are in one cluster, and {rule}.")
    ledger = ledger_at(run, review.revision)
    if together:
        if said := _said(ledger, pl.col("decision") != "pivot", [a], [b]):
            return Verdict(True, f"They {rule}, but a decision holds them together: {said}.")
        return Verdict(True, f"They {rule}, but are in one cluster through other rows.")
    ours, theirs = ([row, *review.members_of(entries.filter(row=row)["pivot"])["row"]] for row in (a, b))
    if said := _said(ledger, pl.col("decision") == "different", ours, theirs):
        return Verdict(False, f"They {rule}, {'but' if best.passes else 'and'} a decision keeps them apart: {said}.")
    if not best.passes:
        return Verdict(False, f"They {rule}. The closest is “{best.rule.name}”.")
    against = run.settings.get("against") if run.other_table_id else None
    if against:
        linking = Linking(run.table.row_count, against["across_only"], against["pairing"])
        if not linking.allowed[int(a >= linking.first_right), int(b >= linking.first_right)]:
            return Verdict(False, f"They {rule}, but this project does not match rows within that table.")
    if b not in review.stored.linked([a]):
        return Verdict(False, f"They {rule}, but the search for candidates missed this pair.")
    if len(entries.filter(flag=BLANK_BRIDGE)):
        return Verdict(False, f"They {rule} only thanks to a blank, which may not join rows that fail on that field.")
    causes = ["one of them would be too far from the other's pivot"] * (run.settings.get("clusters") != "chained")
    causes += [f"the pairing is {against['pairing']}"] if against and against["pairing"] != "many-to-many" else []
    causes += [f"their clusters differ in {name}" for name in review.stored.document.must_agree]
    return Verdict(
        False,
        f"They {rule}, but went to different clusters: {', or '.join(causes) or 'a decision keeps linked rows apart'}.",
    )


def _said(ledger: Ledger, kind: pl.Expr, ours: list[int], theirs: list[int]) -> str:
    latest = ledger.where(across(ours, theirs)).filter(kind, state="holds").select(DECISION_ID.max()).item()
    decision = latest and Decision.objects.filter(pk=latest).only("description", "who", "when").first()
    return decision.cited() if decision else ""
