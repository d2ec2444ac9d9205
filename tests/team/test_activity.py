import pytest

from matching import runs
from matching.models import Worker
from tabular.models import Upload
from tests.fixtures.projects import text_of
from tests.fixtures.team import one_of_everything, person


@pytest.fixture
def world(db, data_dir):
    return one_of_everything()


def test_it_says_who_ran_and_published_what_with_each_steps_time(world):
    page = world.olga.get("/activity/")
    assert [kind for kind, *_ in page.context["rows"]] == ["nightly", "run", "run", "run", "run", "version"]
    assert "olga Quokka rules, version 1 Published" in text_of(page)
    for step, _ in world.runs["match"].steps:
        assert step in text_of(page)
    assert len(world.runs["match"].steps) > 3
    for query, count in [({"show": "failed"}, 1), ({"show": "published"}, 1), ({"who": "olga"}, 6), ({"who": "x"}, 0)]:
        assert len(world.olga.get("/activity/", query).context["rows"]) == count


def test_an_administrator_stops_anyones_run(world):
    run, ada = runs.start(world.projects["match"], "olga"), person("ada", "administrator")
    assert f"/projects/runs/{run.pk}/cancel/" in ada.get("/activity/?show=active").text
    ada.post(f"/projects/runs/{run.pk}/cancel/")
    assert not ada.get("/activity/?show=active").context["rows"]


def test_deleting_projects_with_their_tables_empties_the_disk(world, data_dir, django_capture_on_commit_callbacks):
    *others, last = sorted(world.projects.values(), key=lambda project: project.kind_name)
    with django_capture_on_commit_callbacks(execute=True):
        world.olga.post(f"/projects/indexes/{world.indexes[0].pk}/delete/")
        for project in others:
            world.olga.post(f"/projects/{project.pk}/delete/", {"with_tables": "on"})
        assert Upload.objects.exists()
        assert "nothing else uses: Quokka shops" in world.olga.get(f"/projects/{last.pk}/delete/").text
        world.olga.post(f"/projects/{last.pk}/delete/", {"with_tables": "on"})
    assert [path for path in data_dir.rglob("*") if path.is_file()] == []


def test_health_fails_without_a_worker_or_a_data_folder(client, data_dir):
    assert (client.get("/health/").status_code, client.get("/health/").json()["workers"]) == (503, 0)
    Worker("one").save()
    well = {"status": "ok", "database": "ok", "broker": "ok", "data_folder": "ok", "workers": 1}
    assert client.get("/health/").json() == well
    data_dir.rmdir()
    assert client.get("/health/").json() == well | {"status": "failing", "data_folder": "failing"}
