"""Unusual tables, through every page of a lookup and a grouping."""

import re
from datetime import date

import polars as pl
import pytest

from tabular.uploads import store_frame
from tests.fixtures.fuzzy import Reviewer
from tests.fixtures.projects import text_of

WORDS = ["Otter Press", "Oter Press", "Elm\0 | <i>Bakery", None]
TABLES = {
    "one row": {"name": ["Otter Press"]},
    "numbers": {"number": [1234567, 1234568, 1234567, None]},
    "dates": {"day": [date(2020, 1, 12), date(2020, 1, 13), None]},
    "names that results have too": dict.fromkeys(["row", "name", "_Match", "_score", "reference_row", "a-b c"], WORDS),
}


@pytest.mark.parametrize("kind", ["lookup", "group"])
@pytest.mark.parametrize("name", TABLES)
def test_every_page_and_decision_works(client, kind, name):
    table = pl.DataFrame(TABLES[name])
    fields = {"source": store_frame("Input", table).pk, "threshold": 0.3}
    if kind == "lookup":
        fields |= {"reference": store_frame("Reference", table.reverse()).pk, "top": 2}
    for place, column in enumerate(table.columns):
        fields |= {f"c{place}_column": column} | ({f"c{place}_reference_column": column} if kind == "lookup" else {})
    reviewer = Reviewer(client, kind, **fields)
    pages = [reviewer.page(reviewer.review, show=show).text for show in ("perfect", "likely", "none", "all")]
    actions = re.findall(r'name="do" value="(\w+:[\d:]+)"', "".join(pages))
    assert actions
    for do in {do.split(":")[0]: do for do in actions}.values():
        reviewer.decide(do, clean=["Typed\0"] * table.width)
        assert "<i>" not in reviewer.page(reviewer.review, show="decided").text + reviewer.page().text
        assert reviewer.download().height >= table.height
        reviewer.decide("undo")
    reviewer.page(f"{reviewer.review}0/{'candidates' if kind == 'lookup' else 'others'}/")
    assert "Undone by" in text_of(reviewer.page(reviewer.review + "decisions/"))


@pytest.mark.parametrize("kind", ["lookup", "group"])
@pytest.mark.parametrize("cells", [[], [None, ""]], ids=["no rows", "blanks"])
def test_a_table_with_nothing_to_compare_has_pages_too(client, kind, cells):
    tables = {"source": store_frame("Input", pl.DataFrame({"name": cells}, {"name": pl.String})).pk}
    if kind == "lookup":
        tables["reference"] = store_frame("Reference", pl.DataFrame({"name": WORDS})).pk
    reviewer = Reviewer(client, kind, **tables)
    assert f"{len(cells)} rows" in text_of(reviewer.post("", threshold=0))
    for show in ("none", "all"):
        reviewer.page(reviewer.review, show=show)
        reviewer.page(reviewer.review, show=show, q="otter")
    assert reviewer.download().height == len(cells)
