"""The knowledge base file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from kb.document import Document, check
from tabular.errors import InputError

DEEPEST = 20


def from_yaml(content: str | bytes) -> Document:
    try:
        events = yaml.parse(content, yaml.CBaseLoader)
        documents = [_build(next(events), events, 0) for event in events if isinstance(event, yaml.DocumentStartEvent)]
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"The knowledge base file has a mistake{line}: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError("The knowledge base file is not YAML text in UTF-8 or UTF-16.") from None
    if len(documents := [data for data in documents if data != ""]) != 1:
        raise InputError(f"The knowledge base file must hold one knowledge base, and it holds {len(documents)}.")
    return check(documents[0])


def _build(event: Any, events: Iterator[Any], depth: int) -> Any:
    """Keeps every value as typed (`NO`, `007`), and refuses what YAML would otherwise drop or multiply unseen."""
    if isinstance(event, yaml.ScalarEvent):
        return event.value
    if isinstance(event, yaml.AliasEvent):
        raise _mistake(event, "aliases (*name) are not supported")
    if depth > DEEPEST:
        raise _mistake(event, "it is nested too deeply")
    items, mapping = [], {}
    while not isinstance(item := next(events), yaml.CollectionEndEvent):
        if isinstance(event, yaml.SequenceStartEvent):
            items.append(_build(item, events, depth + 1))
        elif not isinstance(item, yaml.ScalarEvent):
            raise _mistake(item, "a key must be plain text")
        elif item.value in mapping:
            raise _mistake(item, f"the key '{item.value}' is repeated")
        else:
            mapping[item.value] = _build(next(events), events, depth + 1)
    return items if isinstance(event, yaml.SequenceStartEvent) else mapping


def _mistake(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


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
        for element in elements:
            if levels := element.pop("levels", None):
                element["levels"] = {float(similarity): score for similarity, score in levels.items()}
        written |= {"min_score": rule.min_score, "elements": elements}
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


class _Dumper(yaml.CSafeDumper):
    def represent_float(self, data: float) -> yaml.ScalarNode:
        return self.represent_int(int(data)) if data.is_integer() else super().represent_float(data)


_Dumper.add_representer(float, _Dumper.represent_float)
