"""A run's entity ids. Any that may have been seen are written down, so none is ever given to another entity."""

from pathlib import Path

import filelock
import numpy as np
import polars as pl

from matching.engine.results.entities import Entities, assign_entities, entity_changes, homes
from matching.models import Run
from matching.review.clusters import Review, current
from tabular.kernels import Ints


def open_entities(
    folder: Path, revision: int, order: Ints, members: pl.DataFrame, before: Run | None, carried: pl.DataFrame | None
) -> None:
    """Give a new run its ids, carrying on from any run before it. `carried` has the rows that the two share."""
    earlier, was = None, np.full(len(order), -1, np.int32)
    if before and carried is not None:
        earlier = settled(before)[1]
        was[carried["row"].to_numpy()] = carried["old_row"].to_numpy()
        _save(folder, revision, earlier, "earlier-entities")
    _save(folder, revision, assign_entities(order, members, pl.Series(was), earlier))


def settled(run: Run) -> tuple[Review, Entities]:
    """The clusters as they stand, and their ids. The entities' keys are the rows' positions."""
    with filelock.FileLock(run.folder / "entities.lock"):
        review, (revision, entities) = current(run), _load(run.folder)
        if revision != review.revision:
            entities = assign_entities(review.stored.order, review.members, entities.keys, entities)
            _save(run.folder, review.revision, entities)
    return review, entities


def id_changes(review: Review, entities: Entities) -> pl.DataFrame:
    """The old-to-new table, from the ids that the run before ended with."""
    old_ids = _load(review.folder, "earlier-entities")[1].ids
    carried = pl.read_parquet(review.folder / "carried.parquet", glob=False)
    home = homes(review.rows, review.members)[carried["row"].to_numpy()]
    both = pl.DataFrame({"home": home, "old": old_ids[carried["old_row"].to_numpy()]})
    return entity_changes(both.group_by("home", "old").agg(rows=pl.len().cast(pl.Int64)), entities.ids, old_ids)


def _save(folder: Path, revision: int, entities: Entities, name: str = "entities") -> None:
    np.savez(folder / "draft.npz", ids=entities.ids, next_id=entities.next_id, revision=revision)
    (folder / "draft.npz").replace(folder / f"{name}.npz")


def _load(folder: Path, name: str = "entities") -> tuple[int, Entities]:
    with np.load(folder / f"{name}.npz") as saved:
        ids = saved["ids"]
        return int(saved["revision"]), Entities(
            pl.int_range(len(ids), dtype=pl.Int32, eager=True), ids, int(saved["next_id"])
        )
