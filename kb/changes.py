"""What differs between two knowledge bases, in words."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from kb.document import Document, Domain

Data = Mapping[str, Any]
MOST_NAMED = 5

_LABELS = {
    "min_score": "minimum score",
    "linked_to": "link",
    "if_missing": "a missing value",
    "must_agree": "must agree",
    "domains": "members",
    "parse": "parsing",
    "complete": "complete list",
}
_NOUNS = {
    "values": "value",
    "synonyms": "synonym",
    "corrections": "correction",
    "invalid": "invalid value",
    "missing": "missing value",
    "terms": "term",
}


def changes(old: Document, new: Document) -> list[str]:
    """One sentence for each difference."""
    found = [] if old.name == new.name else [f"renamed from '{old.name}' to '{new.name}'"]
    before, after = _plain(old), _plain(new)
    for key in ("domains", "composites", "rules"):
        for was, now in _renamed(before[key], after[key]):
            found.append(f"renamed the {key[:-1]} '{was['name']}' to '{now['name']}'")
            if key != "rules":
                before = _with_reference_renamed(before, was["name"], now["name"])
            before[key] = [
                part | {"name": now["name"]} if part["name"] == was["name"] else part for part in before[key]
            ]
        found += _of_parts(key[:-1], before[key], after[key], "name")
    found += _of_list("must-agree domain", before["must_agree"], after["must_agree"])
    found += differences({"clusters": old.clusters}, {"clusters": new.clusters})
    return [f"{change[0].upper()}{change[1:]}." for change in found]


def differences(old: Data, new: Data) -> Iterator[str]:
    """Between two states of one domain, composite, rule or element, as plain data."""
    for key, now in new.items():
        if (was := old[key]) == now:
            continue
        if key in _NOUNS:
            yield from _of_list(_NOUNS[key], _items(was), _items(now))
        elif key == "rules":
            yield from _of_parts("rule", was, now, "name")
        elif key == "elements":
            yield from _of_parts("element", _told_apart(was), _told_apart(now), "domain")
        elif key in ("conditions", "if", "then"):
            yield f"{key} changed from “{in_words(was)}” to “{in_words(now)}”"
        else:
            yield f"{_LABELS.get(key, key)} changed from {_shown(was)} to {_shown(now)}"


def in_words(conditions: Data | list[Data]) -> str:
    """A list of conditions, or a clause that holds one."""
    if isinstance(conditions, Mapping):
        return f"{conditions['domain']} {in_words(conditions['conditions'])}"
    phrases = [
        f"{each.get('join', 'and')} {TESTS[each['test']]} {each.get('value') or _some(each.get('values', []))}".strip()
        for each in conditions
    ]
    return " ".join(phrases).partition(" ")[2]


TESTS = {
    "equal": "is equal to",
    "not-equal": "is not equal to",
    "in-list": "is one of",
    "not-in-list": "is not one of",
    "contains": "contains",
    "not-contains": "does not contain",
    "begins-with": "begins with",
    "ends-with": "ends with",
    "length-equal": "has a length of",
    "length-at-least": "has a length of at least",
    "length-at-most": "has a length of at most",
    "is-number": "is a number",
    "is-date": "is a date",
    "greater-than": "is greater than",
    "at-least": "is at least",
    "less-than": "is less than",
    "at-most": "is at most",
    "matches-pattern": "matches the pattern",
    "not-matches-pattern": "does not match the pattern",
    "contains-pattern": "contains the pattern",
    "not-contains-pattern": "does not contain the pattern",
    "matches-regex": "matches the regular expression",
    "not-matches-regex": "does not match the regular expression",
}


def _plain(document: Document) -> dict[str, Any]:
    data = document.model_dump()
    defaults = Domain(name="-").model_dump()
    # Whether a correct value also leads synonyms is no change to the value.
    domains = [defaults | domain for domain in data["domains"]]
    return data | {"domains": [each | {"values": [*each["values"], *each["synonyms"]]} for each in domains]}


def _told_apart(elements: list[Data]) -> list[Data]:
    """A rule may compare one domain in several ways."""
    named = [element["domain"] for element in elements]
    return [
        {**element, "domain": f"{name} by {element['comparer']}"} if name in named[:place] else element
        for place, (name, element) in enumerate(zip(named, elements, strict=True))
    ]


def _renamed(old: list[Data], new: list[Data]) -> list[tuple[Data, Data]]:
    """Parts that kept their place and everything but their name."""
    kept = {part["name"] for part in old} & {part["name"] for part in new}
    return [
        (was, now)
        for was, now in zip(old, new, strict=False)
        if not {was["name"], now["name"]} & kept and {**was, "name": now["name"]} == now
    ]


def _with_reference_renamed(data: Any, old: str, new: str, key: str = "") -> Any:
    if isinstance(data, dict):
        return {k: v if k in _NOUNS else _with_reference_renamed(v, old, new, k) for k, v in data.items()}
    if isinstance(data, list):
        return [_with_reference_renamed(item, old, new, key) for item in data]
    return new if data == old and key in ("domain", "domains", "linked_to", "must_agree") else data


def _of_parts(noun: str, old: list[Data], new: list[Data], name: str) -> Iterator[str]:
    before, after = ({part[name]: part for part in parts} for parts in (old, new))
    yield from (f"added the {noun} '{each}'" for each in after if each not in before)
    yield from (f"removed the {noun} '{each}'" for each in before if each not in after)
    kept = [each for each in after if each in before]
    for each in kept:
        yield from (f"{noun} '{each}': {change}" for change in differences(before[each], after[each]))
    if kept != [each for each in before if each in after]:
        yield f"reordered the {noun}s"


def _items(listed: list[str] | Data) -> list[str]:
    if not isinstance(listed, Mapping):
        return listed
    items = []
    for key, value in listed.items():
        items += [f"{key} → {value}"] if isinstance(value, str) else [f"{other} → {key}" for other in value]
    return items


def _of_list(noun: str, old: list[str], new: list[str]) -> Iterator[str]:
    for verb, these, others in (("added", new, set(old)), ("removed", old, set(new))):
        if found := list(dict.fromkeys(item for item in these if item not in others)):
            yield (
                f"{verb} the {noun} '{found[0]}'"
                if len(found) == 1
                else f"{verb} {len(found):,} {noun}s: {_some(found)}"
            )


def _some(items: Iterable[str]) -> str:
    listed = list(items)
    more = f" and {len(listed) - MOST_NAMED:,} more" if len(listed) > MOST_NAMED else ""
    return ", ".join(f"'{item}'" for item in listed[:MOST_NAMED]) + more


def _shown(value: object) -> str:
    match value:
        case None:
            return "none"
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return f"{value:g}"
        case list():
            return _some(value)
        case dict():
            return "(" + ", ".join(f"{key}: {_shown(each)}" for key, each in value.items()) + ")"
    return f"'{value}'"
