"""The ways to name a knowledge base."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from kb.document import Document, check
from kb.yaml_file import read_yaml


@runtime_checkable
class Suggested(Protocol):
    @property
    def document(self) -> Document: ...


# A YAML file, the name of a published knowledge base, the file's content as plain data, or what `suggest` returned.
Knowledge = str | os.PathLike[str] | Mapping[str, Any] | Document | Suggested


def load_knowledge(kb: Knowledge) -> Document:
    if isinstance(kb, Suggested):
        return kb.document
    if isinstance(kb, Document | Mapping):
        return check(kb)
    if isinstance(kb, str) and not kb.lower().endswith((".yaml", ".yml")) and not os.path.isfile(kb):  # noqa: PTH113
        from matchwell.published import load_published

        return load_published(kb)
    return read_yaml(Path(kb))
