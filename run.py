#!/usr/bin/env python3
"""Run Matchwell from this folder, with nothing installed but Python.

    python run.py serve     start Matchwell; any other `matchwell` command works the same way
    python run.py test      run the tests; further arguments go to pytest
    python run.py develop   only install, with the linters and the type checker

The first use installs what is needed into .venv, at the versions in constraints.txt.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
EXTRAS = ["team", "test", "dev"]  # Each includes those before it.
IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]  # A file's tests share servers.
WANTED = (ROOT / ".python-version").read_text().strip()  # The newest for which every library has a ready-made build.


def main(arguments):
    if not arguments:
        sys.exit(__doc__)
    if arguments[0] == "develop":
        install("dev")
        print(f"The tools are in {PROGRAMS}")
    elif arguments[0] == "test":
        install("test")
        os.chdir(ROOT)
        print("Compiling the engine, unless it is cached.", file=sys.stderr, flush=True)
        subprocess.call([PYTHON, "-m", "matching.engine.warm_up"])  # Or each of the tests' processes would.
        hand_over("pytest", [*IN_PARALLEL, *arguments[1:]])
    else:
        install("team")
        hand_over("matchwell", arguments)


def install(extra):
    """Bring .venv up to date. A receipt is written last, so an interrupted install is taken up again."""
    # The folder's path counts, because the installed programs hold it.
    recipe = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    digest, receipt = hashlib.sha256(recipe).hexdigest(), VENV / "installed"
    enough = [f"{digest} {name}" for name in EXTRAS[EXTRAS.index(extra) :]]
    if PYTHON.exists() and receipt.exists() and receipt.read_text() in enough:
        return
    print(f"Installing into {VENV}. This takes a minute or two, once.", file=sys.stderr, flush=True)
    if not (PYTHON.exists() and any(PROGRAMS.glob("pip*"))):
        step([*interpreter(), "-m", "venv", "--clear", VENV])
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    step([*pip, "--constraint", "constraints.txt", "--editable", f".[{extra}]"])
    receipt.write_text(enough[0])


def interpreter():
    """The wanted Python if this machine has it, or else this one."""
    for command in ([f"python{WANTED}"], ["py", f"-{WANTED}"]):
        if shutil.which(command[0]) and not subprocess.run([*command, "-V"], cwd=ROOT, capture_output=True).returncode:
            return command
    if sys.version_info[:2] < tuple(map(int, WANTED.split("."))):
        sys.exit(f"Matchwell needs Python {WANTED} or later; this is {sys.version.split()[0]}.")
    return [sys.executable]


def step(command):
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed, for the reason above. Run the same command to try again.")


def hand_over(program, arguments):
    command = [str(PROGRAMS / program), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl+C reaches both, and this one must wait for the other to tidy up.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
