"""Rewriting whole words inside values."""

from collections.abc import Mapping

import polars as pl

from kb.words import words

# A word as `kb.words` finds them, but in the cell as it was typed, after whatever separates it from the last.
_WORD = r"[^\s@]+@[^\s@]+\.\w+|\d+\.\d+|[\p{L}\p{M}\p{N}]+"
_CUT = "\x1f"


def rewrite(texts: pl.Series, terms: Mapping[str, str]) -> pl.Series:
    """Apply terms to texts, where both are already reduced to words. The longest term wins."""
    if not terms:
        return texts
    # Each word gets a space of its own on both sides, so that whole words match and neighbours do not overlap.
    longest_first = sorted(terms, key=len, reverse=True)
    olds = [f" {old.replace(' ', '  ')} " for old in longest_first]
    news = [f" {terms[old].replace(' ', '  ')} " if terms[old] else "" for old in longest_first]
    padded = " " + texts.str.replace_all(" ", "  ", literal=True) + " "
    replaced = padded.str.replace_many(olds, news, leftmost=True)
    return replaced.str.replace_all("  ", " ", literal=True).str.strip_chars(" ")


def rewrite_as_typed(cells: pl.Series, terms: Mapping[str, str]) -> pl.Series:
    """Apply terms to cells, and keep the case and punctuation of the rest: `ACME Inc.` to `ACME Incorporated`."""
    if not terms:
        return cells
    replacements = dict(zip(words(pl.Series(list(terms))), terms.values(), strict=True))
    plain = words(cells)
    affected = (rewrite(plain, dict.fromkeys(replacements, "")) != plain).arg_true()
    if affected.is_empty():
        return cells
    pieces = _pieces(cells.gather(affected)).with_columns(new=pl.lit(None, pl.String))
    for size in sorted({term.count(" ") + 1 for term in replacements}, reverse=True):
        pieces = _replace_runs(pieces, size, replacements)
    # The full stop of an abbreviation goes with it.
    gap = pl.when(pl.col("new").shift().is_not_null()).then(pl.col("gap").str.strip_prefix(".")).otherwise("gap")
    gap = pl.when(pl.col("new") == _CUT).then(pl.lit("")).otherwise(gap)
    written = pieces.select("cell", text=gap + pl.coalesce(pl.col("new").replace(_CUT, ""), "word"))
    joined = written.group_by("cell", maintain_order=True).agg(pl.col("text").str.join(""))["text"]
    return cells.clone().scatter(affected, joined.str.replace_all(" {2,}", " ").str.strip_chars(" ,"))


def _pieces(cells: pl.Series) -> pl.DataFrame:
    """Each cell's words with the gap before them, and then its closing gap with an empty word."""
    cut = cells.str.replace_all(_CUT, " ").str.replace_all(rf"(?:{_WORD})(?:[+#]+\B)?", f"{_CUT}${{0}}{_CUT}") + _CUT
    flat = cut.str.split(_CUT).to_frame("piece").with_row_index("cell").explode("piece")
    gaps, found = flat.gather_every(2), flat["piece"].gather_every(2, offset=1)
    return gaps.select("cell", gap="piece", word=found, key=words(found))


def _replace_runs(pieces: pl.DataFrame, size: int, replacements: Mapping[str, str]) -> pl.DataFrame:
    """Where `size` free words in a row are a term, the first gets its replacement and the others _CUT."""
    free = pl.when(pl.col("new").is_null()).then("key")
    run = pl.concat_str([free.shift(-step) for step in range(size)], separator=" ")
    pieces = pieces.with_columns(found=run.replace_strict(replacements, default=None, return_dtype=pl.String))
    follows = pl.any_horizontal(False, *(pl.col("found").shift(step).is_not_null() for step in range(1, size)))
    pieces = pieces.with_columns(found=pl.when(~follows).then("found"))
    return pieces.with_columns(new=pl.coalesce("new", "found", pl.when(follows).then(pl.lit(_CUT))))
