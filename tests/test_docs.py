"""The README and the manual: their examples run, their commands exist, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main
import yaml

from kb.yaml_file import read_yaml
from matchwell.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*[a-z](?![\w-])")
COMMANDS = typer.main.get_command(app).commands
OF_OTHER_PROGRAMS = {"--postgresql", "--scale"}

# The files that the Python examples take for granted.
FILES = {
    "customers.csv": "id,Name,Town\n1,Otter Press,Seattle\n2,Oter Press,Seatle\n",
    "orders.csv": "supplier,country\nHarbor Paints,UK\n",
    "suppliers.csv": "name,country\nHarbour Paints,UK\n",
    "addresses.csv": "village\nHathersage\nHathersge\n",
    "customers.yaml": "name: Customers\ndomains: [{name: City, values: [Seattle]}]\n",
}


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", text_of(page))


def blocks(page, language):
    return [code for named, code in FENCE.findall(text_of(page)) if named == language]


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def options_of(command):
    return {"--help", *(name for option in command.params for name in [*option.opts, *option.secondary_opts])}


def command_lines(page):
    """The words after `matchwell`, in blocks and in running text."""
    fenced = "".join(code for language, code in FENCE.findall(text_of(page)) if language in ("", "sh"))
    lines = [*fenced.replace("\\\n", " ").splitlines(), *re.findall(r"`([^`]+)`", prose(page))]
    found = (re.search(r"(?:^|\s)matchwell\s+([a-z].*)", line, re.DOTALL) for line in lines)
    return [shlex.split(line[1], comments=True) for line in found if line]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each([page for page in PAGES if blocks(page, "python")])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).write_text(content, encoding="utf-8")
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {})


def test_the_complete_knowledge_bases_are_valid(tmp_path):
    examples = [code for page in PAGES for code in blocks(page, "yaml")]
    complete = [code for code in examples if {"name", "domains"} <= set(map(str, yaml.safe_load(code)))]
    assert complete
    for code in complete:
        (tmp_path / "example.yaml").write_text(code, encoding="utf-8")
        assert read_yaml(tmp_path / "example.yaml").domains


def test_command_lines_use_commands_and_options_that_exist():
    lines = [(page.name, *words) for page in PAGES for words in command_lines(page)]
    assert lines
    assert [(page, name) for page, name, *_ in lines if name not in COMMANDS] == []
    used = [(page, name, option) for page, name, *words in lines for option in OPTION.findall(" ".join(words))]
    assert [(page, name, option) for page, name, option in used if option not in options_of(COMMANDS[name])] == []


@each(PAGES)
def test_options_that_are_named_alone_exist(page):
    known = OF_OTHER_PROGRAMS.union(*map(options_of, COMMANDS.values()))
    named = {option for code in re.findall(r"`(--[^`]+)`", prose(page)) for option in OPTION.findall(code)}
    assert named - known == set()


@each(PAGES)
def test_links_lead_to_files_and_headings_that_exist(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
