"""A finished run on disk. It keeps its values and links, so a decision reclusters only the rows linked to it."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kb.document import check
from kb.standardise import MISSING, Column
from matching.engine.clustering.components import components, grouped, spread
from matching.engine.clustering.decisions import Decisions
from matching.engine.clustering.members import Rows, cluster
from matching.engine.compare.rarity import Rarities
from matching.engine.explain import RuleScore, explain
from matching.engine.fields import Fields
from matching.engine.keys import inverse
from matching.engine.match import Matching
from matching.engine.search.audit import Audit, audit
from matching.engine.search.links import Links, best_rules
from matching.engine.two_tables import Linking
from matching.engine.work import Work
from tabular.kernels import Ints, Longs

FEW_ROWS = 1000


def save(matching: Matching, folder: Path) -> None:
    """Write into an existing folder. What is kept for each row is in key order, and links name those places."""
    fields, options, family = matching.fields, matching.options, _families(matching)
    arrays: dict[str, NDArray[Any]] = {"order": matching.rows.position, "filled": matching.rows.filled}
    for position, column in enumerate(fields.domains.values()):
        arrays[f"codes-{position}"] = column.codes
        numbers = {} if column.numbers is None else {"number": column.numbers}
        pl.DataFrame({"text": column.texts, **numbers}).write_ipc(folder / f"values-{position}.arrow")
    for rule, links in enumerate(matching.links):
        _, by_family = grouped(family[links.left], fields.rows)
        columns = {"family": family[links.left], **links._asdict()}
        arrays |= {f"links-{rule}-{name}": column[by_family] for name, column in columns.items()}
    for name, array in (arrays | {"family": family}).items():
        np.save(folder / f"{name}.npy", array)
    matching.members.write_parquet(folder / "members.parquet", compression="lz4")
    fields.rarities.save(folder)
    settings: dict[str, object] = {
        "domains": list(fields.domains),
        "min_score": options.min_score,
        "clusters": options.clusters,
    }
    settings["linking"] = matching.rows.linking
    document = fields.document.model_dump(include={"name": True, "composites": True, "rules": True, "must_agree": True})
    document["domains"] = [domain.model_dump(include={"name", "type"}) for domain in fields.document.domains]
    (folder / "run.json").write_text(json.dumps({**settings, "document": document}))


class StoredRun:
    """Rows are positions in the table. It only reads, so threads can share it; keep it to spare reading again."""

    def __init__(self, folder: Path):
        self.folder = folder
        self._settings = json.loads((folder / "run.json").read_text())
        self.document = check(self._settings["document"])  # The rules, without the domains' knowledge.

    def members(self) -> pl.LazyFrame:
        """The clusters as the run left them."""
        return pl.scan_parquet(self.folder / "members.parquet", glob=False)

    def linked(self, rows: Sequence[int] | Ints, decisions: Decisions = Decisions()) -> Ints:
        """These rows and all that links or decisions connect them to, in key order."""
        families = np.unique(self._family_of(np.asarray(rows, np.int32)))
        ends = self._family_of(np.stack(decisions.together()))
        if (bridges := ends[:, ends[0] != ends[1]]).size:
            bridged, places = np.unique(bridges, return_inverse=True)
            group = components(len(bridged), *places.astype(np.int32).reshape(2, -1))
            families = np.union1d(families, bridged[np.isin(group, group[np.isin(bridged, families)])])
        starts, ranks = self._by_family
        return self.order[np.sort(ranks[spread(starts[families], starts[families + 1] - starts[families])[0]])]

    def recluster(self, rows: Sequence[int] | Ints, decisions: Decisions) -> tuple[Ints, pl.DataFrame]:
        """The rows whose clusters may have changed with the decisions about these rows, and their clusters now."""
        affected = self.linked(rows, decisions)
        ranks = self._rank[affected]
        linking = self._settings["linking"] and Linking(*self._settings["linking"])
        known = Rows(affected, ranks, self._filled[ranks], linking)
        fields, links = self._fields(ranks), self._links(ranks)
        return affected, cluster(fields, links, known, self._settings["clusters"], decisions, _work_for(ranks))

    def audit(self, work: Work = Work()) -> Audit:
        ranks = np.arange(len(self._family), dtype=np.int32)
        return audit(self._fields(ranks), self._links(ranks), work)

    def explain(self, a: int, b: int) -> list[RuleScore]:
        return self.explain_pairs([(a, b)])[0]

    def explain_pairs(self, pairs: Sequence[tuple[int, int]]) -> list[list[RuleScore]]:
        ranks, places = np.unique(self._rank[np.asarray(pairs, np.int32).reshape(-1, 2)], return_inverse=True)
        fields = self._fields(ranks)
        return [explain(fields, a, b) for a, b in places.reshape(-1, 2).tolist()]

    def links(self, rows: Sequence[int]) -> pl.DataFrame:
        """Every passing pair among a few rows: a, b, score and rule."""
        ranks = np.unique(self._rank[np.asarray(rows, np.int32)])
        a, b = (side.astype(np.int32) for side in np.triu_indices(len(ranks), 1))
        score, rule = best_rules(self._fields(ranks), a, b)
        rows_of = self.order[ranks]
        return pl.DataFrame({"a": rows_of[a], "b": rows_of[b], "score": score / 100, "rule": rule}).filter(rule >= 0)

    def _links(self, ranks: Ints) -> list[Links]:
        """Those of whole families of rows."""
        families, links = np.unique(self._family[ranks]), []
        for rule in range(len(self.document.rules)):
            family, *columns = (self._mapped(f"links-{rule}-{name}") for name in ("family", *Links._fields))
            starts = np.searchsorted(family, families)
            places, _ = spread(starts, np.searchsorted(family, families, "right") - starts)
            left, right, score = (column[places] for column in columns)
            order = np.argsort((left.astype(np.int64) << 32) + right)
            left, right = (np.searchsorted(ranks, end[order]).astype(np.int32) for end in (left, right))
            links.append(Links(left, right, score[order]))
        return links

    def _fields(self, ranks: Ints) -> Fields:
        domains = {name: _part(column, ranks) for name, column in self._domains.items()}
        rarities = Rarities.load(self.folder, ranks)
        return Fields(self.document, domains, self._settings["min_score"], _work_for(ranks), rarities)

    def _family_of(self, rows: Ints) -> Ints:
        return self._family[self._rank[rows]]

    def _read(self, name: str) -> Ints:
        array: Ints = np.load(self.folder / f"{name}.npy")
        return array

    def _mapped(self, name: str) -> NDArray[Any]:
        """Read only where it is used, since links can far outnumber rows."""
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))

    @cached_property
    def _domains(self) -> dict[str, Column]:
        domains = {}
        for position, name in enumerate(self._settings["domains"]):
            values = pl.read_ipc((self.folder / f"values-{position}.arrow").read_bytes()).rechunk()
            numbers = values["number"].to_numpy() if "number" in values else None
            domains[name] = Column(self._read(f"codes-{position}"), values["text"], numbers)
        return domains

    @cached_property
    def order(self) -> Ints:
        """The rows, lowest key first."""
        return self._read("order")

    @cached_property
    def _filled(self) -> Ints:
        return self._read("filled")

    @cached_property
    def _rank(self) -> Ints:
        return inverse(self.order)

    @cached_property
    def _family(self) -> Ints:
        return self._read("family")

    @cached_property
    def _by_family(self) -> tuple[Longs, Ints]:
        return grouped(self._family, len(self._family))


class _OneThread(Work):
    def map[Chunk, Result](self, function: Callable[[Chunk], Result], chunks: Iterable[Chunk]) -> Iterator[Result]:
        return map(function, chunks)


def _work_for(ranks: Ints) -> Work:
    """For a few rows, starting threads would take longer than the work."""
    return Work() if len(ranks) > FEW_ROWS else _OneThread(threads=1)


def _part(column: Column, ranks: Ints) -> Column:
    """Some rows of a column, with only the values that they have."""
    codes = column.codes[ranks]
    kept = np.unique(codes[codes != MISSING])
    codes = np.where(codes == MISSING, MISSING, np.searchsorted(kept, codes)).astype(np.int32)
    return Column(codes, column.texts[kept], None if column.numbers is None else column.numbers[kept])


def _families(matching: Matching) -> Ints:
    """For each row, the first row that links connect it to."""
    fields, left, right = matching.fields, [], []
    for rule, links in zip(fields.rules, matching.links, strict=True):
        profile, firsts = fields.profiles(rule)
        is_linked = np.zeros(fields.rows, np.bool_)
        is_linked[links.left] = is_linked[links.right] = True
        equal = np.flatnonzero(is_linked[firsts[profile]]).astype(np.int32)
        left += [links.left, equal]
        right += [links.right, firsts[profile[equal]]]
    return components(fields.rows, np.concatenate(left), np.concatenate(right))
