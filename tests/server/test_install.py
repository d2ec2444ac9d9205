"""Matchwell as users get it: installed with only its own dependencies, and run away from the checkout."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fixtures.programs import find_program
from tests.fixtures.site import serving
from tests.fixtures.visitor import visit
from tests.server.sample import check_sample, start_sample

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]
SHOPS = "name\nOtter Press Limited\nElm Bakery\nOter Press Limited\n"
RULES = "name: Shops\ndomains: [{name: name}]\nrules: [{name: Name, elements: [{domain: name, weight: 100}]}]\n"


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """One environment for both ways to install, as the dependencies take most of the time."""
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def wheel(folder):
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)  # By way of the source archive, which tests that too.
    [built] = folder.glob("*.whl")
    return built


def git_url(folder):
    run(find_program("git"), "clone", "--bare", ROOT, folder)
    return f"git+{folder.as_uri()}"


def check_server(server):
    visitor = visit(server)
    for path in ("/projects/", "/knowledge/", "/tables/"):
        page = visitor.get(path)
        assert (page.status, page.path) == (200, path)
    assets = re.findall(r'"(/static/.+?)"', page.text)
    assert {visitor.get(asset).status for asset in [*assets, "/static/inter/latin.woff2"]} == {200}
    check_sample(visitor, start_sample(visitor))


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_package_serves_pages_and_matches(programs, source, tmp_path):
    run(programs / "pip", "uninstall", "--yes", "matchwell")
    run(programs / "pip", "install", "--constraint", ROOT / "constraints.txt", source(tmp_path / "source"))
    origin = run(programs / "python", "-c", "import matchwell; print(matchwell.__file__)", cwd=tmp_path)
    assert Path(origin.strip()).is_relative_to(programs.parent)

    (tmp_path / "shops.csv").write_text(SHOPS)
    (tmp_path / "shops.yaml").write_text(RULES)
    run(programs / "matchwell", "match", "shops.csv", "--kb", "shops.yaml", "--out", "out", cwd=tmp_path)
    matched = csv.DictReader((tmp_path / "out" / "matched.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {row["name"] for row in matched} == {"Otter Press Limited", "Oter Press Limited"}

    with serving(tmp_path, [programs / "matchwell", "serve"]) as server:
        check_server(server)


def test_the_readme_command_serves_pages_and_matches(tmp_path):
    run(sys.executable, ROOT / "run.py", "--help")  # Installing may take longer than a server is given to start.
    with serving(tmp_path, [sys.executable, ROOT / "run.py", "serve"]) as server:
        check_server(server)
