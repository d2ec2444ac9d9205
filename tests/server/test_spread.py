"""Dealing a job's chunks out, with a helper in this process that acts at chosen moments. No broker is needed."""

from collections import Counter
from itertools import count

import numpy as np
import pytest
from django.db import OperationalError
from django.utils import timezone

from benchmarks.invent import WEIGHTS, Inventor, rule
from kb.document import check
from matching import workers
from matching.engine.match import match_table
from matching.engine.options import MatchOptions
from matching.engine.work import Work
from matching.models import Share, Worker
from matching.spreading import dealer, helper, parcels

CHUNKS = range(50)


@pytest.fixture(autouse=True)
def eager(db, data_dir, monkeypatch):
    """Another worker is alive, and each share is one chunk a thread, dealt at the first chance."""
    Worker.objects.create(name="other", is_free=False)
    for name, value in {"ALONE_SECONDS": 0, "LOOK_SECONDS": 0, "SHARE_SECONDS": 1e-9}.items():
        monkeypatch.setattr(dealer, name, value)
    monkeypatch.setattr(helper, "IDLE_SECONDS", 0.002)
    monkeypatch.setattr(helper, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(workers, "_resting_until", 0)


@pytest.fixture
def helped(monkeypatch):
    """The shares that the helper has done."""
    done, do = [], helper._do
    monkeypatch.setattr(helper, "_do", lambda number, *rest: (do(number, *rest), done.append(number)))
    return done


def work_with(meanwhile, folder, threads=1):
    return Work(lambda stage, share: meanwhile(), threads, dealer.Spreader(folder))


def spread(meanwhile, folder):
    results = Counter(work_with(meanwhile, folder).spread(str, CHUNKS))
    assert set(results) == set(map(str, CHUNKS))
    assert (list(folder.iterdir()), Share.objects.count()) == ([], 0)
    return results


@pytest.mark.parametrize(
    ("weights", "exhaustive"), [(WEIGHTS, False), ({"street": 50, "email": 50}, False), (WEIGHTS, True)]
)
def test_a_helped_run_finds_the_same_links(data_dir, helped, monkeypatch, weights, exhaustive):
    monkeypatch.setattr("matching.engine.search.sweeps.ROWS_PER_CHUNK", 256)
    monkeypatch.setattr("matching.engine.search.lookalikes.QUERIES_PER_CHUNK", 100)
    inventor = Inventor(2500)
    table, options = inventor.with_copies(inventor.people()), MatchOptions(exhaustive=exhaustive)
    document = check({"name": "People", "domains": [{"name": name} for name in weights], "rules": [rule(weights, 65)]})
    alone = match_table(table, document, options)
    Worker.objects.update(seen=timezone.now())  # Compiling may have outlasted its lease.
    together = match_table(table, document, options, work=work_with(helper.help_out, data_dir, threads=2))
    assert len(helped) > 5
    assert len(alone.links[0].left) > 300
    assert all(map(np.array_equal, alone.links[0], together.links[0], strict=False))
    assert alone.members.equals(together.members)


def test_nothing_is_dealt_by_a_worker_that_is_alone(data_dir):
    Worker.objects.all().delete()
    spread(lambda: list(data_dir.iterdir()) and pytest.fail("a share was dealt"), data_dir)


def test_a_short_job_asks_nobody(data_dir, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(dealer, "ALONE_SECONDS", 60)
    with django_assert_num_queries(1):  # The test's own.
        spread(lambda: None, data_dir)


def test_shares_that_nobody_takes_are_done_once_by_their_dealer(data_dir):
    waiting = set()
    assert set(spread(lambda: waiting.add(Share.objects.count()), data_dir).values()) == {1}
    assert max(waiting) == dealer.OPEN_PER_WORKER


def test_shares_that_never_come_back_are_done_by_their_dealer(data_dir):
    taken = []
    spread(lambda: taken.append(helper._take("")), data_dir)
    assert any(taken)


def test_results_that_cannot_be_read_are_worked_out_again(data_dir, helped):
    def help_and_spoil():
        helper.help_out()
        for path in data_dir.glob("*/*.results"):
            path.write_bytes(path.read_bytes()[:-3])

    spread(help_and_spoil, data_dir)
    assert helped


def test_a_helper_of_another_version_does_nothing_and_rests(data_dir, helped, monkeypatch):
    def help_as_another_version():
        with monkeypatch.context() as patch:
            patch.setattr(parcels, "_VERSION", b"0.0\n")
            helper.help_out()

    spread(help_as_another_version, data_dir)
    workers.check_in()
    assert (helped, Worker.objects.get(name=workers.NAME).is_free) == ([], False)


def test_a_worker_with_a_job_of_its_own_helps_nobody(data_dir, helped):
    with workers.busy():
        spread(helper.help_out, data_dir)
    assert not helped


def test_a_job_outlasts_a_database_that_comes_and_goes(data_dir, helped, monkeypatch):
    look, calls = dealer._Dealer._look, count()

    def look_or_fail(self):
        if next(calls) % 3 == 0:
            raise OperationalError
        look(self)

    monkeypatch.setattr(dealer._Dealer, "_look", look_or_fail)
    monkeypatch.setattr(dealer, "connection", type("Kept", (), {"close": lambda: None}))
    spread(helper.help_out, data_dir)
    assert helped


def test_a_job_that_is_stopped_leaves_no_shares(data_dir):
    def stop_once_dealing():
        if Share.objects.exists():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        spread(stop_once_dealing, data_dir)
    assert (list(data_dir.iterdir()), Share.objects.count()) == ([], 0)
