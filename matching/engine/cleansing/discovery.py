"""Proposing knowledge from a column: its values, their likely misspellings, and their synonyms."""

import polars as pl

from kb.document import Domain
from kb.recognise import recognise
from matching.engine.cleansing.near import best_matches, near_matches
from matching.engine.cleansing.verdicts import SUGGEST_FROM
from tabular.options import Notation
from tabular.values import as_text, notation_of

MOST_VALUES = 50_000  # The commonest unknown values are considered; discovery can be repeated for the rest.
COMMONER = 4  # How many times as common as a lone spelling another must be, to be taken for its correct form.
LISTED_ROWS = 12  # A listed value counts as on at least this many rows.
ABBREVIATED_FROM = 0.75


def discover(cells: pl.Series, domain: Domain, notation: Notation = Notation()) -> pl.DataFrame:
    """Entries that the domain lacks, the surest first, with the `rows` that hold each and its `leader_rows`."""
    counts = as_text(cells).alias("value").value_counts(name="rows")
    found = recognise(counts["value"], domain, notation_of(cells, notation))
    is_new = (
        (found.texts != "") & found.listed("status").is_null() & found.broken_rules().is_null() & ~found.misshapen()
    )
    spellings = counts.with_columns(value=found.outputs, text=found.texts).filter(is_new)
    # Of a value's spellings the commonest is kept, and of those one in mixed case.
    one_case = (pl.col("value") == pl.col("value").str.to_uppercase()) | (
        pl.col("value") == pl.col("value").str.to_lowercase()
    )
    values = spellings.sort(-pl.col("rows").cast(pl.Int64), one_case, "value").group_by("text", maintain_order=True)
    unknown = values.agg(pl.col("value").first(), pl.col("rows").sum()).sort("rows", "text", descending=[True, False])
    unknown = unknown.head(MOST_VALUES)
    leaders = unknown.filter(pl.col("rows") > 1).select(
        key="text", leader="value", leader_rows="rows", weight=pl.col("rows").cast(float)
    )
    if (entries := found.knowledge.entries) is not None:
        seen = counts.select("rows", text=found.texts).group_by("text").agg(pl.col("rows").sum())
        listed = entries.filter(pl.col("status").is_in(["correct", "synonym"])).join(seen, on="text", how="left")
        weight = pl.max_horizontal("rows", float("inf") if domain.complete else LISTED_ROWS).cast(float)
        leaders = pl.concat(
            [leaders, listed.select("key", "leader", leader_rows=pl.col("rows").fill_null(0), weight=weight)]
        )
    led = _led(unknown, leaders if domain.type == "text" else leaders.clear())
    proposed = unknown.join(led, on="text", how="left", maintain_order="left")
    proposed = proposed.sort(-(pl.col("leader_rows") / pl.col("rows")), nulls_last=True, maintain_order=True)
    return proposed.select("value", pl.col("status").fill_null("correct"), "leader", "rows", "leader_rows")


def _led(suspects: pl.DataFrame, leaders: pl.DataFrame) -> pl.DataFrame:
    """For each suspect's `text` that is one clear step from a listed or commoner value: that `leader`."""
    pairs = near_matches(suspects["text"], leaders["key"])
    pairs = pairs.hstack(suspects.select("text", "rows")[pairs["row"]]).hstack(leaders[pairs["known"]])
    similarity, rows = pl.col("similarity"), pl.col("rows")
    # A slip is seldom repeated, so the more rows a spelling has, the more its leader must outnumber it.
    is_error = pl.col("one_slip") & (similarity >= SUGGEST_FROM) & (pl.col("weight") >= COMMONER * rows**1.5)
    is_synonym = _is_rewording() & (similarity >= ABBREVIATED_FROM) & (pl.col("weight") > rows)
    status = pl.when(is_synonym).then(pl.lit("synonym")).when(is_error).then(pl.lit("error"))
    pairs = pairs.filter("same_numbers").with_columns(status=status).drop_nulls("status")
    best = best_matches(pairs.filter(COMMONER * pl.col("weight") >= pl.col("weight").max().over("row")))
    # A value that is itself in doubt leads no other.
    best = best.filter("unrivalled").filter(~pl.col("key").is_in(pl.col("text").implode()))
    return best.select("text", "leader", "leader_rows", "status")


def _is_rewording() -> pl.Expr:
    """Whether `text` and `key` differ only in their spaces or word order, or by an abbreviation: Ft Worth, NYC."""
    text, key = pl.col("text"), pl.col("key")
    own, theirs = text.str.split(" "), key.str.split(" ")
    respaced = text.str.replace_all(" ", "", literal=True) == key.str.replace_all(" ", "", literal=True)
    extra, lacking = (a.list.set_difference(b).list.join(" ") for a, b in ((own, theirs), (theirs, own)))
    shortened = [
        short.str.contains(r"^\p{L}{1,3}$|^\p{L}[^aeiou ]{3}$")
        & (long.str.len_chars() > short.str.len_chars() + 1)
        & (long.str.head(1) == short.str.head(1))
        for short, long in ((extra, lacking), (lacking, extra))
    ]
    several = (own.list.len() > 1) | (theirs.list.len() > 1)
    return respaced | (own.list.sort() == theirs.list.sort()) | (several & pl.any_horizontal(shortened))
