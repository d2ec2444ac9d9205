"""A draft's domains, composites and rules: from rows to the document's plain data, and back."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Max

from kb import document
from kb.models import Composite, Domain, Element, KnowledgeBase, Member, Rule

Part = Domain | Composite | Rule
Data = dict[str, Any]


def draft_data(kb: KnowledgeBase) -> Data:
    # Fresh queries, since rows that the caller prefetched would hide a change.
    domains = Domain.objects.filter(knowledge_base=kb)
    composites = Composite.objects.filter(knowledge_base=kb).prefetch_related("members__domain")
    rules = Rule.objects.filter(knowledge_base=kb).prefetch_related("elements__domain", "elements__composite")
    return {
        "name": kb.name,
        "domains": [part_data(domain) for domain in domains],
        "composites": [part_data(composite) for composite in composites],
        "rules": [part_data(rule) for rule in rules],
        "must_agree": [part.name for parts in (domains, composites) for part in parts if part.must_agree],
        "clusters": kb.clusters,
    }


def part_data(part: Part) -> Data:
    match part:
        case Domain():
            data = {key: getattr(part, key) for key in document.Domain.model_fields}
            return data | {"linked_to": part.linked_to and part.linked_to.name, "kind": part.kind or None}
        case Composite():
            names = {member.domain_id: member.domain.name for member in part.members.all()}
            data = {key: getattr(part, key) for key in ("name", "parse", "delimiter")}
            return data | {"domains": list(names.values()), "rules": _with_domains(part.rules, names)}
        case Rule():
            elements = [_element_data(element) for element in part.elements.all()]
            return {"name": part.name, "min_score": part.min_score, "elements": elements}


def editable_data(part: Part) -> Data:
    """The part's data, with what a document says of it elsewhere."""
    return part_data(part) | ({} if isinstance(part, Rule) else {"must_agree": part.must_agree})


def store(part: Part, data: Data) -> None:
    """Write data that a document has accepted into a new or existing part."""
    kb = part.knowledge_base
    for key in data.keys() - {"domains", "elements", "linked_to"}:
        setattr(part, key, data[key])
    if isinstance(part, Domain):
        part.kind = part.kind or ""
        part.linked_to = kb.domains.get(name=data["linked_to"]) if data.get("linked_to") else None
    if isinstance(part, Composite):
        part.rules = _with_domains(data["rules"], dict(kb.domains.values_list("name", "pk")))
    if isinstance(part, Rule) and not part.pk:
        part.position = kb.rules.aggregate(last=Max("position", default=0))["last"] + 1
    part.save()
    match part:
        case Composite():
            part.members.all().delete()
            for name in data["domains"]:
                Member.objects.create(composite=part, domain=kb.domains.get(name=name))
        case Rule():
            part.elements.all().delete()
            for element in data["elements"]:
                _store_element(part, element)


def _with_domains(rules: list[Data], domains: Mapping[Any, Any]) -> list[Data]:
    """Cross-domain rules with names for ids, or ids for names."""
    return [
        rule | {side: rule[side] | {"domain": domains[rule[side]["domain"]]} for side in ("if", "then")}
        for rule in rules
    ]


def _element_data(element: Element) -> Data:
    options = {key: getattr(element, key) for key in document.Element.model_fields}
    options["levels"] = dict(sorted(element.levels.items(), key=lambda level: float(level[0])))
    return options | {"domain": str(element.domain or element.composite), "tolerance": element.tolerance or None}


def _store_element(rule: Rule, data: Data) -> None:
    kb = rule.knowledge_base
    columns = {
        "domain": kb.domains.filter(name=data["domain"]).first(),
        "composite": kb.composites.filter(name=data["domain"]).first(),
        "tolerance": data.get("tolerance") or "",
    }
    Element.objects.create(rule=rule, **data | columns)
