"""Reviewers at once, on a real server and PostgreSQL, whose writers do not take turns by themselves."""

import re
from concurrent.futures import ThreadPoolExecutor

from tests.fixtures.programs import wait_for
from tests.fixtures.site import serving
from tests.fixtures.visitor import visit


def test_of_several_decisions_about_one_cluster_only_the_first_is_stored(tmp_path, postgres_url):
    with serving(tmp_path, MATCHWELL_DATABASE_URL=postgres_url) as server:
        visitor = visit(server)
        run = visitor.post("/projects/sample/").path
        wait_for(lambda: "Review clusters" in visitor.get(run).text, "the run", seconds=300)
        shown = re.findall(r'"pivot": (\d+), "seen": "(\w+)"', visitor.get(f"{run}review/").text)[:3]

        def decide(pivot, seen, do):
            return visitor.post(f"{run}review/", do=do, pivot=pivot, seen=seen)

        posts = [(pivot, seen, do) for pivot, seen in shown for do in ("approve", f"reject:{pivot}")]
        with ThreadPoolExecutor(len(posts)) as pool:
            answers = list(pool.map(decide, *zip(*posts, strict=True)))
        assert {answer.status for answer in answers} == {200}
        assert sum("has changed since you saw it" in answer.text for answer in answers) == 3
        assert visitor.get(f"{run}decisions/").text.count('value="undo:') == 3
