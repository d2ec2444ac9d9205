import logging

import polars as pl
import pytest

from matching import tasks
from matching.models import Connection, NightlyRun, Project
from tabular.database_writer import write_database
from tabular.models import Upload
from tabular.options import ReadOptions
from tabular.read import read_table
from tests.fixtures.projects import text_of, work_off
from tests.fixtures.shops import KNOWLEDGE, SHOPS
from tests.fixtures.team import call, person, saved_connection

MORE = pl.concat([SHOPS, SHOPS[2:].with_columns(pl.col("id") + "2")])  # Its match rate is 100%, against 50%.


class Night:
    """Ana's project, which matches the table `shops` and writes the table `clean`."""

    def __init__(self, url):
        self.url, self.ana = url, person("ana", "editor")
        self.fill(SHOPS)
        self.connection = saved_connection("Sales", url, [self.ana.user], [self.ana.user])
        table = call(self.ana, "POST", f"/connections/{self.connection.pk}/tables", {"table": "shops"})["id"]
        kb = call(self.ana, "POST", "/knowledge-bases", {"document": KNOWLEDGE})["id"]
        described = call(self.ana, "POST", "/projects", {"kind": "match", "table": table, "knowledge_base": kb})
        self.project, self.path = Project.objects.get(), f"/projects/{described['id']}"
        self.run()
        self.plan()

    def fill(self, rows):
        write_database({"shops": rows}, self.url, "replace")

    def plan(self, **changes):
        target = {"connection": self.connection.pk, "tables": {"survivors": "clean"}, "if_exists": "replace"}
        call(self.ana, "PUT", f"{self.path}/nightly-plan", target | changes)

    def start(self, **options):
        return NightlyRun.objects.get(pk=call(self.ana, "POST", f"{self.path}/nightly-runs", options)["id"])

    def run(self, **options):
        job = self.start(**options)
        work_off()
        job.refresh_from_db()
        return job

    def written(self):
        return len(read_table(self.url, ReadOptions(table="clean")))


@pytest.fixture
def night(db, data_dir, tmp_path):
    return Night(f"sqlite:///{tmp_path}/sales.db")


def test_a_night_reads_and_writes_postgresql_and_shows_its_password_nowhere(db, data_dir, postgres_url, caplog):
    caplog.set_level(logging.DEBUG)
    night, ada = Night(postgres_url), person("ada", "administrator")
    night.fill(SHOPS.with_columns(city=pl.lit("Leeds")))
    assert night.run().summary == {"match_rate": 50, "written": {"clean": 3}}
    assert set(read_table(postgres_url, ReadOptions(table="clean"))["city"]) == {"Leeds"}

    password, page = postgres_url.split(":")[2].partition("@")[0], f"/manage/connections/{night.connection.pk}/"
    wrong = {"name": "Sales", "password": f"{password}@/?", "readers": night.ana.user.pk, "writers": night.ana.user.pk}
    shown = [ada.get(page).text, ada.post(page, wrong, follow=True).text, night.run().failure]
    shown += [ada.post(page, {"name": "", "url": postgres_url}).text, ada.get("/activity/").text]
    assert "password authentication failed" in shown[1]
    assert "password authentication failed" in shown[2]
    assert password not in "".join(shown) + caplog.text + str(list(Connection.objects.values()))


@pytest.mark.parametrize(
    ("rows", "words"),
    [(SHOPS.clear(), "is now empty"), (SHOPS.drop("city"), "lost the column 'city'"), (MORE, "50.0% to 100.0%")],
    ids=["empty", "column", "rate"],
)
def test_a_suspect_source_is_refused_night_after_night_until_it_is_forced(night, rows, words):
    night.plan(if_exists="append")
    assert night.run().is_done
    night.fill(rows)
    for job in (night.run(), night.run()):
        assert (job.state, job.was_refused, words in job.failure, night.written()) == ("failed", True, True, 3)
    forced = night.run(force=True)
    assert night.written() == 3 + forced.summary["written"]["clean"]


def test_a_forced_rate_becomes_the_usual_one(night):
    night.fill(MORE)
    assert [night.run().is_done, night.run(force=True).is_done, night.run().is_done] == [False, True, True]


def test_a_file_does_not_displace_the_database(night):
    given = {"table": night.project.table_id}
    assert "takes no file" in call(night.ana, "POST", f"{night.path}/nightly-runs", given, status=400)["detail"]


def test_the_source_is_never_the_target(night):
    night.plan(tables={"survivors": "SHOPS"})
    assert "also an input" in night.run().failure


def test_a_member_needs_the_grants_to_start_or_redirect_a_night(night):
    ben = person("ben")
    night.ana.post(f"/members/projects/{night.project.pk}/", {"add": ben.user.pk, "with_needs": "on"})
    assert "may not read" in call(ben, "POST", f"{night.path}/nightly-runs", status=403)["detail"]
    night.connection.readers.add(ben.user)
    assert "may not write" in call(ben, "POST", f"{night.path}/nightly-runs", status=403)["detail"]
    call(ben, "PUT", f"{night.path}/nightly-plan", {"refuses_empty": False}, status=403)
    assert ben.post(f"{night.path}/nightly/", {}).status_code == 403
    source = {"query": "DELETE FROM shops RETURNING id"}
    assert "readonly" in call(ben, "POST", f"/connections/{night.connection.pk}/tables", source, status=400)["detail"]


def test_a_grant_that_is_withdrawn_while_the_job_waits_counts(night):
    job = night.start()
    night.connection.writers.clear()
    work_off()
    job.refresh_from_db()
    assert ("may not write" in job.failure, job.run) == (True, None)


def test_a_deleted_connection_or_a_new_secret_key_fails_with_the_cause(night, settings):
    settings.SECRET_KEY = "another"
    assert "another secret key" in call(night.ana, "POST", f"{night.path}/nightly-runs", status=400)["detail"]
    night.connection.delete()
    assert "has been deleted" in call(night.ana, "POST", f"{night.path}/nightly-runs", status=400)["detail"]


def test_a_night_that_is_delivered_twice_or_interrupted_appends_once(night):
    night.plan(if_exists="append")
    job = night.run()
    tasks.perform("matching.NightlyRun", job.pk)
    NightlyRun.objects.filter(pk=job.pk).update(state="queued")  # As if its worker had died just after writing.
    work_off()
    job.refresh_from_db()
    assert (night.written(), "interrupted while writing" in job.failure) == (3, True)


def test_one_night_at_a_time_and_it_can_be_stopped(night):
    job = night.start()
    assert "still going" in call(night.ana, "POST", f"{night.path}/nightly-runs", status=400)["detail"]
    person("ada", "administrator").post(f"{night.path}/nightly/stop/")
    work_off()
    assert call(night.ana, "GET", f"/nightly-runs/{job.pk}")["state"] == "cancelled"


def test_old_nights_and_a_deleted_project_leave_nothing_on_disk(night, data_dir, django_capture_on_commit_callbacks):
    def on_commit():
        return django_capture_on_commit_callbacks(execute=True)

    night.plan(runs_kept=2)
    for city in ("Ayr", "Bath", "Cork"):
        night.fill(SHOPS.with_columns(city=pl.lit(city)))
        assert night.run().is_done
    assert (night.project.runs.count(), Upload.objects.count()) == (2, 3)
    assert "nothing else uses" not in night.ana.get(f"{night.path}/delete/").text
    kept = {table.folder for table in Upload.objects.all()} - {Upload.objects.last().folder}
    with on_commit():
        night.ana.post(f"{night.path}/delete/")
    assert (Upload.objects.count(), any(folder.exists() for folder in kept)) == (1, False)
    assert list((data_dir / "projects").iterdir()) == []


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("sqlite:///{data}/matchwell.sqlite3", "its own data"),
        ("sqlite:///sales.db", "full path"),
        ("Server=db;Password=hunter2", "not a database URL"),
    ],
)
def test_an_unfit_url_is_refused_and_not_repeated(client, data_dir, url, words):
    page = client.post("/manage/connections/new/", {"name": "Ours", "url": url.format(data=data_dir)})
    assert (words in text_of(page), "hunter2" in page.text, Connection.objects.exists()) == (True, False, False)
