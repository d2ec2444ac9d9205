"""What ties a decision to a row from one run to the next."""

import hashlib

import polars as pl

from kb.document import Document
from matching.engine.keys import read_keys
from matching.engine.mapping import resolve_mapping
from matching.engine.options import MatchOptions
from tabular.values import as_text


def identify(table: pl.DataFrame, document: Document, options: MatchOptions) -> pl.DataFrame:
    """Each row's key, or else a digest of its content, and a fingerprint of its compared cells."""
    compared = sorted(set(resolve_mapping(document, table.columns, options.mapping).values()))
    if options.key:
        keys = read_keys(table, options.key)
    else:
        content = _digests(table).to_frame("content")
        keys = content.select(pl.format("{}-{}", "content", pl.col("content").cum_count().over("content"))).to_series()
    return pl.DataFrame({"key": keys, "fingerprint": _digests(table.select(compared))})


def bind(lines: pl.DataFrame, identities: pl.DataFrame) -> pl.DataFrame:
    """The lines with left_row, right_row and state: holds, reopened or gone."""
    rows = identities.select("key", row=pl.int_range(pl.len(), dtype=pl.Int32), now="fingerprint")
    for side in ("left", "right"):
        named = rows.rename({"key": side, "row": f"{side}_row", "now": f"{side}_now"})
        lines = lines.join(named, on=side, how="left", maintain_order="left")
    is_gone = pl.col("left_row").is_null() | pl.col("right_row").is_null()
    differs = (pl.col("left_now") != pl.col("left_fingerprint")) | (pl.col("right_now") != pl.col("right_fingerprint"))
    state = pl.when(is_gone).then(pl.lit("gone")).when(differs).then(pl.lit("reopened")).otherwise(pl.lit("holds"))
    return lines.with_columns(state=state).drop("left_now", "right_now")


def _digests(table: pl.DataFrame) -> pl.Series:
    cells = pl.DataFrame([as_text(column).fill_null("") for column in table])
    texts = cells.select(pl.concat_str(pl.all(), separator="\x1f").cast(pl.Binary)).to_series()
    return pl.Series([hashlib.blake2b(text, digest_size=8).hexdigest() for text in texts], dtype=pl.String)


def carried(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """old_row, row and edited, for each row that two tables' identities share."""
    place = pl.int_range(pl.len(), dtype=pl.Int32)
    both = before.select("key", old_row=place, was="fingerprint").join(after.with_columns(row=place), on="key")
    return both.select("old_row", "row", edited=pl.col("was") != pl.col("fingerprint"))
