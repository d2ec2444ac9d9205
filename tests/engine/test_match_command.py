"""`matchwell match`, as a process."""

import json
import subprocess
import sys

import polars as pl
import pytest

KB = """
name: Shops
domains: [{name: Shop name}, {name: City}, {name: State}, {name: Opened, type: date}]
composites: [{name: Location, domains: [City, State]}]
rules:
  - name: By name
    elements:
      - {domain: Shop name, weight: 60}
      - {domain: City, weight: 20}
      - {domain: Opened, weight: 20, tolerance: 1 year}
      - {domain: State, match: prerequisite}
"""
SHOPS = """id,SHOP_NAME,Location,Opened,Status
30,Otter Press,"Tacoma, WA",25/04/2021,
20,Oter Press,"Tacoma, WA",2021-05-01,open
10,=Elm Bakery,"Salem, OR",soon,open
"""


@pytest.fixture
def match(tmp_path):
    (tmp_path / "kb.yaml").write_text(KB)

    def run(*options, shops=SHOPS):
        (tmp_path / "shops.csv").write_text(shops)
        command = ["match", "shops.csv", "--kb", "kb.yaml", "--out", "out", *options]
        starter = (
            "import sys, matchwell.cli as c, atexit; atexit.register(lambda: print('django' in sys.modules)); c.main()"
        )
        return subprocess.run([sys.executable, "-c", starter, *command], cwd=tmp_path, capture_output=True, text=True)

    return run


def test_results_are_written_without_django(match, tmp_path):
    done = match("--key", "id", "--audit")
    assert done.stdout.startswith("Rows: 3. Matched: 2. Unmatched: 1. Clusters: 1.")
    assert done.stdout.endswith("False\n")
    matched, unmatched, survivors = (
        pl.read_csv(tmp_path / f"out/{name}.csv") for name in ("matched", "unmatched", "survivors")
    )
    assert matched.columns[4:6] == ["Status_input", "RecordId"]
    assert matched.select("id", "ClusterId", "SiblingId").rows() == [(20, 1000001, None), (30, 1000001, 1000001)]
    assert unmatched.rows() == [(10, "'=Elm Bakery", "Salem, OR", "soon", "open")]
    assert survivors["id"].to_list() == [20, 10]
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["unparsed_cells"], summary["audit"]["share"]) == ({"Opened": 1}, 1)


@pytest.mark.parametrize(
    ("options", "shops", "message"),
    [
        (["--key", "id"], SHOPS.replace("\n10,", "\n30,"), "'30' in both row 1 and row 3"),
        (["--key", "Status"], SHOPS, "'Status' is blank in row 1"),
        ([], SHOPS.replace("SHOP_NAME", "Title"), "'Shop name' is not mapped"),
        (["--map", "Location=Location", "--map", "City=Status"], SHOPS, "'City' is mapped twice"),
        ([], SHOPS.replace("25/04", "03/04"), "day-first or month-first"),
        (["--min-score", "0.9"], SHOPS, "from 50 to 100"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(match, tmp_path, options, shops, message):
    done = match(*options, shops=shops)
    assert done.returncode == 1
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()
