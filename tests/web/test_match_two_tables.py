"""A project that matches one table against another."""

import polars as pl
import pytest

from kb import drafts
from matching.models import Project
from tabular.uploads import store_frame
from tests.fixtures.projects import Steward, rules, table_of, text_of, work_off

NEW = "/projects/new/match/"


@pytest.fixture
def form(client):
    left = store_frame("Orders", table_of(["Pike Tools", "Pike Toolz", "BWC Leeds"]))
    right = pl.DataFrame({"code": ["a", "b", "c"], "Firm": ["Pike Tools", "Blue Wren Catering", "Blue Wren Caterings"]})
    tables = {"table": left.pk, "other_table": store_frame("Master", right).pk}
    columns = {"key": "id", "other_key": "code", "map-name": "name", "other_map-name": "Firm"}
    return (
        tables | columns | {"knowledge_base": drafts.create(rules("name")).pk, "name": "Orders", "clusters": "bounded"}
    )


def started(client, form):
    client.post(NEW, form)
    work_off()
    return Steward(client, Project.objects.get())


@pytest.mark.parametrize(("pairing", "linked"), [("many-to-one", ["a", "b"]), ("one-to-one", ["a"])])
def test_the_pairing_says_how_many_rows_a_master_row_takes(client, form, pairing, linked):
    steward = started(client, form | {"pairing": pairing})
    assert steward.download("both").select("id", "code").rows() == [(key, "a") for key in linked]
    assert steward.download("left_only")["id"].to_list() == sorted({"a", "b", "c"} - set(linked))
    assert steward.download("right_only")["code"].to_list() == ["b", "c"]
    settings = client.get(f"/projects/{steward.project.pk}/settings/").context["form"]
    assert [settings[name].value() for name in ("pairing", "other_key", "other_map-name")] == [pairing, "code", "Firm"]


def test_decisions_tell_equal_keys_of_the_two_tables_apart_and_never_merge_a_master(client, form):
    steward = started(client, form | {"pairing": "many-to-one"})
    assert "does not match rows within that table" in steward.text("pairs/", a="b (right)", b="c")
    assert steward.post("same:4:5").refused
    assert steward.post("same:2:4").message == "Marked c (left) the same as b (right)."
    assert steward.rerun().download("both").select("id", "code").rows() == [("a", "a"), ("b", "a"), ("c", "b")]
    assert steward.download("decisions").select("left_source", "right_source").rows() == [("left", "right")]
    assert "b (right) survives" in steward.text(f"clusters/{steward.sees('c')['pivot']}/golden/")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"other_key": ""}, "Choose a key for both tables"),
        ({"other_map-name": ""}, "Choose the column that holds 'name'"),
        ({"pairing": "one-to-one", "clusters": "overlapping"}, "Overlapping clusters cannot be one-to-one"),
    ],
)
def test_settings_that_cannot_run_are_refused_on_the_form(client, form, changes, cause):
    assert cause in text_of(client.post(NEW, form | changes))
