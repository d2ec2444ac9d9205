"""Every address, as a stranger, a non-member and each role. An address that these tables do not explain fails."""

import itertools
import json
import re
from contextlib import contextmanager

import pytest
from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from access.models import Guarded
from matching.kinds import KINDS
from tests.fixtures.shops import KNOWLEDGE
from tests.fixtures.team import SECRET, one_of_everything, person

NOBODYS = {"Worker", "Share", "Connection"}  # Models that have no members. A connection has grants.
OPEN = {"sign-in", "use-link", "team:health", "api:openapi-json", "api:openapi-view", "api:api-root"}
# What an operator may open among the knowledge base's pages, and may not elsewhere.
READS_KNOWLEDGE = re.compile(r"kb:(list|detail|export|versions?|version-export|values(-xlsx|-csv)?|\w+-rules)")
CHANGES_KNOWLEDGE = re.compile(
    r"kb:.*|matching:(sample|discover|\w+-teach|rule-warnings|suggest(-table)?|use-improved)"
)
# These show nothing until they are given more than a path, so 404 is their right answer to an administrator too.
NEED_MORE = re.compile(
    r"kb:(\w+-rule-edit|values-edit)|team:revoke-token|matching:use-improved|matching:regrouping|api:api-root"
)
# Parameters that name a part of something that the path has already named, or nobody's data.
PLAIN = {"row": [0], "a": [0], "b": [1], "spelling": [0], "place": [0], "number": [1], "token": ["x"], "kind": KINDS}
PLAIN |= {"name": ["matched"], "format": ["csv"]}
# What the API needs in order to get as far as looking for the thing that the path names, by the path's end.
BODIES = {
    "/draft": {"document": KNOWLEDGE},
    "project_id>": {"kind": "match"},
    "/clusters/decisions": {"action": "approve", "row": 0},
    "/clusters/import": {"lines": [{"left": "a", "right": "c", "decision": "same"}]},
    "/matches/decisions": {"action": "clear", "row": 0},
    "/groups/decisions": {"action": "choose", "spelling": 0},
    "/values/decisions": {"action": "reject", "domain": "city", "source": "Quokkaton"},
    "/lookup": {"rows": [["x"]]},
}


def ids(world):
    """What an id may name, by the word before it in the path."""
    kb = world.kb
    things = {
        ("projects",): world.projects.values(),
        ("runs",): world.runs.values(),
        ("exports", "regroupings"): [world.export],
        ("indexes",): world.indexes,
        ("tables", "profile", "suggest"): [world.table],
        ("knowledge", "knowledge-bases", "discover", "rule-preview", "rule-warnings"): [kb],
        ("domains",): kb.domains.filter(name="city"),
        ("composites",): kb.composites.all(),
        ("rules",): kb.rules.all(),
        ("decisions",): [world.decision],
        ("nightly-runs",): [world.nightly],
        ("connections",): [world.connection],
        ("users",): [world.olga.user],
        ("tokens",): world.olga.user.tokens.all(),
    }
    return {word: [each.pk for each in found] for words, found in things.items() for word in words}


def routes(resolver, prefix="/"):
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


def examples(route, known):
    choices = []
    for word, name in re.findall(r"([\w-]*)[/.]?<(?:\w+:)?(\w+)>", route):
        is_id = name == "pk" or name.endswith("_id")
        assert (word in known) if is_id else (name in PLAIN), f"Add <{name}> of {route} to ids() or PLAIN."
        choices.append(known[word] if is_id else PLAIN[name])
    return [re.sub(r"<[^>]+>", "{}", route).format(*values) for values in itertools.product(*choices)]


@pytest.fixture
def world(db, data_dir):
    world = one_of_everything()
    known = ids(world)
    world.routes = {route: examples(route, known) for route in routes(get_resolver())}
    # Any field that might choose a table, a knowledge base or a project names Olga's.
    world.fields = dict.fromkeys(["table", "source", "reference", "against", "other_table"], world.table.pk)
    world.fields |= {"kb": world.kb.pk, "knowledge_base": world.kb.pk, "project": world.projects["match"].pk}
    return world


def walk(world, client):
    """Each request's route, the name of its page and its response. What a request changes is undone."""
    session = client.session.session_key
    for route, paths in world.routes.items():
        is_api = route.startswith("/api/")
        body = json.dumps(next((body for end, body in BODIES.items() if route.endswith(end)), {}))
        for path, method in itertools.product(paths, ["get", "post", *(["put", "patch", "delete"] * is_api)]):
            with undone() as written:
                if is_api:
                    response = client.generic(method.upper(), f"{path}?value=x&domain=city", body, "application/json")
                else:
                    response = getattr(client, method)(path, world.fields)
                response.written, response.label = written - {"django_session", "matchwell_token"}, f"{method} {path}"
                response.body = response.getvalue().decode(errors="ignore").lower()
            client.cookies[settings.SESSION_COOKIE_NAME] = session
            yield route, resolve(path).view_name, response


@contextmanager
def undone():
    """Gives the names of the tables that are written to."""
    written = set()

    def note(execute, sql, *more):
        written.update(re.findall(r'^(?:INSERT.*?INTO|UPDATE|DELETE FROM) "(\w+)"', sql))
        return execute(sql, *more)

    with transaction.atomic(), connection.execute_wrapper(note):
        yield written
        transaction.set_rollback(True)


def share_everything(world, client):
    for thing in [world.table, world.kb, *world.projects.values(), *world.indexes]:
        thing.members.add(client.user)
    return client


def test_every_model_of_users_data_is_guarded():
    models = [model for app in ("matching", "kb", "tabular") for model in apps.get_app_config(app).get_models()]
    unguarded = {model.__name__ for model in models if not issubclass(model, Guarded)}
    assert unguarded <= NOBODYS, "Subclass access.models.Guarded."


def test_an_address_that_is_not_understood_fails():
    with pytest.raises(AssertionError, match="Add <pk> of /reports/"):
        examples("/reports/<int:pk>/", {"runs": [1]})


def test_a_stranger_is_sent_to_sign_in(world):
    for _, page, response in walk(world, Client()):
        assert SECRET not in response.body, response.label
        if page.startswith("api:") and page not in OPEN:
            assert response.status_code in (401, 405), response.label
        elif page not in OPEN:
            assert (response.status_code, response["Location"].split("?")[0]) == (302, "/sign-in/"), response.label
            assert not response.written, response.label


def test_a_non_member_finds_nothing(world):
    for route, page, response in walk(world, person("nora", "editor")):
        assert SECRET not in response.body, response.label
        if page.startswith("manage:"):
            assert response.status_code == 403, response.label
        elif re.search(r"(pk|_id)>", route):
            assert response.status_code in (404, 405), response.label
            assert not response.written, response.label


def test_a_member_of_projects_alone_cannot_reach_or_run_what_they_use(world):
    client = person("paul", "editor")
    for project in world.projects.values():
        project.members.add(client.user)
    for route, page, response in walk(world, client):
        if route.startswith(("/knowledge/", "/tables/", "/api/knowledge", "/api/tables", "/api/indexes")):
            assert SECRET not in response.body, response.label
        if page == "matching:start":
            assert response.status_code in (403, 405), response.label
        if page in ("matching:run", "matching:downloads"):
            assert response.status_code == 200, response.label


@pytest.mark.parametrize("role", ["operator", "editor"])
def test_a_member_does_what_their_role_allows(world, role):
    for route, page, response in walk(world, share_everything(world, person("mia", role))):
        is_editors = CHANGES_KNOWLEDGE.fullmatch(page) and not READS_KNOWLEDGE.fullmatch(page)
        if route.startswith("/api/knowledge-bases") and response.status_code not in (405, 422):
            is_editors = not response.label.startswith("get")
        if page.startswith("manage:") or (is_editors and role == "operator"):
            assert response.status_code == 403, response.label
        elif response.label.startswith("get") or role == "editor":
            assert response.status_code != 403, response.label
        if role == "operator":
            assert not [name for name in response.written if name.startswith("kb_")], response.label


def test_an_administrator_opens_everything_without_being_a_member(world):
    answered, seen = set(), ""
    for route, page, response in walk(world, person("ada", "administrator")):
        assert response.status_code != 403, response.label
        seen += response.body
        if response.status_code not in (404, 405) or NEED_MORE.fullmatch(page):
            answered.add(route)
    assert SECRET in seen
    assert [route for route, paths in world.routes.items() if paths and route not in answered] == []
