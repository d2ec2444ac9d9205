import random
import subprocess

import polars as pl
import pytest
from rapidfuzz.distance import OSA

import matchwell
from kb.document import Domain
from matching.engine.cleansing.discovery import discover
from matching.engine.cleansing.near import near_matches
from matching.engine.cleansing.profile import profile
from tabular.errors import InputError
from tests.fixtures.site import MATCHWELL

FIELDS = ("Source", "Output", "Status", "Reason", "Confidence")


def cleansed(cells, **domain):
    kb = {"name": "Test", "domains": [{"name": "a", **domain}]}
    rows = matchwell.cleanse(pl.DataFrame({"a": cells}, {"a": pl.String}), kb).rows
    assert rows["a_Source"].to_list() == cells
    return rows.select("a_Output", "a_Status", "a_Reason").rows()


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Seattle", ("Seattle", "Correct", "Known value")),
        (" SEATTLE", ("Seattle", "Correct", "Known value")),
        ("nyc", ("New York", "Corrected", "Synonym")),
        ("Sea Town", ("Seattle", "Corrected", "Listed correction")),
        ("Ft. WORTH", ("Fort WORTH", "Corrected", "Term")),
        ("ft collins", ("Fort Collins", "Corrected", "Term")),
        ("Seatle", ("Seatle", "Suggested", "Near match to 'Seattle'")),
        ("Ft Colins", ("Fort Colins", "Suggested", "Near match to 'Fort Collins'")),
        ("Hull", ("Hull", "New", "Not a known value")),
        ("test", ("test", "Invalid", "Listed as invalid")),
        ("X", ("X", "Invalid", "Breaks the rule 'Long enough'")),
        ("N/A", (None, "Corrected", "Means no value")),
        (None, (None, "Correct", "Empty")),
    ],
)
def test_each_value_gets_a_status_and_a_reason(cell, expected):
    knowledge = {
        "values": ["Seattle", "Fort Collins"],
        "synonyms": {"New York": ["NYC"]},
        "corrections": {"Sea Town": "Seattle"},
        "invalid": ["Test"],
        "missing": ["n/a"],
        "terms": {"Ft": "Fort"},
        "rules": [{"name": "Long enough", "conditions": [{"test": "length-at-least", "value": "2"}]}],
    }
    assert cleansed([cell], **knowledge) == [expected]


def test_a_near_match_is_applied_only_in_a_complete_list_with_no_close_rival():
    known = ["Australia", "Ireland", "Tampa", "Tama", "Warehouse 12"]
    cells = ["Austria", "Iceland", "Austarlia", "Tapma"]
    assert [(output, status) for output, status, _ in cleansed(cells, values=known)] == [
        (cell, "Suggested") for cell in cells
    ]
    outputs = [output for output, *_ in cleansed([*cells[2:], "Warehouse 13"], values=known, complete=True)]
    assert outputs == ["Australia", "Tapma", "Warehouse 13"]


def test_a_distant_match_needs_a_wide_lead():
    assert cleansed(["Sacrmentto"], values=["Sacramento", "Leeds"], complete=True)[0][1] == "Corrected"
    assert cleansed(["Lexinkten"], values=["Lexington", "Lexingstone"], complete=True)[0][1] == "Suggested"


def test_a_values_own_synonym_is_no_rival():
    assert (
        cleansed(["Pitsburg"], synonyms={"Pittsburgh": ["Pittsburg", "Pitsburgh"]}, complete=True)[0][0] == "Pittsburgh"
    )


def test_types_and_kinds_flag_but_do_not_rewrite():
    assert cleansed(["3 May 2020", "soon"], type="date") == [
        ("3 May 2020", "New", "Not a known value"),
        ("soon", "Invalid", "Not a date"),
    ]
    assert cleansed(["ann@mail"], kind="email") == [("ann@mail", "Invalid", "Not an email address")]
    assert cleansed(["Bill"], kind="person-name", values=["William"])[0][:2] == ("Bill", "New")


def test_ambiguous_dates_are_asked_about_only_where_a_list_depends_on_them():
    assert cleansed(["03/04/2021"], type="date")[0][1] == "New"
    with pytest.raises(InputError, match="Set the date order"):
        cleansed(["03/04/2021"], type="date", invalid=["2021-04-03"])


def test_every_pair_that_is_one_slip_apart_is_found():
    generator = random.Random(1)
    spellings = sorted({"".join(generator.choices("abé", k=generator.randint(1, 6))) for _ in range(300)})
    texts, known = spellings[::2], spellings[1::2]
    found = near_matches(pl.Series(texts), pl.Series(known)).filter("one_slip").select("row", "known").rows()
    assert set(found) == {
        (a, b) for a, text in enumerate(texts) for b, each in enumerate(known) if OSA.distance(text, each) == 1
    }


PLACES = {
    "name": "Places",
    "domains": [
        {"name": "City", "corrections": {"Leds": "Leeds"}},
        {"name": "Country", "kind": "country"},
        {"name": "n"},
    ],
    "composites": [
        {
            "name": "Place",
            "domains": ["City", "Country"],
            "rules": [
                {
                    "name": "Leeds",
                    "if": {"domain": "City", "conditions": [{"test": "equal", "value": "Leeds"}]},
                    "then": {"domain": "Country", "conditions": [{"test": "equal", "value": "UK"}]},
                }
            ],
        }
    ],
    "rules": [{"name": "Same country", "elements": [{"domain": "Country", "match": "exact", "weight": 100}]}],
}


def test_columns_keep_their_order_and_nothing_is_lost():
    table = pl.DataFrame({"n": [1, 2], "place": ["Leds, France", "Lyon, Frnace"], "Record Status": ["a", "b"]})
    result = matchwell.cleanse(table, PLACES)
    n, city, country = ([f"{name}_{field}" for field in FIELDS] for name in ("n", "City", "Country"))
    assert result.rows.columns == [*n, "place", *city, *country, "Record Status_input", "Record Status"]
    assert result.rows.select("n_Source", "Country_Output", "Country_Reason", "Record Status").rows() == [
        (1, "United Kingdom", "Corrected by the rule 'Leeds'", "Corrected"),
        (2, "Frnace", "Near match to 'France'", "Suggested"),
    ]
    assert result.summary["cross_domain_rules"] == {"Leeds": 1}
    assert matchwell.cleanse(table.clear(), PLACES).rows.columns == result.rows.columns


def test_matching_gains_from_the_same_knowledge():
    table = pl.DataFrame({"City": ["Leds", "York", "Lyon"], "Country": ["France", "GB", "FR"]})
    assert matchwell.match(table, PLACES).unmatched.rows() == [("Lyon", "FR")]


def test_a_table_with_no_mapped_column_is_refused():
    with pytest.raises(InputError, match="No domain is mapped to a column"):
        matchwell.cleanse(pl.DataFrame({"Town": ["Leeds"]}), PLACES)


def test_the_command_cleanses_with_a_starter(tmp_path):
    def run(*arguments):
        return subprocess.run([MATCHWELL, *arguments], cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    (tmp_path / "kb.yaml").write_text(run("starter", "companies"))
    (tmp_path / "in.csv").write_text("id,Land\n1,UK\n2,Germnay\n")
    assert "Rows: 2. Corrected: 2." in run(
        "cleanse", "in.csv", "--kb", "kb.yaml", "--map", "Country=Land", "--out", "out.csv"
    )
    assert pl.read_csv(tmp_path / "out.csv")["Country_Output"].to_list() == ["United Kingdom", "Germany"]


def test_discovery_proposes_values_misspellings_and_synonyms():
    counts = {"Saint Louis": 9, "SAINT LOUIS": 9, "St Louis": 3, "Siant Louis": 1, "Salem": 8, "West Salem": 1}
    counts |= {"Dalton": 9, "Walton": 5, "Leeds": 1, "Leds": 1, "n/a": 9}
    cells = pl.Series([value for value, count in counts.items() for _ in range(count)])
    assert discover(cells, Domain(name="City", values=["Leeds"], missing=["n/a"])).rows() == [
        ("Siant Louis", "error", "Saint Louis", 1, 18),
        ("St Louis", "synonym", "Saint Louis", 3, 18),
        ("Leds", "error", "Leeds", 1, 1),
        ("Saint Louis", "correct", None, 18, None),
        ("Dalton", "correct", None, 9, None),
        ("Salem", "correct", None, 8, None),
        ("Walton", "correct", None, 5, None),
        ("West Salem", "correct", None, 1, None),
    ]
    assert discover(cells.clear(), Domain(name="City")).is_empty()


def test_a_profile_spots_placeholders_but_not_common_values():
    phones = [f"555-{number:04}" for number in range(300)] + ["206-0100"] * 90 + ["N/A"] * 2 + [None, " "]
    found = profile(pl.Series("Phone", phones))
    assert (found.rows, found.filled, found.distinct) == (394, 392, 302)
    assert found.patterns == [("000-0000", 390), ("A/A", 2)]
    assert found.placeholders == [("206-0100", 90), ("N/A", 2)]
    assert profile(pl.Series(["Leeds"] * 900 + [f"Town {number % 30}" for number in range(300)])).placeholders == []
    assert profile(pl.Series([None], dtype=pl.String)).filled == 0
