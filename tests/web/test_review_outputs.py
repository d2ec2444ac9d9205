"""What leaves a project: entity ids, survivors, golden records and decisions."""

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import matchwell
from matching.models import Project
from tests.fixtures.projects import Steward, rules, table_of, text_of

CLINIC = table_of(
    ["Birch Clinic", "Birch Clinic", "Birch Clinic Ltd", "Elm Bakery"],
    phone=["111", "111", "222", None],
    email=[None, "front@birch.example", None, None],
    seen=["03/04/2021", "02/05/2021", "01/06/2021", "25/12/2020"],
    system=["CRM", "Web", "Billing", "CRM"],
)


def ids(steward):
    return dict(steward.download("entities").select("Key", "EntityId").iter_rows())


def import_into(steward, content, name="decisions.csv"):
    file = SimpleUploadedFile(name, content)
    return text_of(steward.client.post(steward.url("decisions/import/"), {"file": file}, follow=True))


def test_an_entity_id_lasts_through_joining_and_deleting(client):
    steward = Steward.start(client, table_of({"20": "Otter Press", "30": "Otter Press", "40": "Elm Bakery"}))
    first = ids(steward)
    joined = ids(steward.rerun(table_of({"10": "Otter Press", "20": "Otter Press", "30": "Otter Press"})))
    assert steward.download("entity_changes").rows() == [(first["40"], None, "deleted", 0)]
    last = ids(steward.rerun(table_of({"10": "Otter Press", "30": "Otter Press", "50": "Quay Motors"})))
    assert {first["20"], first["30"], *joined.values(), last["10"], last["30"]} == {first["20"]}
    assert last["50"] not in first.values()


def test_an_id_that_was_downloaded_is_never_given_to_another_entity(client):
    steward = Steward.start(client, table_of(["Otter Press"] * 3 + ["Elm Bakery"] * 3))
    steward.rerun().reject("c")
    retired = ids(steward)["c"]
    steward.post("undo")
    steward.reject("f")
    now = ids(steward)
    assert retired not in now.values()
    assert steward.download("entity_changes").rows() == [(now["d"], now["f"], "split", 1)]
    assert ids(steward.rerun()) == now


class TestGoldenRecords:
    @pytest.fixture
    def steward(self, client):
        return Steward.start(client, CLINIC, rules("name", min_score=60))

    def choose(self, steward, **fields):
        return text_of(steward.client.post(steward.url("survivors/"), {"rule": "most-complete"} | fields, follow=True))

    def shown(self, steward):
        golden = steward.page(f"clusters/{steward.sees('a')['pivot']}/golden/").context["golden"]
        return {value.column: value for value in golden.values}

    def test_the_survivor_follows_the_chosen_rule(self, steward):
        assert steward.download("survivors")["id"].to_list() == ["b", "d"]
        self.choose(steward, approved_only="on")
        assert steward.download("survivors")["id"].to_list() == ["a", "b", "c", "d"]
        steward.approve("a")
        assert steward.download("entities")["SurvivorKey"].to_list() == ["b", "b", "b", "d"]

    def test_each_column_takes_its_value_by_its_own_rule_on_the_page_and_in_the_download(self, steward):
        latest, preferred = {"rule-3": "latest", "by-3": "seen"}, {"rule-5": "preferred", "by-5": "system"}
        assert "List the sources" in self.choose(steward, **preferred)
        assert "holds no dates" in self.choose(steward, **latest | {"by-3": "system"})
        assert "Saved" in self.choose(steward, **{"rule-2": "longest", "sources-5": "crm, Web"} | latest | preferred)
        golden, origins = (steward.download(name).drop("EntityId").row(0) for name in ("golden", "golden_origins"))
        assert golden == ("b", "Birch Clinic Ltd", "222", "front@birch.example", "03/04/2021", "Web")
        assert [(value.text, value.origin) for value in self.shown(steward).values()] == list(
            zip(golden, origins, strict=True)
        )

    def test_a_typed_value_lasts_until_it_is_reset(self, steward):
        steward.post("type:0", column="phone", value="333", **steward.sees("a"))
        assert steward.post("type:0", column="phone", value="444", **steward.sees("a")).refused
        steward.rerun(CLINIC.reverse())
        assert (steward.download("golden")["phone"][0], steward.download("golden_origins")["phone"][0]) == (
            "333",
            "Override",
        )
        nightly = matchwell.match(
            CLINIC, rules("name", min_score=60), key="id", overrides=steward.download("overrides")
        )
        assert nightly.tables["golden"]["phone"][0] == "333"
        steward.post(f"untype:{self.shown(steward)['phone'].typed}", column="phone", **steward.sees("a"))
        assert steward.download("golden")["phone"][0] == "111"

    @pytest.mark.parametrize("leaving", "abc")
    def test_a_typed_value_stays_with_the_cluster_when_a_row_is_deleted_or_rejected(self, steward, leaving):
        steward.post("type:0", column="phone", value="333", **steward.sees("a"))
        assert steward.rerun(CLINIC.filter(pl.col("id") != leaving)).download("golden")["phone"][0] == "333"
        steward.rerun(CLINIC).reject(leaving)
        golden = steward.download("golden")["phone"]
        assert (golden[0], (golden == "333").sum()) == ("333", 1)


class TestExchange:
    NAMES = ["Moss Hall", "Moss Mall", "BWC Leeds", "Blue Wren Catering", "Pike Tools", "Pike Toolz"]

    @pytest.fixture
    def steward(self, client):
        return Steward.start(client, table_of(self.NAMES))

    @pytest.mark.parametrize("format", ["csv", "xlsx"])
    def test_decisions_go_out_and_in_without_loss_and_bind_the_command(self, steward, format):
        steward.reject("b")
        steward.mark("c", "same", "d")
        steward.post("pivot:5", **steward.sees("f"))
        steward.approve("e")
        steward.mark("a", "same", "c")
        steward.post("undo")
        exported, content = steward.download("decisions"), steward.page(f"downloads/decisions.{format}").getvalue()
        assert exported.select("decision", "who").rows() == [
            (each, "steward") for each in ("different", "same", "pivot", "approved")
        ]
        copy = Project(name="Copy", kind_name="match", knowledge_base=steward.project.knowledge_base)
        other = Steward(steward.client, copy).rerun(table_of(self.NAMES), key="id")
        assert "Imported 4 decisions" in import_into(other, content, f"decisions.{format}")
        assert "already has every decision" in import_into(other, content, f"decisions.{format}")
        assert other.download("decisions").equals(exported)
        nightly = matchwell.match(table_of(self.NAMES), rules("name"), key="id", decisions=exported)
        matched = [
            table.drop("EntityId")
            for table in (steward.download("matched"), other.download("matched"), nightly.matched)
        ]
        assert matched[0].equals(matched[1])
        assert matched[0].equals(matched[2])

    def test_a_typed_file_is_imported_and_reopens_like_any_decision(self, steward):
        assert "1 about rows that this table lacks" in import_into(
            steward, b"Left;Right;Decision\nc;d;Same\nc;z;same\n"
        )
        assert steward.clusters() == ["ab", "cd", "ef"]
        steward.rerun(table_of(self.NAMES).with_columns(pl.col("name").replace("BWC Leeds", "Quay Motors")))
        assert len(steward.page("review/", show="reopened").context["questions"]) == 1

    @pytest.mark.parametrize(
        ("content", "cause"),
        [
            (b"left,right,decision\na,c,same\nc,d,same\na,d,different\n", "make a and d the same, but also"),
            (b"left,right,decision\na,c,maybe\n", "must be 'same' or 'different'"),
            (b"left,right,decision\nx,y,same\n", "None of those decisions"),
            (b"one,two\na,b\n", "has no column 'left'"),
        ],
    )
    def test_a_faulty_file_is_refused_whole(self, steward, content, cause):
        assert cause in import_into(steward, content)
        assert not steward.project.decisions.exists()


def test_a_decision_may_not_break_must_agree(client):
    table = table_of(["Birch Clinic", "Birch Clinic", "Birch Clinic"], number=["111", "222", None])
    steward = Steward.start(client, table, rules("name", must_agree=["number"]))
    assert "make a and b the same" in steward.merge("a", "b").message
    assert "differ in number" in steward.text("pairs/", a="a", b="b")
    steward.approve("a")
    assert "contradicts “Approved the cluster" in steward.mark("b", "same", "c").message
    assert steward.clusters(Status="Approved") == ["ac"]
