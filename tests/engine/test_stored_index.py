import zipfile
from datetime import date

import polars as pl
import pytest

import matchwell
from matching.engine.fuzzy import stored
from matchwell import InputError
from tests.engine.helpers import table

REFERENCE = pl.DataFrame(
    {
        "name": ["Harbour Paints", "Kestrel Freight", "Otter Press", "Otter Press", None],
        "city": ["Leeds", "York", "Bath", "Bath", "Hull"],
        "since": [date(2001, 1, day) for day in range(1, 6)],
    }
)
TYPED = table("name city", ("Harbor Paints", "Leeds"), ("Otter Press", "Bath"), ("Kestrel", "Hull"))
FIRM = {"name": "Firm", "kind": "organisation", "terms": {"Harbor": "Harbour"}}
KB = {"name": "Firms", "domains": [FIRM, {"name": "name", "linked_to": "Firm"}]}


@pytest.fixture
def path(tmp_path):
    matchwell.lookup_index(REFERENCE, tmp_path / "firms.index", on="name")
    return tmp_path / "firms.index"


def run(path, mode=None, reference=REFERENCE, **options):
    return matchwell.lookup(TYPED, reference, index=path, index_mode=mode, **{"on": "name"} | options)


@pytest.mark.parametrize("options", [{}, {"on": ["name", "city"], "kb": KB}, {"exact": "city"}])
def test_a_stored_index_gives_the_same_result_without_being_rebuilt(tmp_path, monkeypatch, options):
    options |= {"top": 2, "threshold": 0}
    expected = run(None, **options).rows
    assert run(tmp_path / "index", **options).summary["index"] == "stored"
    monkeypatch.delattr(stored, "build_index")
    for mode in ("reuse", "keep-current"):
        result = run(tmp_path / "index", mode, **options)
        assert result.summary["index"] == "reused"
        assert result.rows.equals(expected)


@pytest.mark.parametrize(
    "changed", [REFERENCE[1:], REFERENCE.with_columns(city=pl.lit("Ely")), REFERENCE.drop("since"), REFERENCE.reverse()]
)
def test_a_changed_reference_is_refused_or_indexed_again(path, changed):
    with pytest.raises(InputError, match=r"firms\.index' is out of date: the reference has changed"):
        run(path, "reuse", changed)
    result = run(path, "keep-current", changed)
    assert result.summary["index"] == "rebuilt"
    assert result.rows.equals(run(None, reference=changed).rows)
    assert run(path, "reuse", changed).summary["index"] == "reused"


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        ({"on": "city"}, "the fuzzy columns"),
        ({"exact": "city"}, "the exact columns"),
        ({"weights": {"name": 2}}, "the columns' weights"),
        ({"numbers": {"name": "both"}}, "the numbers"),
        ({"kb": KB}, "the domains"),
        ({"delimiters": ";"}, "the delimiters"),
        ({"case_counts": True}, "whether case"),
        ({"accents_count": True}, "whether accents"),
    ],
)
def test_an_index_is_never_used_with_other_settings(path, options, setting):
    with pytest.raises(InputError, match=f"other settings: {setting}"):
        run(path, "reuse", **options)
    assert run(path, **options).summary["index"] == "rebuilt"


def test_minimums_and_the_inputs_names_are_not_part_of_an_index(path):
    options = {"on": "firm=name", "min_similarity": {"firm": 0.99}, "index": path, "index_mode": "reuse"}
    assert matchwell.lookup(table("firm", "Harbor Paints"), REFERENCE, **options).summary["none"] == 1


def test_another_versions_index_is_not_used(path, monkeypatch):
    monkeypatch.setattr(stored, "FORMAT", b"0")
    with pytest.raises(InputError, match="another version"):
        run(path, "reuse")
    assert run(path).summary["index"] == "rebuilt"


def test_damage_anywhere_is_named_or_harmless(path):
    whole, expected = path.read_bytes(), run(path).rows
    flipped = [whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in range(0, len(whole), 199)]
    refusals = []
    for content in (b"", whole[:100], whole[:-30], *flipped):
        path.write_bytes(content)
        try:
            rows = run(path).rows
        except InputError as error:
            refusals.append(str(error))
        else:
            assert rows.equals(expected)
    assert len(refusals) > len(flipped) / 2
    assert all("firms.index' is damaged" in each for each in refusals)


def test_storing_replaces_a_damaged_index_but_no_other_file(path):
    path.write_bytes(path.read_bytes()[:500])
    assert run(path, "store").summary["index"] == "stored"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("notes.txt", "mine")
    for mode in ("store", "keep-current"):
        with pytest.raises(InputError, match="not a Matchwell index"):
            run(path, mode)
    assert zipfile.ZipFile(path).read("notes.txt") == b"mine"


def test_a_missing_index_cannot_be_reused(tmp_path):
    with pytest.raises(InputError, match="There is no index"):
        run(tmp_path / "none", "reuse")


def test_one_value_finds_what_a_table_would(path):
    index = matchwell.lookup_index(REFERENCE, path, on="name", index_mode="reuse")
    expected = matchwell.lookup(table("name", "Oter Press"), REFERENCE, on="name", top=3).rows
    assert index.find("Oter Press", top=3).equals(expected)
    assert index.find("")["_Match"].to_list() == ["none"]
    both = matchwell.lookup_index(REFERENCE, on="name", exact="city")
    assert both.find({"name": "Oter Press", "City": "bath"})["city_ref"].to_list() == ["Bath"]
    with pytest.raises(InputError, match="no column 'zip'"):
        both.find({"zip": "1"})
