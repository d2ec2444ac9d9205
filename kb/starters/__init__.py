"""Knowledge bases to start from."""

from importlib.resources import files

from kb.document import Document
from kb.yaml_file import from_yaml

STARTERS = ("people", "companies", "products")


def starter(name: str) -> Document:
    return from_yaml(starter_yaml(name))


def starter_yaml(name: str) -> str:
    return files(__name__).joinpath(f"{name}.yaml").read_text("utf-8")
