"""A tiny lookup and grouping, which between them call every compiled loop of the two."""

import polars as pl

from matching.engine.fuzzy.grouping import group
from matching.engine.fuzzy.index import build_index
from matching.engine.fuzzy.lookup import lookup
from matching.engine.fuzzy.options import Comparison, Fuzzy
from matching.engine.fuzzy.spellings import find_spellings


def warm_up() -> None:
    table, comparison = pl.DataFrame({"name": ["any name", "any names"]}), Comparison((Fuzzy("name"),))
    lookup(table, build_index(table, comparison))
    group(find_spellings(table, comparison))
