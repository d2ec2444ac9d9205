"""Requests that fit the schema and name things that exist, which Schemathesis seldom happens upon."""

import json
import random

from tests.fixtures.projects import work_off
from tests.fixtures.team import one_of_everything

ROUNDS = 150
TEXTS = ["", "id", "name", "city", "both", "Quokkaton", "Quokka Bay", "a", "b", " | ", "%", "é\n", "Quokka index"]


def requests(world, rng):
    def some(**choices):
        return {name: rng.choice(each) for name, each in choices.items() if rng.random() < 0.3}

    def few(choices):
        return rng.choices(choices, k=rng.randrange(3))

    def one(**choices):
        return {name: rng.choice(each) for name, each in choices.items()}

    rows, names, shares = range(5), [*TEXTS[:4], None], [0, 0.5, 1, None]
    run = {kind: f"/runs/{each.current_run.pk}" for kind, each in world.projects.items()}
    mapping = {"mapping": [None, {rng.choice(TEXTS[1:5]): rng.choice(TEXTS[:4])}]}
    column = some(match=["exact"], weight=[-1, 0, 2], minimum=shares, numbers=["both"], domain=["city", "both", None])
    fuzzy = {"columns": [None, [one(column=TEXTS[1:5]) | column]], "threshold": shares, "delimiters": [*TEXTS, None]}
    settings = {
        "match": some(key=names, clusters=["overlapping", None], against=[None, some(key=names, **mapping)], **mapping),
        "cleanse": some(**mapping),
        "group": some(**fuzzy),
        "lookup": some(top=[0, 2, None], keep=[None, few(TEXTS[:4])], index_mode=["reuse", None], key=names, **fuzzy),
    }
    kind = rng.choice(list(settings))
    links = some(name=["New", None], table=[world.table.pk, None], knowledge_base=[world.kb.pk, None])
    links |= some(other_table=[world.table.pk, None]) if kind in ("match", "lookup") else {}
    described, project = {"kind": kind, "settings": settings[kind]} | links, f"/projects/{world.projects[kind].pk}"
    on_clusters = one(action=["approve", "reject", "split", "pivot", "merge", "same", "different"], row=rows)
    on_matches = one(action=["accept", "reject", "clear"], row=rows) | {"reference_rows": few(rows)}
    on_groups = one(action=["choose", "type", "drop", "merge"], spelling=rows, other=rows) | {"clean": few(TEXTS)}
    on_values = one(action=["approve", "reject", "undo"], domain=["city"], source=TEXTS[4:7]) | some(output=TEXTS)
    line = one(left=TEXTS[6:9], right=TEXTS[6:9], decision=["same", "different"])
    return [
        ("POST", "/projects", described | {"table": world.table.pk}),
        ("PATCH", project, described),
        ("POST", f"{project}/nightly-runs", some(force=[True])),
        ("POST", f"{run['match']}/clusters/decisions", on_clusters | {"others": few(rows)} | some(overrule=[True])),
        ("POST", f"{run['match']}/clusters/import", {"lines": [line]}),
        ("POST", f"{run['lookup']}/matches/decisions", on_matches),
        ("POST", f"{run['group']}/groups/decisions", on_groups),
        ("POST", f"{run['cleanse']}/values/decisions", on_values),
        ("POST", f"{run[kind]}/decisions/{world.decision.pk + rng.randrange(1, 30)}/undo", {}),
        ("POST", f"/indexes/{world.indexes[0].pk}/lookup", {"rows": [few(TEXTS)]}),
        ("GET", f"{run[kind]}/{rng.choice(['clusters', 'clusters/1', 'matches', 'groups', 'values?domain=city'])}", {}),
    ]


def test_no_plausible_request_is_a_server_error(db, data_dir, caplog):
    world, rng, statuses = one_of_everything(), random.Random(1), []
    for _ in range(ROUNDS):
        method, path, body = rng.choice(requests(world, rng))
        statuses.append(world.olga.generic(method, f"/api{path}", json.dumps(body), "application/json").status_code)
        work_off()
    assert "Traceback" not in caplog.text
    assert max(statuses) < 500
    assert sum(status < 300 for status in statuses) > ROUNDS / 4
