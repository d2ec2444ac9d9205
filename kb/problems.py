"""Pydantic's errors in a steward's words."""

from collections.abc import Mapping
from typing import Any

_LISTS_OF_PARTS = {
    "domains": "domain",
    "composites": "composite",
    "rules": "rule",
    "elements": "element",
    "conditions": "condition",
}
_WRONG_SHAPE = {"model_type": "keys with values", "dict_type": "keys with values", "list_type": "a list"}


def describe(problem: Mapping[str, Any], data: Any) -> str:
    """Word a Pydantic error for a steward: parts by their names, not by their places in a list."""
    places, path = [], list(problem["loc"])
    while len(path) > 1 and path[0] in _LISTS_OF_PARTS and isinstance(data[path[0]][path[1]], dict):
        kind, position, data, path = _LISTS_OF_PARTS[path[0]], path[1], data[path[0]][path[1]], path[2:]
        name = data.get("name") or data.get("domain")
        places.append(f"{kind} '{name}'" if name else f"{kind} {position + 1}")
        if path[:1] in (["if"], ["then"]) and len(path) > 1:
            places.append(f"under '{path[0]}'")
            data, path = data[path[0]], path[1:]
    key = " ".join(step for step in path if isinstance(step, str))
    match problem["type"]:
        case "extra_forbidden":
            cause = f"the key '{key}' is unknown"
        case "missing" | "string_too_short":
            cause = f"'{key}' is missing"
        case "value_error":
            cause = str(problem["ctx"]["error"]).removesuffix(".")
        case _ if key == "format":
            cause = f"the file has format {problem['input']}; this version of Matchwell reads format 1"
        case shape if shape in _WRONG_SHAPE:
            cause = f"{f'{key!r}' if key else 'a knowledge base'} must hold {_WRONG_SHAPE[shape]}"
        case _:
            cause = f"{key} is '{str(problem['input'])[:60]}'; it {problem['msg'].split(' ', 1)[1]}"
    message = f"{', '.join(places)}: {cause}." if places else f"{cause}."
    return message[0].upper() + message[1:]
