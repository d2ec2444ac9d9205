import random

import polars as pl
import pytest
from typer.testing import CliRunner

import matchwell
from kb.yaml_file import from_yaml
from matchwell.cli import app
from tests.engine.helpers import found, table
from tests.engine.people import SYLLABLES, f1, people


def suggested_clusters(rows, **options):
    return found(rows, matchwell.suggest(rows, **options))


def reasons(suggestion):
    return "\n".join(map(str, suggestion.reasons))


def test_copies_are_found_and_housemates_kept_apart_whatever_the_headers():
    rows, entities = people()
    assert f1(suggested_clusters(rows), entities) > 0.98
    rows.columns = [f"c{place}" for place in range(rows.width)]
    suggestion = matchwell.suggest(rows)
    assert f1(found(rows, suggestion), entities) > 0.98
    domains = {domain.name: (domain.kind or domain.type, domain.missing) for domain in suggestion.document.domains}
    assert domains == {
        "c1": ("text", []),
        "c2": ("text", []),
        "c3": ("street-address", []),
        "c4": ("phone", ["000-000-0000"]),
        "c5": ("date", []),
        "c6": ("email", []),
    }
    assert "c0: left out. It differs in every row" in reasons(suggestion)


def test_two_tables_without_duplicates_of_their_own_teach_each_other(tmp_path):
    rows, entities = people(400, copies=(1,))
    is_first = pl.Series(entities).is_first_distinct()
    rows = rows.with_columns(entity=pl.Series(entities).cast(pl.String))
    ours, theirs = (rows.filter(side).drop("id").with_row_index("id") for side in (is_first, ~is_first))
    theirs = theirs.rename({"email": "Write to", "street": "Home"})
    suggestion = matchwell.suggest(ours, ignore=["entity"], against=theirs)
    assert "id" not in suggestion.against_mapping
    assert {"email": "Write to", "street": "Home"}.items() <= suggestion.against_mapping.items()
    both = matchwell.match(ours, suggestion, against=theirs, against_mapping=suggestion.against_mapping).tables["both"]
    assert len(both.filter(pl.col("entity") == pl.col("entity_right"))) >= 0.98 * max(len(both), 400)

    ours.drop("entity").write_csv(tmp_path / "ours.csv")
    theirs.write_csv(tmp_path / "theirs.csv")
    arguments = [tmp_path / "ours.csv", "--against", tmp_path / "theirs.csv", "--out", tmp_path / "kb.yaml"]
    assert "--against-map 'email=Write to'" in CliRunner().invoke(app, ["suggest", *map(str, arguments)]).output


def test_a_second_table_with_nothing_in_common_is_refused():
    with pytest.raises(matchwell.InputError, match="No column of the second table is like one of the first"):
        matchwell.suggest(table("name", "Otter Press", "Elm Bakery"), against=table("amount", "12", "7"))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_table_with_no_duplicates_yields_none(seed):
    rows, _ = people(copies=[0], seed=seed)
    suggestion = matchwell.suggest(rows)
    assert (found(rows, suggestion), suggestion.duplicate_share) == ([], 0)
    assert found(pl.concat([rows, rows.head(1)]), suggestion) == [[0, len(rows)]]


def test_a_keyed_table_gives_one_suggestion_in_any_order_on_any_threads():
    rows, _ = people(200)
    first = matchwell.suggest(rows, key="id", threads=1)
    assert matchwell.suggest(rows.reverse(), key="id", threads=3).to_yaml() == first.to_yaml()
    assert from_yaml(first.to_yaml()) == first.document


def test_columns_that_change_from_copy_to_copy_do_not_hide_duplicates():
    rows, entities = people()
    rng = random.Random(1)
    rows = rows.select("first", "last", "email").with_columns(
        balance=pl.Series([f"{rng.randrange(9000) / 10}" for _ in entities]),
        entered=pl.Series([f"2021-{rng.randrange(1, 13):02}-{rng.randrange(1, 29):02}" for _ in entities]),
        source=pl.lit("web"),
    )
    suggestion = matchwell.suggest(rows)
    assert f1(found(rows, suggestion), entities) > 0.93
    assert "source: left out" in reasons(suggestion)


def test_long_text_that_strays_between_columns_still_counts():
    rng, rows, entities = random.Random(1), [], []
    for entity in range(400):
        title, artist, album = (" ".join("".join(rng.choices(SYLLABLES, k=3)) for _ in range(n)) for n in (3, 2, 2))
        forms = [(title, artist, album), (f"{artist} - {title}", None, album), (f"{title} ({album})", artist, None)]
        rows += (copies := rng.sample(forms, rng.randint(1, 3)))
        entities += [entity] * len(copies)
    assert f1(suggested_clusters(table("title artist album", *rows)), entities) > 0.97


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (table("name", "Kestrel Freight", "Otter Press", "kestrel freight", "Elm Bakery", None, None), [[0, 2]]),
        (table("job", *["Cashier"] * 200, "Baker", "Welder"), [list(range(200))]),
        (table("code", "A100", "A101", "A100"), [[0, 2]]),
        (table("name", "Otter Press"), []),
        (table("name city", ("Otter Press", "Leeds"), ("Elm Bakery", "Dover")), []),
        (table("name city", ("Otter Press", "Leeds"), ("Otter Press", "Leeds")), [[0, 1]]),
        (
            table(
                "name city phone",
                ("Dana Reyes", "Leeds", "555-201-3344"),
                ("Omar Haddad", "Leeds", "555-877-1200"),
                ("Dana Rayes", "Leeds", "555-201-3344"),
                ("Li Wen", "Dover", None),
                ("Priya Nair", "Dover", None),
            ),
            [[0, 2]],
        ),
    ],
)
def test_tiny_tables_and_single_columns(rows, expected):
    assert suggested_clusters(rows) == expected


def test_the_command_writes_a_file_that_match_runs(tmp_path):
    rows, entities = people(200)
    rows.rename({"last": "last\nname"}).write_csv(source := tmp_path / "Customers.csv")
    out = tmp_path / "rules.yaml"
    result = CliRunner().invoke(app, ["suggest", str(source), "--out", str(out), "--key", "id", "--ignore", "EMAIL"])
    assert "email: left out. You asked for that." in result.output
    assert out.read_text().startswith("# email: left out.")
    assert from_yaml(out.read_text()).name == "Customers"
    assert f1(found(source, out), entities) > 0.93


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (table("name"), {}, "no column to match by"),
        (table("id note", ("1", None), ("2", None)), {}, "no column to match by"),
        (table("name", "a"), {"key": "name"}, "no column to match by"),
        (table("name", "a"), {"key": "id"}, "no column 'id'"),
        (table("name", "a"), {"out": "rules.csv"}, "YAML file"),
    ],
)
def test_bad_input_is_named(rows, options, message):
    with pytest.raises(matchwell.InputError, match=message):
        matchwell.suggest(rows, **options)
