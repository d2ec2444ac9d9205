"""Fixtures that every folder of tests may use. Django starts only for tests outside the engine's folder."""

import os
import tempfile
from pathlib import Path

import pytest

pytest_plugins = ["tests.fixtures.services", "tests.fixtures.site", "tests.fixtures.browser"]


def pytest_configure(config: pytest.Config) -> None:
    # No test may reach the data of a real Matchwell on this machine.
    for name in [name for name in os.environ if name.startswith("MATCHWELL_")]:
        del os.environ[name]
    folder = tempfile.TemporaryDirectory(prefix="matchwell-tests-")
    config.add_cleanup(folder.cleanup)
    os.environ["MATCHWELL_DATA_DIR"] = folder.name
    Path(folder.name, "secret-key").write_text(os.urandom(32).hex())


def pytest_collectstart(collector: pytest.Collector) -> None:
    if isinstance(collector, pytest.Module) and "engine" not in Path(collector.nodeid).parts:
        from matchwell.startup import start_django

        start_django()
