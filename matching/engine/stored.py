"""A finished run on disk. It keeps its values and links, so a decision reclusters only the rows linked to it."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from kb.document import check
from kb.standardise import from_values
from matching.engine.clustering.components import components
from matching.engine.clustering.decisions import Decisions
from matching.engine.clustering.members import Rows, cluster
from matching.engine.compare.rarity import Rarities
from matching.engine.explain import RuleScore, explain
from matching.engine.fields import Fields
from matching.engine.keys import inverse
from matching.engine.match import Matching, row_numbers
from matching.engine.search.audit import Audit, audit
from matching.engine.search.links import Links, best_rules
from matching.engine.two_tables import Linking
from matching.engine.work import Work
from tabular.kernels import Ints

ROW_GROUP_ROWS = 8192


def save(matching: Matching, folder: Path) -> None:
    """Write into an existing folder. Lines of `values` and `places` are in key order, and links name those lines."""
    fields, options = matching.fields, matching.options
    values = {}
    for position, column in enumerate(fields.domains.values()):
        values[f"text {position}"] = column.values()
        if (numbers := row_numbers(column)) is not None:
            values[f"number {position}"] = numbers
    family = _families(matching)
    links = [
        pl.DataFrame(links._asdict()).with_columns(rule=pl.lit(rule, pl.Int16), family=family[links.left])
        for rule, links in enumerate(matching.links)
    ]
    tables = {
        "values": pl.DataFrame(values).with_columns(rank=matching.rows.rank),
        "places": pl.DataFrame({"row": matching.rows.position, "filled": matching.rows.filled, "family": family}),
        "links": pl.concat(links).sort("family", maintain_order=True),
        "members": matching.members,
    }
    for name, table in tables.items():
        table.write_parquet(folder / f"{name}.parquet", compression="lz4", row_group_size=ROW_GROUP_ROWS)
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
        return self._scan("members")

    def linked(self, rows: Sequence[int] | Ints, decisions: Decisions = Decisions()) -> Ints:
        """These rows and all that links or decisions connect them to, in key order."""
        family, (left, right) = self._family, decisions.together()
        if len(left):
            family = components(len(family), family[self._rank[left]], family[self._rank[right]])[family]
        wanted = np.zeros(len(family), np.bool_)
        wanted[family[self._rank[np.asarray(rows, np.int32)]]] = True
        return self.order[wanted[family]]

    def recluster(self, rows: Sequence[int] | Ints, decisions: Decisions) -> tuple[Ints, pl.DataFrame]:
        """The rows whose clusters may have changed with the decisions about these rows, and their clusters now."""
        affected = self.linked(rows, decisions)
        ranks = self._rank[affected]
        linking = self._settings["linking"] and Linking(*self._settings["linking"])
        known = Rows(affected, ranks, self._places["filled"].to_numpy()[ranks], linking)
        return affected, cluster(self._fields(ranks), self._links(ranks), known, self._settings["clusters"], decisions)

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
        stored = self._scan("links").filter(_is_in("family", np.unique(self._family[ranks]))).collect()
        links = []
        for rule in range(len(self.document.rules)):
            own = stored.filter(rule=rule).sort("left", "right")
            left, right = (np.searchsorted(ranks, own[end].to_numpy()).astype(np.int32) for end in ("left", "right"))
            links.append(Links(left, right, own["score"].to_numpy(writable=True)))
        return links

    def _fields(self, ranks: Ints) -> Fields:
        values = self._scan("values").filter(_is_in("rank", ranks)).collect()
        domains = {
            name: from_values(values[f"text {position}"], values.get_column(f"number {position}", default=None))
            for position, name in enumerate(self._settings["domains"])
        }
        return Fields(self.document, domains, self._settings["min_score"], rarities=Rarities.load(self.folder, ranks))

    def _scan(self, name: str) -> pl.LazyFrame:
        return pl.scan_parquet(self.folder / f"{name}.parquet", glob=False)

    @cached_property
    def _places(self) -> pl.DataFrame:
        return self._scan("places").collect().rechunk()

    @cached_property
    def order(self) -> Ints:
        """The rows, lowest key first."""
        return self._places["row"].to_numpy()

    @cached_property
    def _rank(self) -> Ints:
        return inverse(self.order)

    @cached_property
    def _family(self) -> Ints:
        return self._places["family"].to_numpy()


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


def _is_in(column: str, values: Ints) -> pl.Expr:
    return pl.col(column).is_in(pl.Series(values).implode())
