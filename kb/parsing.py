"""Splitting a composite's column into its members."""

import numpy as np
import polars as pl

from kb.document import Composite, Document, Domain
from kb.knowledge import Knowledge, knowledge_of
from kb.recognise import recognise
from kb.typed import ANY_NOTATION
from tabular.distinct import distinct
from tabular.kernels import Flags, Floats, Ints, Longs, inner, kernel
from tabular.values import as_text

MOST_WORDS = 30  # Words past these stay with the last one.
LONGEST_RUN = 5  # Of words that are looked up as one value.
CHUNK = 50_000

# What giving a run of words to a member is worth. Knowledge outweighs order, which outweighs the tie-breaks.
KNOWN, KNOWN_WORD, WELL_FORMED, UNFIT = 5.0, 5.0, 6.0, -6.0
ACROSS_DELIMITER, OUT_OF_ORDER = -4.0, -3.0
FILLED, FIRST_FILLED, LAST_FILLED, WORD_IN_LAST = 1.0, 0.5, 0.25, 0.001


def split(cells: pl.Series, composite: Composite, document: Document) -> dict[str, pl.Series]:
    """Each member's part of the cells; null where it has none."""
    texts, count = as_text(cells), len(composite.domains)
    if composite.parse == "known-values":
        codes, spellings = distinct(texts)
        members = [(domain, knowledge_of(domain)) for domain in map(document.named, composite.domains)]
        chunks = (spellings.slice(start, CHUNK) for start in range(0, max(len(spellings), 1), CHUNK))
        parts = pl.concat(_by_knowledge(chunk, composite.delimiter, members) for chunk in chunks)[codes]
    elif composite.parse == "in-order":
        spaced = texts.str.replace_all(composite.delimiter, " ", literal=True).str.replace_all(r"\s+", " ")
        parts = spaced.str.strip_chars().str.splitn(" ", count).struct.unnest()
    else:
        parts = texts.str.strip_chars(" ").str.splitn(composite.delimiter, count).struct.unnest()
    return {name: part.str.strip_chars().replace("", None) for name, part in zip(composite.domains, parts, strict=True)}


def _by_knowledge(cells: pl.Series, delimiter: str, members: list[tuple[Domain, Knowledge]]) -> pl.DataFrame:
    found = _words(cells, delimiter)
    starts = np.searchsorted(found["cell"].to_numpy(), np.arange(len(cells) + 1))
    worth = np.zeros((len(found), LONGEST_RUN, len(members)))
    judges = [
        place
        for place, (domain, known) in enumerate(members)
        if known.entries is not None or _is_checked(domain, known)
    ]
    for size in range(1, LONGEST_RUN + 1 if judges else 0):
        run = pl.concat_str([pl.col("word").shift(-step) for step in range(size)], separator=" ")
        in_one_cell = pl.col("cell") == pl.col("cell").shift(1 - size)
        codes, runs = distinct(found.select(pl.when(in_one_cell).then(run)).to_series())
        for place in judges:
            worth[:, size - 1, place] = _worth(runs, size, *members[place])[codes]
    owners = _assign(starts, found["closes"].to_numpy(writable=True), worth)
    parts = found.with_columns(member=owners).group_by("member", "cell").agg(pl.col("word").str.join(" "))
    blank = pl.repeat(None, len(cells), dtype=pl.String, eager=True)
    columns = (parts.filter(member=place) for place in range(len(members)))
    return pl.DataFrame(
        {str(place): blank.clone().scatter(part["cell"], part["word"]) for place, part in enumerate(columns)}
    )


def _words(cells: pl.Series, delimiter: str) -> pl.DataFrame:
    """Each `word` with its `cell`, and whether a delimiter `closes` it."""
    mark = "\x00"
    marked = cells.fill_null("").str.replace_all(mark, " ")
    if delimiter != " ":
        marked = marked.str.replace_all(delimiter, mark, literal=True).str.replace_all(
            rf"\s*{mark}[\s{mark}]*", f"{mark} "
        )
    marked = marked.str.replace_all(r"\s+", " ").str.strip_chars(f" {mark}")
    listed = marked.str.split(" ")
    if (listed.list.len() > MOST_WORDS).any():
        rest = listed.list.slice(MOST_WORDS - 1).list.join(" ")
        listed = listed.list.head(MOST_WORDS - 1).list.concat(rest)
    flat = listed.to_frame("word").with_row_index("cell").explode("word").filter(pl.col("word") != "")
    return flat.with_columns(pl.col("word").str.replace_all(mark, ""), closes=pl.col("word").str.ends_with(mark))


def _is_checked(domain: Domain, knowledge: Knowledge) -> bool:
    return bool(domain.rules or domain.type != "text" or knowledge.kind.shape)


def _worth(runs: pl.Series, size: int, domain: Domain, knowledge: Knowledge) -> Floats:
    found = recognise(runs, domain, ANY_NOTATION, knowledge=knowledge)
    known = (found.listed("status") != "invalid").fill_null(False).to_numpy()
    unknown = np.full(len(runs), UNFIT if domain.complete or knowledge.kind.synonyms() else 0.0)
    if _is_checked(domain, knowledge):
        unfit = found.misshapen() | found.broken_rules().is_not_null() | (found.texts == "")
        unknown += np.where(unfit.to_numpy(), UNFIT, WELL_FORMED + size * FILLED / 2)
    return np.where(known, KNOWN + KNOWN_WORD * size, unknown)


@kernel
def _assign(starts: Longs, closes: Flags, worth: Floats) -> Ints:
    """Each word's member. Members keep their order, but it may start at any of them: `Doe, John B.`

    `worth` is [word, size - 1, member], for the run of that many words that starts at that word.
    """
    members = worth.shape[2]
    owners = np.zeros(len(closes), np.int32)
    best = np.empty((members + 1, MOST_WORDS + 1))  # [members served, words given out]
    came_from = np.zeros((members + 1, MOST_WORDS + 1), np.int32)
    for cell in range(len(starts) - 1):
        at, count, record = starts[cell], starts[cell + 1] - starts[cell], -np.inf
        for first in range(members):
            best[0], best[0, 0] = -np.inf, OUT_OF_ORDER if first else 0.0
            for served in range(members):
                member = (first + served) % members
                for end in range(count + 1):
                    best[served + 1, end], came_from[served + 1, end] = best[served, end], end
                    for start in range(end):
                        total = best[served, start] + _run_worth(closes, worth, at + start, at + end, member)
                        if total >= best[served + 1, end]:  # In a tie, spare words stay with the earlier member.
                            best[served + 1, end], came_from[served + 1, end] = total, start
            if best[members, count] > record:
                record, end = best[members, count], count
                for served in range(members, 0, -1):
                    start = came_from[served, end]
                    owners[at + start : at + end] = (first + served - 1) % members
                    end = start
    return owners


@inner
def _run_worth(closes: Flags, worth: Floats, start: int, end: int, member: int) -> float:
    total = FILLED + (FIRST_FILLED if member == 0 else 0.0)
    if member == worth.shape[2] - 1:
        total += LAST_FILLED + WORD_IN_LAST * (end - start)
    for word in range(start, end - 1):
        total += ACROSS_DELIMITER if closes[word] else 0.0
    judged = float(worth[start, min(end - start, LONGEST_RUN) - 1, member])
    return total + (judged if end - start <= LONGEST_RUN else min(judged, 0.0))
