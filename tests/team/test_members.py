import pytest
from django.core.exceptions import PermissionDenied

from access.viewer import STRANGER, acting_as
from kb import drafts
from kb.models import Domain, KnowledgeBase
from matching import runs
from matching.models import Project
from tests.fixtures.projects import text_of
from tests.fixtures.team import one_of_everything, person


@pytest.fixture
def world(db, data_dir):
    return one_of_everything()


def members_of(project):
    return f"/members/projects/{project.pk}/"


def test_a_query_that_was_built_earlier_shows_what_its_runner_may_see(world):
    built = Domain.objects.values_list("name", flat=True)
    for viewer, names in [(world.olga.user.viewer, ["name", "city"]), (person("ben").user.viewer, []), (STRANGER, [])]:
        with acting_as(viewer):
            assert list(built.all()) == names


def test_sharing_a_project_with_what_it_needs_lets_an_operator_run_it(world):
    ben, project = person("ben"), world.projects["match"]
    world.olga.post(members_of(project), {"add": ben.user.pk})
    assert "not a member" in ben.post(f"/projects/{project.pk}/runs/new/").text
    assert "cannot run it without the table “Quokka shops”" in text_of(world.olga.get(members_of(project)))
    world.olga.post(members_of(project), {"add": ben.user.pk, "with_needs": "on"})
    assert ben.post(f"/projects/{project.pk}/runs/new/").status_code == 302
    assert project.latest_run.started_by == "ben"
    world.olga.post(members_of(project), {"remove": ben.user.pk})
    assert ben.get(project.latest_run.get_absolute_url()).status_code == 404


def test_nobody_shares_what_they_cannot_see(world):
    ben, project = person("ben"), world.projects["match"]
    project.members.add(ben.user)
    ben.post(members_of(project), {"add": ben.user.pk, "with_needs": "on"})
    assert list(world.table.members.all()) == list(world.kb.members.all()) == [world.olga.user]


def test_the_last_member_cannot_leave(world):
    response = world.olga.post(members_of(world.projects["match"]), {"remove": world.olga.user.pk}, follow=True)
    assert "You are its only member" in response.text
    assert world.projects["match"].members.count() == 1


def test_an_operator_cannot_publish_by_running_a_project(world):
    ben, draft = person("ben"), drafts.copy(world.kb)
    for thing in (world.table, draft):
        thing.members.add(ben.user)
    with acting_as(ben.user.viewer), pytest.raises(PermissionDenied, match="change or publish"):
        runs.start(Project(name="Mine", kind_name="match", table=world.table, knowledge_base=draft), "ben")
    assert (draft.latest_version, Project.objects.filter(name="Mine").exists()) == (None, False)


def test_a_refusal_does_not_name_other_peoples_projects(world):
    ben = person("ben", "editor")
    for thing in (world.table, world.kb):
        thing.members.add(ben.user)
    for path in (
        f"/tables/{world.table.pk}/",
        f"/tables/{world.table.pk}/delete/",
        f"/knowledge/{world.kb.pk}/delete/",
    ):
        text = ben.get(path).text
        assert ("work of which you are not a member" in text, "Quokka match" in text) == (True, False)


def test_two_editors_can_each_try_the_sample(db, data_dir):
    for name in ("ana", "ben"):
        assert person(name, "editor").post("/projects/sample/").status_code == 302
    assert [[user.username for user in kb.members.all()] for kb in KnowledgeBase.objects.all()] == [["ana"], ["ben"]]


def test_copying_values_into_a_knowledge_base_first_says_who_will_see_them(world):
    person("ada", "administrator"), person("nora")
    world.kb.members.add(person("ben").user)
    world.projects["cleanse"].members.add(person("cy").user)
    city, table = world.kb.domains.get(name="city"), world.table.pk
    for path in (
        f"/projects/discover/{world.kb.pk}/?table={table}&domain=name&column=name",
        f"/knowledge/{world.kb.pk}/domains/{city.pk}/values/import/?table={table}",
        f"/projects/profile/{table}/",
    ):
        assert "seen by ada, ben, olga . They may also appear in results that are seen by cy ." in text_of(
            world.olga.get(path)
        )
