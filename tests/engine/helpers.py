"""Short ways to state a knowledge base and a table, and to read a result."""

import polars as pl

import matchwell


def element(domain, weight=None, match="similar", **options):
    return {"domain": domain, "match": match, **({"weight": weight} if weight else {}), **options}


def rule(*elements, name=None, min_score=80):
    return {"name": name or "+".join(part["domain"] for part in elements), "min_score": min_score, "elements": elements}


def knowledge(*rules, must_agree=(), **domains):
    """Every domain that a rule names is plain text, unless it is described by keyword."""
    names = [part["domain"] for each in rules for part in each["elements"]]
    described = [{"name": name, **domains.get(name, {})} for name in dict.fromkeys([*names, *must_agree, *domains])]
    return {"name": "Test", "domains": described, "rules": rules, "must_agree": must_agree}


def table(columns, *rows):
    rows = [row if isinstance(row, tuple | list) else (row,) for row in rows]
    return pl.DataFrame(rows, dict.fromkeys(columns.split(), pl.String), orient="row")


def clusters(result):
    """The row positions of each cluster."""
    groups = result.matched.group_by("ClusterId").agg(pl.col("RecordId") - 1_000_000)["RecordId"].to_list()
    return sorted(sorted(group) for group in groups)


def found(rows, kb, **options):
    return clusters(matchwell.match(rows, kb, **options))


def score(left, right, domain=None, **options):
    """One element's score for two values."""
    from kb.document import check
    from matching.engine.preview import try_values

    document = check(knowledge(rule(element("value", 100, **options)), value=domain or {}))
    return try_values(document, {"value": left}, {"value": right})[0].elements[0].score
