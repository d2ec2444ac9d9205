"""Compile the engine's loops ahead of the first job, or load them from the cache."""

import polars as pl

from kb.document import check
from matching.engine.explain import explain
from matching.engine.fuzzy import warm_up as fuzzy
from matching.engine.match import match_table
from matching.engine.options import MatchOptions
from matching.engine.search.candidates import ALL_PAIRS_UP_TO
from matching.engine.suggest.suggestion import suggest_rules


def warm_up() -> None:
    rule = {"name": "Any", "elements": [{"domain": "name", "weight": 100}]}
    document = check({"name": "Any", "domains": [{"name": "name"}], "rules": [rule]})
    # Enough rows to search for candidates, rather than compare every pair.
    names = pl.int_range(ALL_PAIRS_UP_TO + 1, eager=True).hash().cast(pl.String)
    explain(match_table(names.to_frame("name"), document).fields, 0, 1)
    match_table(names.head(2).to_frame("name"), document, MatchOptions(clusters="overlapping"))
    suggest_rules(pl.DataFrame({"name": ["Otter Press", "Elm Bakery"], "city": ["Leeds", "York"]}), "Any")
    fuzzy.warm_up()


if __name__ == "__main__":
    warm_up()
