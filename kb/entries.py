"""A domain's four lists of values as one table, which is how they are searched, edited and applied."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

import polars as pl

from kb.words import words
from tabular.errors import InputError

Status = Literal["correct", "synonym", "error", "invalid"]
LISTS = ("values", "synonyms", "corrections", "invalid")
_SCHEMA = dict.fromkeys(("value", "status", "leader"), pl.String)
STATUSES: tuple[Status, ...] = get_args(Status)


class Entry(NamedTuple):
    value: str
    status: Status
    leader: str | None = None  # A synonym's leading value, or an error's correction.


def describe(status: str, leader: str | None) -> str:
    roles = {"correct": "a correct value", "synonym": f"a synonym of '{leader}'", "error": f"an error for '{leader}'"}
    return roles.get(status, status)


def table_of(entries: Iterable[Entry]) -> pl.DataFrame:
    return pl.DataFrame(list(entries), _SCHEMA, orient="row")


def entries_of(lists: Mapping[str, Any]) -> pl.DataFrame:
    """The columns of `Entry`. Leading values are among the correct ones."""
    synonyms, corrections = lists.get("synonyms", {}), lists.get("corrections", {})
    parts = {
        "correct": ([*lists.get("values", []), *synonyms], None),
        "synonym": (
            [other for others in synonyms.values() for other in others],
            [leader for leader, others in synonyms.items() for _ in others],
        ),
        "error": (list(corrections), list(corrections.values())),
        "invalid": (lists.get("invalid", []), None),
    }
    frames = (
        pl.DataFrame(
            {"value": values, "status": [status] * len(values), "leader": leaders or [None] * len(values)}, _SCHEMA
        )
        for status, (values, leaders) in parts.items()
    )
    return pl.concat(frames).unique(maintain_order=True)


def lists_of(entries: pl.DataFrame) -> dict[str, Any]:
    """The reverse of `entries_of`."""
    entries = entries.unique(maintain_order=True)
    correct, synonyms, errors, invalid = (entries.filter(status=status) for status in STATUSES)
    if len(twice := errors.filter(pl.col("value").is_duplicated())):
        value, leaders = twice["value"][0], twice.filter(value=twice["value"][0])["leader"]
        raise InputError(f"'{value}' cannot be corrected to both '{leaders[0]}' and '{leaders[1]}'.")
    grouped = synonyms.group_by("leader", maintain_order=True).agg("value")
    return {
        "values": correct.filter(~pl.col("value").is_in(grouped["leader"].implode()))["value"].to_list(),
        "synonyms": dict(grouped.iter_rows()),
        "corrections": dict(errors.select("value", "leader").iter_rows()),
        "invalid": invalid["value"].to_list(),
    }


def added(entries: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """With the new entries, apart from those that differ from a listed one only in case, accents or punctuation."""
    listed = pl.concat([entries, new])["value"]
    spellings = (
        pl.DataFrame({"key": words(listed), "listed": listed}).filter(pl.col("key") != "").unique("key", keep="first")
    )
    led = new.with_columns(key=words(new["leader"])).join(spellings, on="key", how="left", maintain_order="left")
    # A leader is spelt as it is listed, or else becomes a correct value.
    leaders = led.filter(pl.col("listed").is_null()).select(value="leader", status=pl.lit("correct"), leader=None)
    new = pl.concat(
        [led.select("value", "status", leader=pl.coalesce("listed", "leader")), leaders.drop_nulls("value")],
        how="vertical_relaxed",
    )
    both = pl.concat([entries, new])
    alike = pl.DataFrame([words(both["value"]), both["status"], words(both["leader"])], ["value", "status", "leader"])
    is_first = alike.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    return pl.concat([entries, new.filter(is_first[len(entries) :])])


def removed(entries: pl.DataFrame, values: list[str]) -> pl.DataFrame:
    """Without these values, or their synonyms and errors."""
    return entries.filter(~pl.any_horizontal(pl.col("value", "leader").is_in(values).fill_null(False)))


def replaced(entries: pl.DataFrame, value: str, new: Entry) -> pl.DataFrame:
    """With one value's entry changed. Its synonyms and errors follow it, to its own leader if it now has one."""
    others = entries.filter(pl.col("value") != value)
    followed = others.with_columns(pl.col("leader").replace(value, new.leader or new.value))
    # A synonym that is made the leading value would otherwise be its own synonym.
    return pl.concat([followed.filter(pl.col("value").ne_missing(pl.col("leader"))), table_of([new])])


def search(entries: pl.DataFrame, query: str, status: str) -> pl.DataFrame:
    """The entries that hold the query's words and have the status, if given, each below its leader."""
    found = entries.filter(status=status) if status else entries
    found = found.with_columns(key=words(found["value"]), group=words(found["leader"].fill_null(found["value"])))
    if wanted := words(pl.Series([query]))[0]:
        found = found.filter(pl.any_horizontal(pl.col("key", "group").str.contains(wanted, literal=True)))
    return found.sort("group", pl.col("status").cast(pl.Enum(STATUSES)), "key").select(*Entry._fields)
