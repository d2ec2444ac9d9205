"""The knowledge base file."""

from pathlib import Path
from typing import Any

import yaml

from kb.document import Document, check
from tabular.errors import InputError


class _TextLoader(yaml.BaseLoader):
    """Keeps every value as typed (`NO`, `007`), and refuses what YAML would otherwise drop or multiply unseen."""

    def compose_node(self, parent: yaml.Node | None, index: int) -> yaml.Node | None:
        if self.check_event(yaml.AliasEvent):
            raise yaml.MarkedYAMLError(problem="aliases (*name) are not supported", problem_mark=self.get_mark())
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' is repeated", problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


def from_yaml(content: str | bytes) -> Document:
    try:
        data = yaml.load(content, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"The knowledge base file has a mistake{line}: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError("The knowledge base file is not YAML text in UTF-8 or UTF-16.") from None
    return check(data)


def read_yaml(path: Path) -> Document:
    try:
        return from_yaml(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the knowledge base {path}: {error.strerror}.") from None


def to_yaml(document: Document) -> str:
    data = {"format": document.format, **document.model_dump(exclude_defaults=True)}
    for rule, written in zip(document.rules, data.get("rules", []), strict=True):
        # These two are spelt out even at their defaults, since they are what a reader of a rule looks for.
        elements = [
            {"domain": element.domain, "match": element.match, **options}
            for element, options in zip(rule.elements, written.pop("elements"), strict=True)
        ]
        written |= {"min_score": rule.min_score, "elements": elements}
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


class _Dumper(yaml.SafeDumper):
    def represent_float(self, data: float) -> yaml.ScalarNode:
        return self.represent_int(int(data)) if data.is_integer() else super().represent_float(data)


_Dumper.add_representer(float, _Dumper.represent_float)
