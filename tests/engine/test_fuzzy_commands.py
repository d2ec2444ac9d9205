"""`matchwell lookup`, `index` and `group`, on files."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from matchwell import InputError
from matchwell.cli import app

FILES = {
    "orders.csv": "id;Firm;city\n007;Harbor Paints;Leeds\n2;OTTER PRESS;York\n3;=Quay;Bath\n4;Otter Press;York\n",
    "firms.csv": "id,name,city\n1,Harbour Paints,Leeds\n2,Otter Press,York\n",
    "empty.csv": "id,name\n",
    "decisions.csv": "left,right,decision\n=Quay,Otter Press,same\nGone,Otter Press,same\n",
    "kb.yaml": "name: Firms\ndomains: [{name: Company, terms: {Harbor: Harbour}}]\n",
}
LOOKUP = "lookup orders.csv firms.csv --on firm=name --out out.csv"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gc.disable", lambda: None)
    for name, text in FILES.items():
        Path(name).write_text(text)


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def written():
    return pl.read_csv("out.csv", infer_schema=False)


def test_a_lookup_runs_as_a_process_without_django():
    starter = (
        "import sys, matchwell.cli as c, atexit; atexit.register(lambda: print('django' in sys.modules)); c.main()"
    )
    done = subprocess.run([sys.executable, "-c", starter, *LOOKUP.split()], capture_output=True, text=True)
    assert done.stdout.startswith("Rows: 4. Perfect: 2. Similar: 1. Likely: 0. None: 1.")
    assert done.stdout.endswith("False\n")
    assert written().select("id", "id_ref").rows() == [("007", "1"), ("2", "2"), ("3", None), ("4", "2")]


def test_every_option_reaches_the_lookup():
    columns = "--on city --weight firm=3 --weight city=1 --min-similarity city=0.9 --numbers firm=Both"
    run(f"{LOOKUP} {columns} --top 2 --keep id")
    assert written().columns[3:] == [
        "id_ref",
        "_Similarity",
        "_Confidence",
        "_Similarity_Firm",
        "_Similarity_city",
        "_Match",
    ]
    assert "Perfect: 3" in run(f"{LOOKUP} --exact city --kb kb.yaml --domain firm=company --exhaustive")
    assert "Perfect: 1" in run(f"{LOOKUP} --case-counts --accents-count --delimiters , --match-share 0.5")
    assert "Likely: 1" in run(f"{LOOKUP} --similar-from 0.99 --only likely --only none --raw")
    assert written()["Firm"].to_list() == ["Harbor Paints", "=Quay"]
    assert "passed over: 1" in run(f"{LOOKUP} --decisions decisions.csv")
    assert written()["id_ref"][2] == "2"


def test_an_index_is_stored_reused_and_kept_current():
    assert "built and stored" in run("index firms.csv --on name --out firms.index")
    assert "is current" in run(f"{LOOKUP} --index firms.index --index-mode reuse")
    Path("firms.csv").write_text(FILES["firms.csv"] + "3,Quay,Bath\n")
    assert "was rebuilt" in run(f"{LOOKUP} --index firms.index")
    assert written()["id_ref"][2] == "3"


def test_grouping_writes_rows_or_corrections():
    assert "Rows: 4. Spellings: 4. Groups: 3. Rows corrected: 1." in run("group orders.csv --on firm --out out.csv")
    assert written()["_key_out"].to_list() == ["1", "2", "3", "2"]
    run("group orders.csv --on firm --only corrections --out out.csv")
    assert written().select("left", "right").rows() == [("Otter Press", "OTTER PRESS")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (LOOKUP.replace("firms.csv", "empty.csv"), "The reference has no rows"),
        (LOOKUP.replace("firms.csv", "absent.csv"), "absent.csv"),
        (LOOKUP.replace("out.csv", "firms.csv"), "'firms.csv' is also an input"),
        (f"{LOOKUP} --index firms.csv --index-mode store", "'firms.csv' is not a Matchwell index"),
        (f"{LOOKUP} --index out.csv", "both the output and the index"),
        (f"{LOOKUP} --index . --index-mode store", "not a Matchwell index"),
        (f"{LOOKUP} --weight firm", "--weight takes COLUMN=N, not 'firm'"),
        (f"{LOOKUP} --min-similarity firm=high", "--min-similarity takes COLUMN=N"),
        (f"{LOOKUP} --kb kb.yaml --domain firm=Shop", "no domain 'Shop'"),
        ("group orders.csv --on name --out out.csv", "no column 'name'"),
        ("group orders.csv --on firm=name --out out.csv", "Grouping has no reference"),
        ("group orders.csv --on firm --threshold 80 --out out.csv", "from 0 to 1, not 80"),
        ("group orders.csv --on firm --decisions decisions.csv --out decisions.csv", "also an input"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(line, message):
    with pytest.raises(InputError, match=message):
        run(line)
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES
