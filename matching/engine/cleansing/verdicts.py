"""What cleansing makes of each distinct value of one domain."""

from typing import Any

import polars as pl

from kb.document import Domain
from kb.recognise import Recognised, recognise
from matching.engine.cleansing.near import best_matches, near_matches
from matching.engine.work import Work
from tabular.errors import InputError
from tabular.options import Notation

# From the least in need of attention to the most. A row has the last status that any of its values has.
STATUSES = CORRECT, NEW, CORRECTED, SUGGESTED, INVALID = "Correct", "New", "Corrected", "Suggested", "Invalid"
Status = pl.Enum(STATUSES)

SUGGEST_FROM, CORRECT_FROM = 0.7, 0.8

_NOT_OF_TYPE = {"integer": "Not a whole number", "decimal": "Not a number", "date": "Not a date"}


def judge(sources: pl.Series, domain: Domain, notation: Notation, work: Work = Work()) -> pl.DataFrame:
    """For each `source`: its `output`, `status`, `reason` and `confidence`, and a `suggestion` that awaits approval."""
    found = recognise(sources, domain, notation)
    if found.assumed_date and domain.has_lists():
        raise InputError(
            f"The dates for '{domain.name}' could be day-first or month-first (such as {found.assumed_date}), "
            "and that changes which of them are listed. Set the date order (--date-order)."
        )
    facts = pl.DataFrame(
        {
            "source": sources,
            "written": found.outputs,
            "missing": found.texts == "",
            "listed": found.listed("status"),
            "rewritten": found.with_terms != found.trimmed,
            "broken": found.broken_rules(),
            "misshapen": found.misshapen(),
        }
    )
    is_open = ~pl.any_horizontal("missing", "misshapen", pl.col("listed", "broken").is_not_null())
    facts = facts.hstack(_nearest(found, facts.select(is_open).to_series().arg_true(), work))

    source, written, listed, near = map(pl.col, ("source", "written", "listed", "near"))
    blank = source.is_null() | (source.str.strip_chars() == "")
    misshapen = _NOT_OF_TYPE.get(domain.type, found.knowledge.kind.misshapen)
    is_clear = pl.col("is_clear") & domain.complete
    # The first that holds decides: its status, reason and output.
    cases: list[tuple[Any, str, str | pl.Expr, pl.Expr]] = [
        (blank, CORRECT, "Empty", source),
        (pl.col("missing"), CORRECTED, "Means no value", written),
        (listed == "invalid", INVALID, "Listed as invalid", source),
        (pl.col("broken").is_not_null(), INVALID, pl.format("Breaks the rule '{}'", "broken"), source),
        (pl.col("misshapen"), INVALID, misshapen, source),
        (listed == "error", CORRECTED, "Listed correction", written),
        ((listed == "synonym") & (written != source), CORRECTED, "Synonym", written),
        (is_clear, CORRECTED, "Near match in a complete list", near),
        (
            near.is_not_null(),
            SUGGESTED,
            pl.format("Near match to '{}'", near),
            pl.when("rewritten").then(written).otherwise(source),
        ),
        (pl.col("rewritten") & (written != source), CORRECTED, "Term", written),
        (listed.is_not_null(), CORRECT, "Known value", written),
        (pl.lit(True), NEW, "Not a known value", source),
    ]
    case = pl.coalesce(pl.when(holds).then(place) for place, (holds, *_) in enumerate(cases))
    facts = facts.with_columns(case=case)

    def chosen(options: list[Any]) -> pl.Expr:
        *others, last = (pl.lit(each) if isinstance(each, str) else each for each in options)
        chain: Any = pl
        for place, option in enumerate(others):
            chain = chain.when(pl.col("case") == place).then(option)
        return chain.otherwise(last)  # type: ignore[no-any-return]

    status = pl.Series([each[1] for each in cases], dtype=Status).gather(facts["case"])
    return facts.with_columns(status=status).select(
        "source",
        output=chosen([each[3] for each in cases]),
        status="status",
        reason=chosen([each[2] for each in cases]),
        confidence=pl.when(pl.col("status") != NEW).then(pl.col("similarity").fill_null(1.0)),
        suggestion=pl.when(pl.col("status") == SUGGESTED).then(near),
    )


def _nearest(found: Recognised, places: pl.Series, work: Work) -> pl.DataFrame:
    """For the values at these places: the correct value that is `near`, its `similarity`, and whether it `is_clear`."""
    entries = found.knowledge.entries
    if entries is None or found.domain.type != "text":
        return pl.DataFrame(schema={"near": pl.String, "similarity": pl.Float64, "is_clear": bool}).clear(
            len(found.texts)
        )
    known = entries.filter(pl.col("status").is_in(["correct", "synonym"]))
    texts = found.texts.gather(places).to_frame("text").with_columns(place=places)
    unknown = texts["text"].unique(maintain_order=True)
    pairs = near_matches(unknown, known["key"], work)
    best = best_matches(pairs.with_columns(leader=known["leader"].gather(pairs["known"])))
    best = best.with_columns(
        text=unknown.gather(best["row"]),
        near="leader",
        is_clear=(pl.col("similarity") >= CORRECT_FROM) & pl.col("unrivalled") & pl.col("same_numbers"),
    ).filter(pl.col("similarity") >= SUGGEST_FROM)
    every = pl.int_range(len(found.texts), dtype=pl.UInt32, eager=True).to_frame("place")
    joined = every.join(texts.join(best, on="text"), on="place", how="left", maintain_order="left")
    return joined.select("near", "similarity", "is_clear")


def reviewed(verdicts: pl.DataFrame, decisions: pl.DataFrame) -> pl.DataFrame:
    """With a person's `status` and `output` for some `source` values. Adds the column `decided`."""
    given = decisions.select("source", given="output", new=pl.col("status").cast(Status), decided=True)
    joined = verdicts.join(given, on="source", how="left", maintain_order="left")
    changes = {
        "output": pl.col("given"),
        "status": pl.col("new"),
        "reason": pl.lit("Decided in review"),
        "confidence": pl.lit(1.0),
    }
    return joined.with_columns(
        *(pl.when("decided").then(new).otherwise(name).alias(name) for name, new in changes.items()),
        pl.col("decided").fill_null(False),
    ).drop("given", "new")
