"""Fitting proposed entries, from discovery or a review, to what a domain already knows."""

import polars as pl

from kb.document import Domain
from kb.entries import Entry
from kb.knowledge import knowledge_of
from kb.recognise import recognise
from kb.typed import LIST_NOTATION


def unlisted(proposed: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    """The proposals that add to the domain without contradicting it. Adds whether each `leader_is_new`."""
    knowledge = knowledge_of(domain)
    own, led = (recognise(proposed[name], domain, LIST_NOTATION, knowledge=knowledge) for name in ("value", "leader"))
    # Correcting the case or punctuation alone says how the correct value is spelt.
    respelt, value, leader = pl.lit(own.texts == led.texts), pl.col("value"), pl.lit(led.outputs)
    fitted = proposed.with_columns(
        value=pl.when(respelt).then(leader).otherwise(value),
        status=pl.when(respelt).then(pl.lit("correct")).otherwise("status"),
        leader=pl.when(~respelt).then(leader),
        leader_is_new=led.listed("status").is_null(),
        text=own.texts,
    )
    leads_nowhere = proposed["leader"].is_not_null() & ((led.texts == "") | led.listed("status").eq_missing("invalid"))
    fitting = fitted.filter(own.listed("status").is_null() & (own.texts != "") & ~leads_nowhere)
    return fitting.unique("text", keep="first", maintain_order=True).drop("text")


def as_entries(fitting: pl.DataFrame) -> pl.DataFrame:
    """Those of `unlisted`, after their new leaders as correct values."""
    leaders = fitting.filter("leader_is_new", ~pl.col("leader").is_in(pl.col("value").implode()))
    correct = leaders.select(value="leader", status=pl.lit("correct"), leader=pl.lit(None, pl.String))
    return pl.concat([correct, fitting.select(*Entry._fields)])


def without_dismissed(proposed: pl.DataFrame, dismissed: dict[str, list[str]]) -> pl.DataFrame:
    """`dismissed` holds the values rejected under each status. One that is no misspelling may yet be correct."""
    value = pl.col("value")
    is_own = value.is_in([*dismissed.get("error", []), *dismissed.get("synonym", [])])
    changed = proposed.with_columns(
        status=pl.when(is_own).then(pl.lit("correct")).otherwise("status"), leader=pl.when(~is_own).then("leader")
    )
    return changed.filter(~(value.is_in(dismissed.get("correct", [])) & (pl.col("status") == "correct")))
