"""What ties a decision to a row from one run to the next: its key, and a fingerprint of its compared cells.

These are stored, so their hash is our own and never changes. Polars' may change with any release.
"""

import numpy as np
import polars as pl

from kb.document import Document
from matching.engine.keys import as_in_table, read_keys
from matching.engine.mapping import mapped_cells, resolve_mapping
from matching.engine.options import MatchOptions, Side, sides_of
from matching.engine.two_tables import LEFT, RIGHT
from tabular.distinct import utf8
from tabular.errors import InputError
from tabular.kernels import Bits, Bytes, Longs, kernel
from tabular.values import as_text

OF_RIGHT_TABLE = "\x1f"  # Before a key. Two tables' keys may be equal, and no key starts with this.
DOMAIN_LETTERS, CELL_LETTERS, CONTENT_LETTERS = 3, 6, 12
ROWS_AT_ONCE = 1 << 15  # Few enough to stay in the processor's cache.
_ALPHABET = np.frombuffer(b"abcdefghijklmnopqrstuvwxyzABCDEF", np.uint8)  # No spreadsheet takes these for a number.


def row_keys(table: pl.DataFrame, options: MatchOptions) -> pl.Series:
    """Each row's key, or where there is none a digest of its content."""
    left, *others = (_keys(side) for side in sides_of(table, options))
    return pl.concat([left, *(OF_RIGHT_TABLE + keys for keys in others)]).alias("key")


def identify(
    table: pl.DataFrame, document: Document, options: MatchOptions, only: pl.Series | None = None
) -> pl.DataFrame:
    """The key, fingerprint and row (its position) of every row, or of those with these keys."""
    rows = row_keys(table, options).to_frame().with_columns(row=pl.int_range(pl.len(), dtype=pl.Int32))
    rows = rows if only is None else rows.filter(pl.col("key").is_in(only.implode()))
    prints: list[pl.Series] = []
    for side in sides_of(table, options):
        own = rows["row"] - side.first_row
        cells = side.table if only is None else side.table[own.filter(own.is_between(0, side.table.height - 1))]
        mapping = resolve_mapping(document, cells.columns, side.options.mapping)
        mapped = pl.DataFrame(mapped_cells(cells, document, mapping))
        prints += map(_fingerprints, list(mapped.iter_slices(ROWS_AT_ONCE)) or [mapped])
    return rows.select("key", fingerprint=pl.concat(prints), row="row")


def edited(before: pl.Expr, now: pl.Expr) -> pl.Expr:
    """Whether a domain that both fingerprints cover has changed. Rules that compare other domains are no edit."""

    def parts(fingerprint: pl.Expr) -> pl.Expr:
        return pl.when(before != now).then(fingerprint).str.extract_all(f".{{{DOMAIN_LETTERS + CELL_LETTERS}}}")

    def domains(fingerprint: pl.Expr) -> pl.Expr:
        return parts(fingerprint).list.eval(pl.element().str.head(DOMAIN_LETTERS))

    shared = domains(before).list.set_intersection(domains(now)).list.len()
    return (parts(before).list.set_intersection(parts(now)).list.len() < shared).fill_null(False)


def key_and_source(key: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    """A key as its user knows it, and its table."""
    source = pl.when(key.str.starts_with(OF_RIGHT_TABLE)).then(pl.lit(RIGHT)).when(key.is_not_null()).then(pl.lit(LEFT))
    return key.str.strip_prefix(OF_RIGHT_TABLE), source


def internal_keys(named: pl.Series, sources: pl.Series, keys: pl.Series) -> pl.Series:
    """Keys and sources from a user's file, in the form of the run's `keys`. A key with no source is looked for."""
    is_right = keys.str.starts_with(OF_RIGHT_TABLE)
    left, right = keys.filter(~is_right), keys.filter(is_right).str.strip_prefix(OF_RIGHT_TABLE)
    if len(right) and sources.has_nulls():
        if len(shared := right.filter(right.is_in(left.implode()))):
            raise InputError(
                f"Both tables have keys such as '{shared[0]}', so each key needs its source, 'left' or 'right': "
                "in left_source and right_source for decisions, and in source for overrides."
            )
        in_right = as_in_table(named, right).is_in(right.implode()) & ~named.is_in(left.implode())
        sources = sources.fill_null(in_right.replace_strict([True, False], [RIGHT, LEFT], return_dtype=pl.String))
    of_right, found = (sources == RIGHT).fill_null(False), named.clone()
    found.scatter((~of_right).arg_true(), as_in_table(named.filter(~of_right), left))
    return found.scatter(of_right.arg_true(), OF_RIGHT_TABLE + as_in_table(named.filter(of_right), right))


def _keys(side: Side) -> pl.Series:
    if key := side.options.key:
        return read_keys(side.table, key, "second table" if side.first_row else "table")
    # A sum, to which blanks add nothing: reordering the columns or adding an empty one changes no key.
    content = np.zeros(side.table.height, np.uint64)
    for name, cells in zip(_hashes(pl.Series(side.table.columns)), side.table, strict=True):
        content += _hashes(cells) * (name | np.uint64(1))
    digests = _as_texts(_letters(content, CONTENT_LETTERS)).to_frame("digest")
    return digests.select(pl.format("{}-{}", "digest", pl.col("digest").cum_count().over("digest"))).to_series()


def _fingerprints(cells: pl.DataFrame) -> pl.Series:
    names = sorted(cells.columns)
    letters = np.empty((len(cells), len(names), DOMAIN_LETTERS + CELL_LETTERS), np.uint8)
    letters[:, :, :DOMAIN_LETTERS] = _letters(_hashes(pl.Series(names)), DOMAIN_LETTERS)
    for place, name in enumerate(names):
        letters[:, place, DOMAIN_LETTERS:] = _letters(_hashes(cells[name]), CELL_LETTERS)
    return _as_texts(letters.reshape(len(letters), letters.shape[1] * letters.shape[2]))


def _hashes(cells: pl.Series) -> Bits:
    return _hash(*utf8(as_text(cells).fill_null("")))


def _as_texts(letters: Bytes) -> pl.Series:
    lines = np.column_stack([letters, np.full(len(letters), ord("\n"), np.uint8)])
    return pl.Series([lines.tobytes()]).cast(pl.String).str.split("\n").explode().head(len(letters))


@kernel
def _hash(data: Bytes, starts: Longs) -> Bits:
    """Spaces, and the case of plain letters, make no difference. A blank gives 0."""
    hashes = np.empty(len(starts) - 1, np.uint64)
    for value in range(len(hashes)):
        mixed = np.uint64(0)
        for at in range(starts[value], starts[value + 1]):
            byte = np.uint64(data[at] + 32 if ord("A") <= data[at] <= ord("Z") else data[at])
            mixed = (
                (mixed ^ mixed >> np.uint64(29) ^ byte) * np.uint64(0x2545F4914F6CDD1D) if byte > ord(" ") else mixed
            )
        hashes[value] = mixed
    return hashes


@kernel
def _letters(hashes: Bits, count: int) -> Bytes:
    letters = np.empty((len(hashes), count), np.uint8)
    for value in range(len(hashes)):
        for place in range(count):
            letters[value, place] = _ALPHABET[hashes[value] >> np.uint64(59 - 5 * place) & np.uint64(31)]
    return letters
