import re
import runpy
from pathlib import Path

import pytest
import typer

from matchwell.cli import app, server
from tabular.errors import InputError

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "running.md").read_text(encoding="utf-8")


@pytest.fixture
def settings_from(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"MATCHWELL_{name}", value)
        return runpy.run_path(ROOT / "matchwell" / "settings.py")

    return read


def test_the_documented_settings_are_those_that_are_read():
    files = [
        path
        for package in ("matchwell", "matching", "kb", "tabular", "access")
        for path in (ROOT / package).rglob("*.py")
    ]
    read = {name for path in files for name in re.findall(r"MATCHWELL_[A-Z_]+", path.read_text(encoding="utf-8"))}
    assert read == set(re.findall(r"^\| `(MATCHWELL_[A-Z_]+)`", MANUAL, re.MULTILINE))


@pytest.mark.parametrize("name", [command.__name__.replace("_", "-") for command in server.COMMANDS])
def test_every_server_command_and_option_is_documented(name):
    [row] = re.findall(rf"^\| `matchwell {name}\b.*", MANUAL, re.MULTILINE)
    options = [parameter.opts[0] for parameter in typer.main.get_command(app).commands[name].params]
    assert sorted(option for option in options if option.startswith("--")) == sorted(re.findall(r"--[a-z-]+", row))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WORKER_JOBS", "two"),
        ("WORKER_JOBS", "0"),
        ("LOG_LEVEL", "loud"),
        ("WARM_UP", "maybe"),
        ("TIME_ZONE", "Mars/Olympus"),
        ("URL", "match.example.com"),
        ("URL", "https://example.com/matchwell"),
        ("URL", "https://"),
        ("DATABASE_URL", "mysql://ana:hunter2@example.com/matchwell"),
        ("DATABASE_URL", "postgresql://ana:hunter2/x@example.com/matchwell"),
        ("REDIS_URL", "localhost:6379"),
    ],
)
def test_a_bad_setting_is_refused_by_name_without_its_password(settings_from, name, value):
    with pytest.raises(InputError, match=f"^MATCHWELL_{name} ") as refusal:
        settings_from(**{name: value})
    assert "hunter2" not in str(refusal.value)


def test_an_https_address_is_trusted_and_makes_cookies_secure(settings_from):
    settings = settings_from(URL="https://Match.example.com/")
    assert "match.example.com" in settings["ALLOWED_HOSTS"]
    assert settings["CSRF_TRUSTED_ORIGINS"] == ["https://match.example.com"]
    assert settings["SESSION_COOKIE_SECURE"] is settings["CSRF_COOKIE_SECURE"] is True


def test_reading_the_settings_writes_nothing(settings_from, tmp_path):
    settings_from(DATA_DIR=str(tmp_path / "data"))
    assert list(tmp_path.iterdir()) == []


def test_two_servers_on_one_machine_keep_their_sessions_apart(settings_from, tmp_path):
    assert len({settings_from(DATA_DIR=str(tmp_path / name))["SESSION_COOKIE_NAME"] for name in "ab"}) == 2
