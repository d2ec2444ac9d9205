import subprocess
import sys


def test_the_command_starts_without_the_server_libraries():
    script = "import sys, matchwell.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "matchwell.cli.server" in loaded
    assert {"django", "celery", "sqlalchemy", "waitress"}.isdisjoint(loaded)
