"""A run's clusters as they stand: those that the run wrote, under the amendments that decisions have made since.

The database holds the amendments, so every process sees the same. Each keeps the outcome in memory, and reads only
the amendments that are new to it.
"""

import hashlib
import io
import threading
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from matching.engine.clustering.members import DECISION
from matching.engine.results.outputs import DECISION_NAME
from matching.engine.stored import StoredRun
from matching.models import Amendment, Run
from tabular.kernels import Ints

KEPT_IN_MEMORY = 4
MERGED_EVERY = 100
FEW_ROWS = 32

_latest: dict[Path, Review] = {}
_amending = threading.Lock()


@dataclass(frozen=True)
class Review:
    folder: Path
    rows: int
    revision: int
    minimums: list[float]  # Each rule's.
    members: pl.DataFrame  # As the engine gives them, except that amended clusters come last.
    changed: pl.DataFrame  # row and change, for the clusters that differ from the last run's.
    clusters: pl.DataFrame  # pivot, size, score, approved, flagged, loose, nearness, change, doubt and digest

    @property
    def stored(self) -> StoredRun:
        return stored_run(self.folder)

    @property
    def rule_names(self) -> dict[int, str]:
        """By a member's `rule`."""
        return {DECISION: DECISION_NAME} | dict(enumerate(rule.name for rule in self.stored.document.rules))

    def members_of(self, pivots: Iterable[int]) -> pl.DataFrame:
        return self.members.filter(among("pivot", pivots))

    def pivots_of(self, rows: Iterable[int]) -> dict[int, int]:
        """Each matched row's cluster. Where clusters overlap, one that it leads comes first."""
        found = self.members.filter(among("row", rows))
        return dict(sorted(zip(found["row"], found["pivot"], strict=True), key=lambda pair: pair[0] == pair[1]))

    def in_output_order(self) -> pl.DataFrame:
        return self.members.sort("pivot", maintain_order=True)


def current(run: Run) -> Review:
    known = _latest.get(run.folder) or as_written(run)
    since = list(run.amendments.filter(revision__gt=known.revision).values_list("revision", "members"))
    # Pages that find the same amendments at once would each work them in.
    with _amending if since else nullcontext():
        review = max(known, _latest.get(run.folder, known), key=lambda each: each.revision)
        if new := [content for revision, content in since if revision > review.revision]:
            review = _amended(review, _merged(new), revision=since[-1][0])
        remember(_latest, run.folder, review)
    return review


def as_written(run: Run) -> Review:
    stored = stored_run(run.folder)
    members = stored.members().collect().rechunk()
    minimums = [max(rule.min_score, run.settings.get("min_score") or 0) for rule in stored.document.rules]
    summary, changed = run.summary, members.clear().select("row", change=pl.lit(""))
    if summary["since"]:
        changed = pl.read_parquet(run.folder / "changed.parquet", glob=False)
    clusters = _clusters(members, minimums, changed)
    return Review(run.folder, summary["rows"], summary["revision"], minimums, members, changed, clusters)


def amend(run: Run, revision: int, affected: Ints, members: pl.DataFrame) -> None:
    unmatched = pl.DataFrame({"row": np.setdiff1d(affected, members["row"].to_numpy())})
    run.amendments.create(revision=revision, members=_packed(pl.concat([members, unmatched], how="diagonal")))
    # Merged now and then, so that a process that has just started has few to read.
    single = run.amendments.filter(is_merged=False)
    if single.count() >= MERGED_EVERY:
        merged = _packed(_merged(single.values_list("members", flat=True)))
        single.delete()
        Amendment.objects.create(run=run, revision=revision, members=merged, is_merged=True)


def signature(members: pl.DataFrame) -> str:
    """Differs whenever these clusters do, so a decision can say what its reviewer was looking at."""
    pivot, row, approved = (members[name].to_numpy() for name in ("pivot", "row", "approved"))
    seen = np.stack([pivot, row, approved], axis=1, dtype=np.int32)[np.lexsort((row, pivot))]
    return hashlib.blake2b(seen.tobytes(), digest_size=8).hexdigest()


def among(column: str, rows: Iterable[int]) -> pl.Expr:
    listed = rows if isinstance(rows, pl.Series) else pl.Series(list(rows), dtype=pl.Int32)
    return pl.col(column).is_in(pl.Series([listed]))


def remember[Kept](kept: dict[Path, Kept], folder: Path, value: Kept) -> None:
    kept.pop(folder, None)
    kept[folder] = value
    for oldest in list(kept)[:-KEPT_IN_MEMORY]:
        kept.pop(oldest, None)


@lru_cache(maxsize=KEPT_IN_MEMORY)
def stored_run(folder: Path) -> StoredRun:
    return StoredRun(folder)


def _amended(review: Review, amendment: pl.DataFrame, revision: int) -> Review:
    members = amendment.drop_nulls("pivot")
    changed = review.changed.filter(among("row", members["row"])) if len(review.changed) else review.changed
    kept_members = _without(review.members, "row", amendment["row"])
    kept_clusters = _without(review.clusters, "pivot", amendment["row"])
    return replace(
        review,
        revision=revision,
        members=pl.concat([*kept_members, members]).rechunk(),
        clusters=pl.concat([*kept_clusters, _clusters(members, review.minimums, changed)]).rechunk(),
    )


def _without(frame: pl.DataFrame, column: str, rows: pl.Series) -> list[pl.DataFrame]:
    """In pieces. Around a few rows those are slices, which spares a copy of the whole."""
    if len(rows) > FEW_ROWS:
        return [frame.filter(~among(column, rows))]
    gone = np.flatnonzero(np.isin(frame[column].to_numpy(), rows.to_numpy(), kind="sort")).tolist()
    return [frame.slice(before + 1, after - before - 1) for before, after in pairwise([-1, *gone, len(frame)])]


def _clusters(members: pl.DataFrame, minimums: list[float], changed: pl.DataFrame) -> pl.DataFrame:
    """Doubt is 1 at a rule's minimum and 0 at 100; a loose link adds to it, and a conflict outweighs both."""
    minimum = pl.col("rule").replace_strict(dict(enumerate(minimums)), default=None, return_dtype=pl.Float64)
    links = (
        members.join(changed, on="row", how="left")
        .lazy()
        .with_columns(
            nearness=(100 - pl.col("score")) / (100 - minimum).clip(0.01),
            flagged=pl.col("flag").is_not_null(),
            loose=(pl.col("sibling") != pl.col("pivot")).fill_null(False),
        )
    )
    clusters = links.group_by("pivot").agg(
        pl.len().cast(pl.Int32).alias("size"),
        pl.col("score").min(),
        pl.col("approved").all(),
        pl.col("flagged", "loose").any(),
        pl.col("nearness", "change").max(),
    )
    doubt = pl.col("nearness").fill_null(0) + 0.5 * pl.col("loose") + 2 * pl.col("flagged")
    return clusters.with_columns(doubt=doubt, digest=pl.struct("pivot", "size", "score").hash()).collect(
        engine="in-memory"
    )


def _merged(contents: Iterable[bytes | memoryview]) -> pl.DataFrame:
    """Amendments, oldest first, as one: each row as the last to touch it left it."""
    frames = [pl.read_ipc(io.BytesIO(content)) for content in contents]
    if len(frames) == 1:
        return frames[0]
    aged = pl.concat(frame.with_columns(age=age) for age, frame in enumerate(frames))
    return aged.filter(pl.col("age") == pl.col("age").max().over("row")).drop("age")


def _packed(amendment: pl.DataFrame) -> bytes:
    return amendment.write_ipc(None, compression="lz4").getvalue()
