"""The table of decisions that users keep, and how its lines come to bear on a table's rows."""

import polars as pl

from matching.engine.clustering.decisions import Decisions
from matching.engine.results.identities import OF_RIGHT_TABLE, edited, internal_keys, key_and_source
from matching.engine.two_tables import LEFT, SOURCES
from tabular.columns import find_column, require_column
from tabular.errors import InputError
from tabular.values import as_text

ENDS = ("left", "right")
VERDICTS = ("same", "different", "approved", "pivot")
OPTIONAL = ("left_fingerprint", "right_fingerprint", "left_source", "right_source", "who", "when")


def read_decisions(table: pl.DataFrame, keys: pl.Series) -> pl.DataFrame:
    """A user's table as lines of left, right, decision, left_fingerprint, right_fingerprint, who and when."""
    columns = {name: require_column(table.columns, name, "table of decisions") for name in (*ENDS, "decision")}
    columns |= {name: column for name in OPTIONAL if (column := find_column(table.columns, name))}
    lines = pl.DataFrame(
        {name: as_text(table[column]).str.strip_chars().replace("", None) for name, column in columns.items()}
    )
    lines = lines.with_columns(pl.lit(None, pl.String).alias(name) for name in OPTIONAL if name not in columns)
    lines = lines.with_columns(pl.col("decision", "left_source", "right_source").str.to_lowercase())
    lines = lines.with_row_index("line", 1).filter(pl.any_horizontal(pl.col(*ENDS, "decision").is_not_null()))
    faults = {
        "must be 'same' or 'different'": ~pl.col("decision").fill_null("").is_in(VERDICTS),
        "needs both a left and a right key": pl.any_horizontal(pl.col(ENDS).is_null()),
        "must have 'left' or 'right' as its source": pl.any_horizontal(
            ~pl.col("left_source", "right_source").is_in(SOURCES)
        ),
    }
    for message, fault in faults.items():
        if len(faulty := lines.filter(fault)):
            raise InputError(f"Decision {faulty['line'][0]:,} {message}.")
    for end in ENDS:
        # Only an export has fingerprints, and one without sources is of a project with one table.
        source = pl.coalesce(f"{end}_source", pl.when(pl.col(f"{end}_fingerprint").is_not_null()).then(pl.lit(LEFT)))
        lines = lines.with_columns(internal_keys(lines[end], lines.select(source).to_series(), keys))
    if len(faulty := lines.filter(pl.col("left") == pl.col("right"), decision="different")):
        raise InputError(f"Decision {faulty['line'][0]:,} marks a row as different from itself.")
    return lines.drop("line", "left_source", "right_source")


def decision_table(lines: pl.DataFrame, *, two_tables: bool = False) -> pl.DataFrame:
    """Lines as `read_decisions` takes them. The sources are written where a second table has a part."""
    has_second = lines.select(pl.any_horizontal(pl.col(ENDS).str.starts_with(OF_RIGHT_TABLE)).any()).item()
    for end in ENDS if two_tables or has_second else ():
        key, source = key_and_source(pl.col(end))
        lines = lines.with_columns(key.alias(end), source.alias(f"{end}_source"))
    return lines.select(*ENDS, "decision", *(name for name in OPTIONAL if name in lines.columns))


def bind(lines: pl.DataFrame, identities: pl.DataFrame) -> pl.DataFrame:
    """The lines with left_row, right_row and state: holds, reopened (a compared cell was edited) or gone."""
    # Saved as CSV, a key that looks like a formula has gained an apostrophe.
    guarded = identities.filter(pl.col("key").str.contains(r"^\x1f?[-=+@]"))
    guarded = guarded.with_columns(pl.col("key").str.replace(r"^\x1f?", "$0'")).join(identities, on="key", how="anti")
    for end in ENDS:
        named = pl.concat([identities, guarded]).select(
            **{end: "key", f"{end}_row": "row", f"{end}_now": "fingerprint"}
        )
        lines = lines.join(named, on=end, how="left", maintain_order="left")
    # An approved cluster outlives its pivot: its other rows then hold on to the first of them that is unedited.
    is_heir = (pl.col("decision") == "approved") & ~edited(pl.col("right_fingerprint"), pl.col("right_now"))
    lines = lines.with_columns(heir=pl.when(is_heir).then("right_row"))
    heir = pl.when(pl.col("decision") == "approved").then(pl.col("heir").min().over("left"))
    lines = lines.with_columns(left_row=pl.coalesce("left_row", pl.when(heir != pl.col("right_row")).then(heir)))
    is_gone = pl.any_horizontal(pl.col("left_row", "right_row").is_null())
    is_edited = pl.any_horizontal(edited(pl.col(f"{end}_fingerprint"), pl.col(f"{end}_now")) for end in ENDS)
    state = pl.when(is_gone).then(pl.lit("gone")).when(is_edited).then(pl.lit("reopened")).otherwise(pl.lit("holds"))
    return lines.with_columns(state=state).drop("left_now", "right_now", "heir")


def named_keys(lines: pl.DataFrame) -> pl.Series:
    """Every key that `bind` may find for these lines."""
    keys = pl.concat([lines["left"], lines["right"]]).unique()
    return pl.concat([keys, keys.str.replace(r"^(\x1f?)'", "$1")])


def holding(bound: pl.DataFrame) -> Decisions:
    verdict = pl.col("decision").cast(pl.Enum(VERDICTS), strict=False).to_physical().cast(pl.Int32)
    lines = bound.select(pl.when(state="holds").then(verdict), "left_row", "right_row").drop_nulls().to_numpy()
    same, different, approved, pivots = (lines[lines[:, 0] == place, 1:] for place in range(len(VERDICTS)))
    return Decisions(same, different, approved, pivots[:, 0])
