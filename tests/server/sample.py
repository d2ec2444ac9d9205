"""The sample project, as proof that a server's pages, queue and worker all work."""

import csv
import io

from tests.fixtures.programs import wait_for

COMPILING_SECONDS = 600


def start_sample(visitor):
    """Returns the path of its run."""
    return visitor.post("/projects/sample/").path


def check_sample(visitor, run):
    def over():
        page = visitor.get(run)
        assert page.status == 200
        assert "This run failed" not in page.text, page.text
        return visitor.get(f"{run}downloads/").status == 200

    wait_for(over, "the sample to be matched", COMPILING_SECONDS)
    matched = list(csv.DictReader(io.StringIO(visitor.get(f"{run}downloads/matched.csv").text)))
    assert 0 < len({row["ClusterId"] for row in matched}) <= len(matched) / 2
