"""Fixtures that every folder of tests may use."""

import os
import tempfile

import pytest

from matchwell import data_folder
from matchwell.startup import start_django

pytest_plugins = ["tests.fixtures.services", "tests.fixtures.site", "tests.fixtures.browser"]


def pytest_configure(config):
    # No test may reach the data of a real Matchwell on this machine.
    for name in [name for name in os.environ if name.startswith("MATCHWELL_")]:
        del os.environ[name]
    folder = tempfile.TemporaryDirectory(prefix="matchwell-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    os.environ["MATCHWELL_DATA_DIR"] = folder.name
    (data_folder.location() / data_folder.KEY_FILE).write_text(os.urandom(32).hex())
    start_django()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skip_in_ci((yield))


def _no_skip_in_ci(report):
    """CI installs all that the tests need, so a skip there would hide a broken set-up."""
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI. {report.longrepr[2]}"
    return report
