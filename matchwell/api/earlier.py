"""What a match takes over from earlier work: entity ids, decisions and typed values."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from kb.document import Document
from matching.engine.contradictions import ContradictionError
from matching.engine.decision_lines import bind, holding, named_keys, read_decisions
from matching.engine.decisions import Decisions
from matching.engine.entities import Entities
from matching.engine.identities import OF_RIGHT_TABLE, identify, internal_key
from matching.engine.options import MatchOptions
from tabular.columns import find_column, require_column
from tabular.errors import InputError
from tabular.locations import is_database_url
from tabular.options import ReadOptions, WriteOptions
from tabular.output import table_name
from tabular.read import Source, read_table
from tabular.values import as_text
from tabular.write import Target

STATE_FILE = "entity_state.parquet"


def load_entities(previous: Target | Mapping[str, pl.DataFrame] | None, writing: WriteOptions) -> Entities | None:
    """From an earlier run's folder, database or tables."""
    if previous is None:
        return None
    if isinstance(previous, Mapping):
        state = previous.get(STATE_FILE)
    elif is_database_url(previous):
        state = read_table(previous, ReadOptions(table=table_name(STATE_FILE, writing)))
    else:
        state = read_table(path) if (path := Path(previous, STATE_FILE)).is_file() else None
    if state is None:
        raise InputError(f"The earlier results have no {STATE_FILE}. Name the output folder of a run that had --key.")
    return Entities.from_state(state)


def load_decisions(
    source: Source | None, table: pl.DataFrame, document: Document, options: MatchOptions
) -> tuple[Decisions, dict[str, dict[str, int]]]:
    """Those that hold, and for the summary how many lines are in each state."""
    if source is None:
        return Decisions(), {}
    lines = read_decisions(read_table(source))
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
    table = as_text(typed[column]).str.to_lowercase() if (column := find_column(typed.columns, "source")) else None
    lines = lines.with_columns(key=internal_key(pl.col("key").str.strip_chars(), pl.lit(table, pl.String))).drop_nulls(
        "column"
    )
    return lines.join(keys.to_frame().with_row_index("row"), on="key", maintain_order="left")


@contextmanager
def keys_in_errors(keys: pl.Series | None) -> Iterator[None]:
    try:
        yield
    except ContradictionError as error:
        if keys is None:
            raise
        raise InputError(error.describe(lambda row: f"'{keys[row].removeprefix(OF_RIGHT_TABLE)}'")) from None
