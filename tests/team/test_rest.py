import io
import re
from datetime import timedelta

import polars as pl
import pytest
from django.contrib.staticfiles import finders
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from access.models import User
from matching.lookup import indexes
from matching.models import StoredIndex
from matchwell.models import Token
from tests.fixtures.projects import work_off
from tests.fixtures.shops import KNOWLEDGE, SHOPS
from tests.fixtures.team import call, person


@pytest.fixture
def ana(db, data_dir):
    return person("ana", "editor")


def upload(client, rows=SHOPS, **fields):
    content = rows if isinstance(rows, str) else rows.write_csv()
    response = client.post("/api/tables", {"file": SimpleUploadedFile("shops.csv", content.encode()), **fields})
    assert response.status_code == 201, response.text
    return response.json()["id"]


def knowledge(client):
    return call(client, "POST", "/knowledge-bases", {"document": KNOWLEDGE})["id"]


def finished(client, kind, **described):
    """The path of a new project's first run."""
    project = call(client, "POST", "/projects", {"kind": kind, "table": upload(client)} | described)
    run = call(client, "POST", f"/projects/{project['id']}/runs", status=202)
    work_off()
    assert call(client, "GET", f"/runs/{run['id']}")["state"] == "done"
    return f"/runs/{run['id']}"


def downloaded(client, run, name):
    return pl.read_parquet(io.BytesIO(client.get(f"/api{run}/downloads/{name}?format=parquet").getvalue()))


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(ana):
    secret = ana.post("/account/", {"name": "Nightly", "days": 30}).context["secret"]
    script, token = Client(headers={"Authorization": f"Bearer {secret}"}), Token.objects.get(name="Nightly")
    assert secret not in ana.get("/account/").text + str(vars(token))
    call(script, "GET", "/projects")
    call(Client(headers={"Authorization": f"Bearer {token.secret_hash}"}), "GET", "/projects", status=401)
    assert script.get("/projects/").status_code == 302
    ana.post(f"/account/tokens/{token.pk}/revoke/")
    call(script, "GET", "/projects", status=401)


def test_neither_a_session_nor_an_expired_or_barred_users_token_will_do(ana):
    assert ana.get("/api/projects", headers={"Authorization": ""}).status_code == 401
    Token.objects.update(expires=timezone.now() - timedelta(seconds=1))
    call(ana, "GET", "/projects", status=401)
    ben = person("ben")
    ben.user.is_active = False
    ben.user.save()
    call(ben, "GET", "/projects", status=401)


def test_a_mistyped_address_is_answered_in_json(ana):
    assert "/api/docs" in call(ana, "GET", "/projects/", status=404)["detail"]


def test_the_documentation_needs_no_other_site(db):
    assets = re.findall(r'(?:src|href)="([^"]+)"', Client().get("/api/docs").text)
    assert assets
    assert [asset for asset in assets if not finders.find(asset.removeprefix("/static/"))] == []


def test_a_draft_is_read_replaced_and_published(ana):
    kb = f"/knowledge-bases/{knowledge(ana)}"
    draft = call(ana, "GET", f"{kb}/draft")
    draft["document"]["rules"][0]["min_score"] = 90
    call(ana, "PUT", f"{kb}/draft", draft)
    assert "changed the draft" in call(ana, "PUT", f"{kb}/draft", draft, status=400)["detail"]
    assert call(ana, "POST", f"{kb}/versions")["published_by"] == "ana"
    assert call(ana, "GET", f"{kb}/versions/1")["rules"][0]["min_score"] == 90
    call(ana, "DELETE", kb, status=204)


def test_a_new_version_of_a_file_is_read_like_the_old(ana):
    first = upload(ana, "007;a,b\n", header_row=0, separator=";", name="Codes")
    second = upload(ana, "010;c,d\n", like=first)
    assert call(ana, "GET", f"/tables/{second}")["name"] == "Codes"
    assert [list(row.values()) for row in call(ana, "GET", f"/tables/{second}/rows")["items"]] == [["010", "c,d"]]


def test_a_match_is_reviewed_and_downloaded(ana):
    run = finished(ana, "match", knowledge_base=knowledge(ana))
    [cluster] = call(ana, "GET", f"{run}/clusters")["items"]
    assert sorted(member["cells"]["id"] for member in cluster["members"]) == ["a", "b"]
    merged = call(ana, "POST", f"{run}/clusters/decisions", {"action": "merge", "row": 0, "others": [3]})
    stale = {"action": "approve", "row": 0, "seen": cluster["seen"]}
    assert "has changed" in call(ana, "POST", f"{run}/clusters/decisions", stale, status=400)["detail"]
    assert sorted(downloaded(ana, run, "matched")["id"]) == ["a", "b", "d"]
    call(ana, "POST", f"{run}/decisions/{merged['id']}/undo")
    call(ana, "POST", f"{run}/clusters/import", {"lines": [{"left": "c", "right": "d", "decision": "same"}]})
    assert [each["size"] for each in call(ana, "GET", f"{run}/clusters")["items"]] == [2, 2]
    assert call(ana, "GET", f"{run}/decisions")["count"] == 3


def test_a_change_leaves_the_other_settings_as_they_were(ana):
    settings = {"key": "", "mapping": {"name": "city"}, "min_score": 90, "against": {"key": "", "across_only": True}}
    links = {"table": upload(ana), "other_table": upload(ana), "knowledge_base": knowledge(ana)}
    project = call(ana, "POST", "/projects", {"kind": "match", "settings": settings, **links})
    assert (project["settings"]["mapping"], project["settings"]["against"]["across_only"]) == ({"name": "city"}, True)
    changed = call(ana, "PATCH", f"/projects/{project['id']}", {"kind": "match", "settings": {"clusters": "chained"}})
    assert changed == project | {"settings": project["settings"] | {"clusters": "chained"}}


@pytest.mark.parametrize(
    ("kind", "given", "status", "words"),
    [
        ("match", {"key": "code"}, 400, "code is not one of"),
        ("match", {"mapping": {"name": "title"}}, 400, "title is not one of"),
        ("match", {"mapping": {"title": "name"}}, 400, "names 'title'"),
        ("match", {"min-score": 90}, 422, "min-score"),
        ("group", {}, 400, "settings.columns"),
        ("group", {"columns": [{"column": "title"}]}, 400, "title"),
        ("lookup", {"columns": [{"column": "name"}]}, 400, "Reference"),
        ("cleanse", {"mapping": {"city": "a\0b"}}, 400, "Cannot parse"),
    ],
)
def test_bad_settings_are_named(ana, kind, given, status, words):
    described = {"kind": kind, "table": upload(ana), "knowledge_base": knowledge(ana), "settings": given}
    assert words in call(ana, "POST", "/projects", described, status=status)["detail"]


def test_a_project_cannot_name_someone_elses_table(ana):
    described = {"kind": "group", "table": upload(ana), "settings": {"columns": [{"column": "name"}]}}
    assert "valid choice" in call(person("ben"), "POST", "/projects", described, status=400)["detail"]


def test_a_lookup_is_reviewed_and_its_index_answers_at_once(ana):
    settings = {"columns": [{"column": "name"}], "index_mode": "store", "index_name": "Shops", "keep": ["id"]}
    run = finished(ana, "lookup", other_table=upload(ana, SHOPS[[0, 2]]), settings=settings)
    assert [each["row"] for each in call(ana, "GET", f"{run}/matches", match="none")["items"]] == [3]
    call(ana, "POST", f"{run}/matches/decisions", {"action": "accept", "row": 3, "reference_rows": [1]})
    assert downloaded(ana, run, "rows")["id_ref"].to_list() == ["a", "a", "c", "c"]
    [index] = call(ana, "GET", "/indexes")["items"]
    path = f"/indexes/{index['id']}/lookup"
    [found] = call(ana, "GET", path, value="QUOKKA BAKERY")
    assert (found["id"], found["_Similarity"], found["_Match"]) == ("a", 1, "perfect")
    many = call(ana, "POST", path, {"rows": [["Quokka Motors, Fife"], ["zzz"]]})
    assert [row["id"] for row in many] == ["c", None]


def test_every_change_reaches_the_very_next_lookup(ana, monkeypatch):
    monkeypatch.setattr("matchwell.rest.remembered.monotonic", lambda: 0)  # Nothing is forgotten through age.
    settings = {"columns": [{"column": "name"}], "index_mode": "store", "index_name": "Shops"}
    finished(ana, "lookup", other_table=upload(ana, SHOPS[[0]]), settings=settings)
    stored, token = StoredIndex.objects.get(), Token.objects.get()
    path = f"/indexes/{stored.pk}/lookup"

    def ask(status=200, client=ana):
        return call(client, "GET", path, status=status, value=SHOPS["name"][2], threshold=1)

    assert ask()[0]["id"] is None
    upload(ana, SHOPS[[2]])
    indexes.rebuild(stored)
    assert ask()[0]["id"] == "c"
    ask(404, person("ben"))
    stored.members.clear()
    ask(404)
    user = User.objects.filter(pk=token.user_id)
    for change, status in [({"role": "administrator"}, 200), ({"is_active": False}, 401), ({"is_active": True}, 200)]:
        user.update(**change)
        ask(status)
    user.update(role="editor")
    ask(404)
    stored.members.add(token.user)
    for days, status in [(-1, 401), (1, 200)]:
        Token.objects.update(expires=timezone.now() + timedelta(days))
        ask(status)
    call(ana, "GET", f"/indexes/{2**63}/lookup", status=404, value="a")
    token.delete()
    ask(401)


def test_an_index_cannot_be_overwritten_by_a_non_member_who_chose_its_name_first(ana):
    ben, settings = person("ben"), {"columns": [{"column": "name"}], "index_mode": "store", "index_name": "Shops"}
    links = {"table": upload(ben), "other_table": upload(ben)}
    his = call(ben, "POST", "/projects", {"kind": "lookup", "settings": settings, **links})
    finished(ana, "lookup", other_table=(reference := upload(ana)), settings=settings)
    run = call(ben, "POST", f"/projects/{his['id']}/runs")
    work_off()
    assert "not a member of the index" in call(ben, "GET", f"/runs/{run['id']}")["failure"]
    assert StoredIndex.objects.get().reference_id == reference


def test_a_grouping_is_reviewed(ana):
    run = finished(ana, "group", settings={"columns": [{"column": "name"}]})
    [group] = call(ana, "GET", f"{run}/groups")["items"]
    typed = {"action": "type", "spelling": group["spellings"][0]["id"], "clean": ["The Bakery"]}
    decision = call(ana, "POST", f"{run}/groups/decisions", typed)
    assert downloaded(ana, run, "rows")["name_clean"][:2].to_list() == ["The Bakery"] * 2
    call(ana, "POST", f"{run}/decisions/{decision['id']}/undo")
    assert call(ana, "GET", f"{run}/groups")["items"] == [group]


def test_a_cleansing_is_reviewed(ana):
    run = finished(ana, "cleanse", knowledge_base=knowledge(ana))
    assert call(ana, "GET", f"{run}/values", domain="city")["count"] == 3
    verdict = {"action": "approve", "domain": "city", "source": "Quokka Bay", "output": "Bayside"}
    assert call(ana, "POST", f"{run}/values/decisions", verdict)["status"] == "Corrected"
    assert downloaded(ana, run, "outputs")["city"][3] == "Bayside"
