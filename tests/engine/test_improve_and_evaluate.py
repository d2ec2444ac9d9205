import json

import polars as pl
import pytest
from typer.testing import CliRunner

import matchwell
from kb.yaml_file import read_yaml
from matchwell.cli import app
from tests.engine.helpers import element, found, knowledge, rule, table
from tests.engine.people import f1, people

BY_HOME = knowledge(
    rule(element("first", 10), element("last", 40), element("street", 40), element("born", 5), element("email", 5)),
    born={"type": "date", "missing": ["1900-01-01"]},
)


def answered(questions, entities):
    same = [entities[int(a) - 1] == entities[int(b) - 1] for a, b in questions.select("left", "right").rows()]
    return questions.with_columns(decision=pl.Series(["same" if each else "different" for each in same]))


def test_answers_teach_what_the_table_cannot_show():
    """Here an entity is a household, so the housemates that would be kept apart belong together."""
    rows, _ = people(copies=[0, 0, 0, 0, 1])
    rows = rows.drop("phone")
    households = rows["last"].to_list()
    kb, answers = matchwell.suggest(rows, key="id"), []
    before = f1(found(rows, kb), households)
    for _ in range(4):
        answers.append(answered(matchwell.improve(rows, kb, key="id", decisions=answers).questions, households))
    improved = matchwell.improve(rows, kb, key="id", decisions=answers)
    assert len(improved.decided) == 40
    assert improved.right["after"] > improved.right["before"]
    assert before < 0.6 < 0.8 < f1(found(rows, improved), households)


def test_a_pair_is_judged_by_a_rule_that_has_not_seen_it():
    rows, entities = people(200)
    asked = answered(matchwell.improve(rows, BY_HOME, key="id", ask=1).questions, entities)
    verdicts = [
        matchwell.improve(rows, BY_HOME, key="id", decisions=asked.with_columns(decision=pl.lit(said))).decided
        for said in ("same", "different")
    ]
    assert [each["same"].item() for each in verdicts] == [True, False]
    assert verdicts[0]["after"].item() == verdicts[1]["after"].item()


def test_the_command_asks_and_learns_and_keeps_the_domains(tmp_path):
    rows, entities = people(200)
    rows.write_csv(source := tmp_path / "people.csv")
    matchwell.improve(source, BY_HOME, kb := tmp_path / "first.yaml", key="id")
    asked, out = tmp_path / "asked.csv", tmp_path / "better.yaml"
    command = ["improve", str(source), "--kb", str(kb), "--key", "id"]
    assert "Pairs to decide: 6." in CliRunner().invoke(app, [*command, "--questions", str(asked), "--ask", "6"]).output
    questions = pl.read_csv(asked, infer_schema=False)
    assert questions.columns[:5] == ["left", "right", "decision", "first (left)", "first (right)"]
    pl.concat([answered(questions.head(4), entities), questions.tail(2)]).write_csv(asked)
    assert (
        "Decided pairs: 4." in CliRunner().invoke(app, [*command, "--decisions", str(asked), "--out", str(out)]).output
    )
    assert read_yaml(out).named("born").missing == ["1900-01-01"]
    assert f1(found(rows, BY_HOME), entities) < 0.9 < f1(found(rows, out), entities)


SHOPS = table(
    "id name shop",
    ("a", "Moss Hall", "1"),
    ("b", "Moss Hall", "1"),
    ("c", "Moss Mall", "2"),
    ("d", "Blue Wren Catering", "3"),
    ("e", "The Wren", "3"),
    ("f", "Moss Hall", None),
)
BY_NAME = knowledge(rule(element("name", 100, comparer="edit-distance")))


def test_accuracy_is_counted_in_pairs_and_the_worst_errors_are_named():
    result = matchwell.evaluate(SHOPS, BY_NAME, truth="shop", key="id")
    figures = {name: result.summary[name] for name in ("found", "real", "right", "f1", "rows_without_entity")}
    assert figures == {"found": 3, "real": 2, "right": 1, "f1": 0.4, "rows_without_entity": 1}
    assert result.wrong_matches.select("left", "right", "score", "name (right)").rows() == [
        ("a", "c", 87.5, "Moss Mall")
    ]
    assert result.missed_matches.select("left", "right").rows() == [("d", "e")]
    assert (result.summary["best"]["minimum"], result.summary["best"]["precision"]) == (90, 1)


def test_each_point_of_the_curve_is_what_a_run_at_that_minimum_gives():
    rows, entities = people(200)
    curve = matchwell.evaluate(rows.with_columns(entity=pl.Series(entities)), BY_HOME, truth="entity").curve
    assert (curve["minimum"].min(), curve["minimum"].max(), curve["f1"].n_unique() > 3) == (70, 95, True)
    for minimum, expected in curve.select("minimum", "f1").rows():
        kb = BY_HOME | {"rules": [BY_HOME["rules"][0] | {"min_score": minimum}]}
        assert f1(found(rows, kb), entities) == pytest.approx(expected)


def test_the_command_prints_and_writes_the_accuracy(tmp_path):
    SHOPS.write_csv(source := tmp_path / "shops.csv")
    (kb := tmp_path / "kb.yaml").write_text(json.dumps(BY_NAME))
    command = ["evaluate", str(source), "--kb", str(kb), "--truth", "shop", "--out", str(tmp_path / "out")]
    output = CliRunner().invoke(app, command).output
    assert "Precision: 0.3333. Recall: 0.5000. F1: 0.4000." in output
    assert "1 and 3 score 87.50" in output
    assert len(pl.read_csv(tmp_path / "out" / "curve.csv")) == 11


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "name"}, "The rules compare 'name'"),
        ({"truth": "entity"}, "no column 'entity'"),
        ({"truth": "shop", "clusters": "overlapping"}, "Overlapping"),
    ],
)
def test_what_cannot_be_measured_is_refused(options, message):
    with pytest.raises(matchwell.InputError, match=message):
        matchwell.evaluate(SHOPS, BY_NAME, **options)
