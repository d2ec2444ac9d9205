"""Ids that last from run to run. Every row has one: its cluster's, or else its own."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from tabular.errors import InputError
from tabular.kernels import Flags, Ints, Longs

_STATE_COLUMNS = pl.Schema({"key": pl.String(), "entity": pl.Int64(), "next_entity": pl.Int64()})


@dataclass(frozen=True)
class Entities:
    keys: pl.Series | None  # For each row; None where ids need not carry on.
    ids: Longs
    next_id: int  # No id below it is ever given out again.
    changes: pl.DataFrame | None = None  # From the earlier ids: OldEntityId, EntityId, Change and Rows.

    def state(self) -> pl.DataFrame:
        """All that a later run needs. Its last line has no key, so that even an empty table keeps the next id."""
        rows = pl.DataFrame({"key": self.keys, "entity": self.ids})
        return pl.concat([rows, pl.DataFrame({"next_entity": [self.next_id]})], how="diagonal").cast(_STATE_COLUMNS)

    @classmethod
    def from_state(cls, state: pl.DataFrame) -> Self:
        if state.columns != _STATE_COLUMNS.names() or state["next_entity"].count() != 1:
            raise InputError("The earlier run's entity ids are damaged: this is not the table that it wrote.")
        rows = state.drop_nulls("key")
        return cls(rows["key"], rows["entity"].to_numpy(), state["next_entity"].drop_nulls().item())


def homes(rows: int, members: pl.DataFrame) -> Ints:
    """Each row's pivot, or itself. Where clusters overlap, a row is at home in its own or else in its last."""
    home = np.arange(rows, dtype=np.int32)
    pivots = members["pivot"].to_numpy()
    home[members["row"].to_numpy()] = pivots
    home[pivots] = pivots
    return home


def assign_entities(
    order: Ints, members: pl.DataFrame, keys: pl.Series | None = None, earlier: Entities | None = None
) -> Entities:
    """`order` lists the rows by key. An earlier id goes where most of its rows went, and new ids follow the keys."""
    home = homes(len(order), members)
    ids, next_id, shares = np.zeros(len(order), np.int64), 1, None
    if earlier and keys is not None:
        now = pl.DataFrame({"key": keys.gather(order), "home": home[order]}).with_row_index("rank")
        both = now.join(pl.DataFrame({"key": earlier.keys, "old": earlier.ids}), on="key")
        # Most entities are as they were, and only the others need their rows counted.
        moved = _has_several(both["home"], both["old"]) | _has_several(both["old"].rank("dense"), both["home"])
        shares = both.filter(moved).group_by("home", "old").agg(pl.col("rank").min(), rows=pl.len().cast(pl.Int64))
        kept = both.filter(~moved).with_columns(rows=pl.lit(1, pl.Int64)).select(shares.columns)
        heirs, shares = pl.concat([_best(_best(shares, "old", "rank"), "home", "old"), kept]), pl.concat([shares, kept])
        ids[heirs["home"].to_numpy()], next_id = heirs["old"].to_numpy(), earlier.next_id
    new = order[((home == np.arange(len(home))) & (ids == 0))[order]]
    ids[new] = np.arange(next_id, next_id + len(new))
    changes = None if shares is None or not earlier else entity_changes(shares, ids, earlier.ids)
    return Entities(keys, ids[home], next_id + len(new), changes)


def _has_several(groups: pl.Series, values: pl.Series) -> Flags:
    """For each row, whether its group has more than one value. Groups are small numbers."""
    group, value = groups.to_numpy(), values.to_numpy()
    some = np.empty(group.max(initial=0) + 1, value.dtype)
    some[group] = value
    is_mixed = np.zeros(len(some), np.bool_)
    is_mixed[group[some[group] != value]] = True
    return is_mixed.take(group)


def _best(shares: pl.DataFrame, of: str, tie: str) -> pl.DataFrame:
    merit = pl.col("rows") * 2**36 - pl.col(tie)
    contested = shares[of].is_duplicated()
    return pl.concat([shares.filter(~contested), shares.filter(contested).filter(merit == merit.max().over(of))])


def entity_changes(shares: pl.DataFrame, ids: Longs, old_ids: Longs) -> pl.DataFrame:
    """`shares` counts the `rows` that each `old` id has in each `home`, which is a place in `ids`."""
    moved = shares.select(OldEntityId="old", EntityId=ids[shares["home"].to_numpy()], Rows="rows")
    is_old = pl.col("EntityId") <= int(old_ids.max(initial=0))
    moved = moved.filter(pl.col("OldEntityId") != pl.col("EntityId"))
    moved = moved.with_columns(Change=pl.when(is_old).then(pl.lit("merged")).otherwise(pl.lit("split")))
    gone = np.unique(old_ids[~np.isin(old_ids, shares["old"].to_numpy())])
    deleted = pl.DataFrame({"OldEntityId": gone}).with_columns(Change=pl.lit("deleted"), Rows=pl.lit(0, pl.Int64))
    changes = pl.concat([moved, deleted], how="diagonal")
    return changes.select("OldEntityId", "EntityId", "Change", "Rows").sort("OldEntityId", "EntityId")
