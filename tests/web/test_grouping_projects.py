"""Groupings through their pages."""

import random

import pytest
from polars.testing import assert_frame_equal

import matchwell
from matching.grouping import run as grouping_run
from matching.grouping.state import current
from tests.fixtures.fuzzy import HTMX, Reviewer, stored
from tests.fixtures.projects import text_of, work_off

# Spellings are numbered in order of appearance, so the first six are numbered as their rows are.
TOWNS = ["Littlehampton", "Littlehamptn", "Litlehampton", "Kings Lynn", "KINGS LYNN", "Hull", *["Littlehampton"] * 2]
RIGHT = [*["Littlehampton"] * 3, "Kings Lynn", "Kings Lynn", "Hull", *["Littlehampton"] * 2]


@pytest.fixture
def reviewer(client):
    return Reviewer(client, "group", source=stored("Visits", id=list("12345678"), town=TOWNS))


def clean(reviewer):
    return reviewer.column("town_clean")[:6]


def test_groups_are_listed_largest_first_and_downloaded_three_ways(reviewer):
    blocks = reviewer.page("groups/").context["blocks"]
    assert [[(each.value, each.rows) for each in block.members] for block in blocks] == [
        [("Littlehampton", 3), ("Littlehamptn", 1), ("Litlehampton", 1)],
        [("Kings Lynn", 1), ("KINGS LYNN", 1)],
    ]
    assert reviewer.column("town_clean") == RIGHT
    assert_frame_equal(reviewer.download(), matchwell.group(reviewer.run.table.table(), on="town").rows)
    assert reviewer.download("canonical")["id"].to_list() == ["1", "4", "6"]
    assert reviewer.download("corrections")["left"].to_list() == ["Littlehamptn", "Litlehampton", "KINGS LYNN"]
    assert [block.clean for block in reviewer.page("groups/", q="lynn").context["blocks"]] == ["Kings Lynn"]


def test_choosing_typing_dropping_and_merging_are_undone_one_by_one(reviewer):
    seen = [clean(reviewer)]
    for do, fields, expected in [
        ("choose:0:1", {}, [*["Littlehamptn"] * 3, "Kings Lynn", "Kings Lynn", "Hull"]),
        ("type:3", {"clean": " Lynn Regis "}, [*["Littlehamptn"] * 3, "Lynn Regis", "Lynn Regis", "Hull"]),
        ("drop:1:2", {}, ["Littlehamptn", "Littlehamptn", "Litlehampton", "Lynn Regis", "Lynn Regis", "Hull"]),
        ("merge:5:3", {}, ["Littlehamptn", "Littlehamptn", "Litlehampton", *["Lynn Regis"] * 3]),
        ("drop:3:4", {}, ["Littlehamptn", "Littlehamptn", "Litlehampton", "Lynn Regis", "KINGS LYNN", "Lynn Regis"]),
    ]:
        reviewer.decide(do, **fields)
        assert clean(reviewer) == expected
        seen.append(expected)
    for expected in reversed(seen[:-1]):
        reviewer.decide("undo")
        assert clean(reviewer) == expected


@pytest.mark.parametrize("seed", range(4))
def test_any_series_of_decisions_does_just_what_each_says(client, seed):
    towns = ["Kings Lynn", "KINGS LYNN", "King Lynn", "Kings Lyn", "Whitby Bay", "Whitbi Bay", "whitby bay", "Hull"]
    reviewer, chance = Reviewer(client, "group", source=stored("Visits", town=towns)), random.Random(seed)
    for step in range(15):
        state = current(reviewer.run)
        heads = state.canonical.tolist()
        expected = [state.clean(head) for head in heads]
        spelling, other = chance.sample(range(len(towns)), 2)
        head, action = heads[spelling], chance.choice(["choose", "type", "drop", "drop", "merge"])
        changed = [each for each in range(len(towns)) if heads[each] == head]
        if action == "choose":
            do, value = f"choose:{head}:{spelling}", towns[spelling]
        elif action == "type":
            do, value = f"type:{head}", f"Typed {step}"
        elif action == "merge" and heads[other] != head:
            do, value = f"merge:{head}:{other}", expected[other]
        elif action == "drop" and spelling != head:
            # Its equals leave with it, unless the canonical spelling is one of them.
            equals = [each for each in changed if towns[each].lower() == towns[spelling].lower()]
            changed = [spelling] if head in equals else equals
            do, value = f"drop:{head}:{spelling}", towns[changed[0]]
        else:
            continue
        reviewer.decide(do, clean=value)
        for each in changed:
            expected[each] = value
        state = current(reviewer.run)
        assert [state.clean(head) for head in state.canonical.tolist()] == expected, (do, state.lines.rows())


def test_decisions_outlast_a_rerun_and_travel_as_a_file(client, reviewer):
    reviewer.decide("type:3", clean="King's Lynn")
    reviewer.decide("drop:0:1")
    source = stored("Visits", town=["Littlehamptn", "Littlehampton", "Littlehampton", "kings lynn"])
    expected = ["Littlehamptn", "Littlehampton", "Littlehampton", "King's Lynn"]
    reviewer.rerun(source=source)
    assert clean(reviewer) == expected
    other = Reviewer(client, "group", source=source)
    other.send(reviewer.file("decisions.csv"))
    assert clean(other) == expected


def test_the_function_plays_exported_decisions_as_the_page_did(reviewer, tmp_path):
    reviewer.decide("drop:0:1")
    reviewer.decide("merge:1:0")
    reviewer.decide("type:3", clean="@Lynn")
    (file := tmp_path / "decisions.csv").write_bytes(reviewer.file(file.name))
    assert b"'@Lynn" in file.read_bytes()
    assert_frame_equal(matchwell.group(reviewer.run.table.table(), on="town", decisions=file).rows, reviewer.download())


def test_imported_corrections_hold_at_any_threshold_and_can_be_overruled(client, reviewer):
    other = Reviewer(client, "group", source=reviewer.run.table_id, threshold=1)
    other.send(reviewer.file("corrections.xlsx"), "corrections.xlsx")
    assert clean(other) == RIGHT[:6]
    other.decide("drop:0:1")
    assert clean(other)[:3] == ["Littlehampton", "Littlehamptn", "Littlehampton"]
    assert "both the same and different" in other.send(b"left,right,decision\nHull,X,same\nHull,X,different").message


def test_a_decision_about_a_group_that_has_changed_is_refused(reviewer):
    reviewer.decide("choose:0:1")
    assert "has changed" in reviewer.post("groups/", do="drop:0:2").context["outcome"].message
    assert "Type the canonical value" in reviewer.post("groups/", do="type:1", clean=" ").context["outcome"].message
    assert reviewer.post("groups/", do="drop:1:99").status_code == 400
    assert reviewer.project.decisions.count() == 1


def test_each_of_several_columns_is_typed_apart(client):
    source = stored("Shops", name=["Otter Press", "Oter Press"], town=["Leeds", "Leeds"], land=["GB", "GB"])
    reviewer = Reviewer(client, "group", source=source, c1_column="town", c2_column="land", c2_match="exact")
    head = reviewer.page("groups/").context["blocks"][0].head
    reviewer.decide(f"type:{head}", clean=["Otter Press Ltd", "Leeds City", "GB"])
    assert reviewer.download().select("name_clean", "town_clean").rows() == [("Otter Press Ltd", "Leeds City")] * 2


def test_the_slider_regroups_a_small_table_at_once(reviewer):
    assert "6 spellings 5 groups" in text_of(reviewer.post("", threshold="1"))
    assert clean(reviewer)[:3] == TOWNS[:3]
    assert reviewer.page("groups/1/others/").context["others"][0].clean == "Littlehampton"


def test_a_large_table_is_regrouped_on_a_worker_at_the_last_threshold_asked_for(client, reviewer, monkeypatch):
    monkeypatch.setattr(grouping_run, "QUICK_SPELLINGS", 0)
    superseded = reviewer.post("", threshold="0.1").context["job"]
    assert "downloads stay at 0.8" in text_of(reviewer.post("", threshold="1"))
    assert clean(reviewer) == RIGHT[:6]
    assert client.get(superseded.get_absolute_url(), headers=HTMX).headers["HX-Trigger"] == "regrouped"
    work_off()
    assert clean(reviewer)[:3] == TOWNS[:3]
    assert not reviewer.post("", threshold="0.8").context["job"]
    assert clean(reviewer) == RIGHT[:6]


def test_a_large_group_has_pages_of_its_own(client):
    names = [f"Otter{' ' * count}Press" for count in range(1, 61)]
    reviewer = Reviewer(client, "group", source=stored("Shops", name=[*names, None]))
    assert "Show 52 more spellings" in text_of(reviewer.page("groups/", show="all"))
    assert len(reviewer.page("groups/7/", page=2).context["group"].members) == 10
