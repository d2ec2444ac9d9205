"""What a match takes over from earlier work: entity ids, decisions and typed values."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl

from kb.document import Document
from matching.engine.clustering.contradictions import ContradictionError
from matching.engine.clustering.decisions import Decisions
from matching.engine.options import MatchOptions
from matching.engine.results.decision_lines import bind, holding, named_keys, read_decisions
from matching.engine.results.entities import Entities
from matching.engine.results.identities import OF_RIGHT_TABLE, identify, internal_keys, key_and_source, row_keys
from tabular.columns import find_column, require_column
from tabular.errors import InputError
from tabular.locations import is_database_url
from tabular.options import ReadOptions, WriteOptions
from tabular.output import table_name
from tabular.read import Source, read_table
from tabular.values import as_text
from tabular.write import Target

STATE_FILE = "entity_state.parquet"
KEY_COLUMN = "key_column"


def state_of(entities: Entities, key: str) -> pl.DataFrame:
    """Its last line also names the key's column."""
    return entities.state().with_columns(pl.when(pl.col("key").is_null()).then(pl.lit(key)).alias(KEY_COLUMN))


def load_entities(
    previous: Target | Mapping[str, pl.DataFrame] | None, key: str | None, keys: pl.Series | None, writing: WriteOptions
) -> Entities | None:
    """From an earlier run's folder, database or tables, under the keys as this run's table writes them."""
    if previous is None or key is None or keys is None:
        return None
    if isinstance(previous, Mapping):
        state = previous.get(STATE_FILE)
    elif is_database_url(previous):
        state = read_table(previous, ReadOptions(table=table_name(STATE_FILE, writing)))
    else:
        state = read_table(path) if (path := Path(previous, STATE_FILE)).is_file() else None
    if state is None:
        raise InputError(f"The earlier results have no {STATE_FILE}. Name the output folder of a run that had --key.")
    earlier = Entities.from_state(state.drop(KEY_COLUMN, strict=False))
    assert earlier.keys is not None
    if not len(lost := (~earlier.keys.is_in(keys.implode())).arg_true()):
        return earlier
    named, source = key_and_source(pl.lit(earlier.keys.gather(lost)))
    found = internal_keys(pl.select(named).to_series(), pl.select(source).to_series(), keys)
    # Two earlier rows, such as `7` and `007`, do not become one.
    is_free = found.is_unique() & ~found.is_in(earlier.keys.implode())
    carried = earlier.keys.clone().scatter(lost.filter(is_free), found.filter(is_free))
    before = state[KEY_COLUMN].max() if KEY_COLUMN in state.columns else key
    if not find_column([str(before)], key) and not carried.is_in(keys.implode()).any():
        raise InputError(
            f"The earlier run's key was '{before!s}', and none of its values is in '{key}', so every id would be lost. "
            "Give the same --key, or leave out --previous to start the ids afresh."
        )
    return replace(earlier, keys=carried)


def load_decisions(
    source: Source | None, table: pl.DataFrame, document: Document, options: MatchOptions
) -> tuple[Decisions, dict[str, dict[str, int]]]:
    """Those that hold, and for the summary how many lines are in each state."""
    if source is None:
        return Decisions(), {}
    lines = read_decisions(read_table(source), row_keys(table, options))
    bound = bind(lines, identify(table, document, options, only=named_keys(lines)))
    return holding(bound), {
        "decisions": {state: len(bound.filter(state=state)) for state in ("holds", "reopened", "gone")}
    }


def load_overrides(source: Source | None, keys: pl.Series | None) -> pl.DataFrame | None:
    """A table of key, column, value and perhaps source. A line whose row has gone is passed over."""
    if source is None or keys is None:
        return None
    typed = read_table(source)
    lines = pl.DataFrame(
        {
            name: as_text(typed[require_column(typed.columns, name, "table of overrides")])
            for name in ("key", "column", "value")
        }
    )
    sources = as_text(typed[column]) if (column := find_column(typed.columns, "source")) else pl.lit(None, pl.String)
    lines = lines.with_columns(source=sources.str.strip_chars().str.to_lowercase()).drop_nulls(["key", "column"])
    lines = lines.with_columns(internal_keys(lines["key"].str.strip_chars(), lines["source"], keys))
    return lines.join(keys.to_frame().with_row_index("row"), on="key", maintain_order="left")


@contextmanager
def keys_in_errors(keys: pl.Series | None) -> Iterator[None]:
    try:
        yield
    except ContradictionError as error:
        if keys is None:
            raise
        raise InputError(error.describe(lambda row: f"'{keys[row].removeprefix(OF_RIGHT_TABLE)}'")) from None
