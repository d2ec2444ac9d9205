"""An invented table and its rules, for a first visit."""

from pathlib import Path

from django.db import transaction

from kb import drafts
from kb.yaml_file import read_yaml
from matching import runs
from matching.models import Project, Run
from tabular.read import read_table
from tabular.uploads import store_frame

FOLDER = Path(__file__).parent


@transaction.atomic
def start_sample(who: str) -> Run:
    document = read_yaml(FOLDER / "customers.yaml")
    name = drafts.unused_name(document.name)
    project = Project(
        name=name,
        kind_name="match",
        table=store_frame(name, read_table(FOLDER / "customers.csv")),
        knowledge_base=drafts.create(document, name=name),
        settings={"key": "Customer ID"},
    )
    return runs.start(project, who)
