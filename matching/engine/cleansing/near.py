"""The known values that an unknown one is most like. Fuzzy lookup scores them."""

import polars as pl

from matching.engine.fuzzy.index import SIMILARITY, Index, build_index
from matching.engine.fuzzy.lookup import lookup
from matching.engine.fuzzy.options import Comparison, Cut, Fuzzy
from matching.engine.fuzzy.search import compare
from matching.engine.work import Work
from tabular.options import Notation

CONSIDERED = 3  # A value's own synonym may come between it and its rival.
LONGEST_SLIPPED = 40
ONE_SLIP = 0.97
# The lead over a rival that settles a match. One that is less alike than CLOSE needs a wider one.
CLEAR_LEAD, WIDE_LEAD, CLOSE = 0.05, 0.15, 0.9

_SCHEMA = {"row": pl.UInt32, "known": pl.UInt32, "similarity": pl.Float64, "one_slip": pl.Boolean}


def near_matches(texts: pl.Series, known: pl.Series, work: Work = Work()) -> pl.DataFrame:
    """Pairs of places, `row` and `known`, with their `similarity` and whether they are just `one_slip` apart.

    `same_numbers` is false for `Store 12` and `Store 13`, which are more likely two things than one mistyped.
    """
    if texts.is_empty() or known.is_empty():
        return pl.DataFrame(schema=_SCHEMA | {"same_numbers": pl.Boolean})
    index = build_index(known.to_frame("value"), Comparison((Fuzzy("value"),)), work=work.part(0, 0.2))
    table = texts.to_frame("value")
    found = lookup(table, index, Cut(0, CONSIDERED), match_share=0.5, work=work.part(0.2, 0.8)).matches
    found = found.select("row", known="reference_row", similarity=SIMILARITY, one_slip=False)
    slips = _scored(_one_slip_apart(texts, known), table, index, work.part(0.8, 1))
    pairs = pl.concat([slips, found]).unique(["row", "known"], keep="first")
    own, theirs = (side.str.replace_all(r"\D+", "") for side in (texts, known))
    return pairs.with_columns(same_numbers=own.gather(pairs["row"]) == theirs.gather(pairs["known"]))


def best_matches(pairs: pl.DataFrame) -> pl.DataFrame:
    """Of near matches that each have a `leader`: each row's best, and whether it is `unrivalled` by another leader's.

    Every slip is as likely as any other, however much it costs in similarity: `Tapma` is `Tampa` as much as `Tama`.
    """
    standing = pl.when("one_slip").then(ONE_SLIP).otherwise("similarity")
    ranked = pairs.with_columns(standing=standing)
    ranked = ranked.sort("row", -pl.col("standing"), -pl.col("similarity"), "leader", "known")
    ranked = ranked.unique(["row", "leader"], keep="first", maintain_order=True)
    rival = pl.when(pl.col("row") == pl.col("row").shift(-1)).then(pl.col("standing").shift(-1)).otherwise(0)
    needed = pl.when(pl.col("standing") >= CLOSE).then(CLEAR_LEAD).otherwise(WIDE_LEAD)
    ranked = ranked.with_columns(unrivalled=pl.col("standing") - rival >= needed)
    return ranked.filter(pl.col("row").is_first_distinct())


def _one_slip_apart(texts: pl.Series, known: pl.Series) -> pl.DataFrame:
    """Pairs that differ by a letter added, dropped or changed, or by two swapped. The lookup's index can miss these in
    short values, where one slip leaves no run of letters whole."""
    theirs = _shortened(known).filter(pl.int_range(pl.len()).over("rest", "at") < CONSIDERED)
    pairs = _shortened(texts).join(theirs, on="rest", suffix="_known")
    at, their_at = pl.col("at"), pl.col("at_known")
    swapped = ((at - their_at).abs() == 1) & (pl.col("letter") == pl.col("letter_known"))
    slipped = pairs.filter((at < 0) | (their_at < 0) | (at == their_at) | swapped)
    return slipped.select(row="place", known="place_known").unique()


def _shortened(texts: pl.Series) -> pl.DataFrame:
    """A hash of the `rest` of each text without the `letter` that is `at` each position, and (at -1) of the whole."""
    frame = texts.to_frame("text").with_row_index("place").filter(pl.col("text").str.len_chars() <= LONGEST_SLIPPED)
    at = pl.int_ranges(-1, pl.col("text").str.len_chars(), dtype=pl.Int8)
    text, cut = pl.col("text"), pl.col("at")
    rest = pl.when(cut < 0).then(text).otherwise(text.str.head(cut) + text.str.slice(cut + 1))
    shortened = frame.lazy().with_columns(at=at).explode("at")
    return shortened.select("place", "at", rest=rest.hash(), letter=text.str.slice(cut, 1).hash()).collect()


def _scored(pairs: pl.DataFrame, table: pl.DataFrame, index: Index, work: Work) -> pl.DataFrame:
    side, distinct_row = index.prepare(table, Notation())
    rows, others = distinct_row[pairs["row"].to_numpy()], index.reference.distinct_row[pairs["known"].to_numpy()]
    similarities = compare(side, rows, index.reference.side, others, index.scales, work)[0]
    return pairs.with_columns(similarity=similarities, one_slip=True)
