"""Set up .venv and a browser, then lint, type-check and test. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*command: object) -> None:
    print("$", *command, flush=True)
    if status := subprocess.call([*map(str, command)], cwd=ROOT):
        sys.exit(status)


def install_chromium() -> None:
    """As root on Debian, from apt; anywhere else, Playwright's own build."""
    if Path("/etc/debian_version").exists() and os.geteuid() == 0:
        subprocess.call(["apt-get", "update", "-qq"])
        subprocess.call(["apt-get", "install", "-qq", "--no-install-recommends", "chromium"])
    if not shutil.which("chromium"):
        run(PYTHON, "-m", "playwright", "install", "chromium")


if not PYTHON.exists():
    venv.create(ROOT / ".venv", with_pip=True)
run(PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]")
if not shutil.which("chromium"):
    install_chromium()
run(PYTHON, "-m", "ruff", "check", ".")
run(PYTHON, "-m", "ruff", "format", "--check", ".")
run(PYTHON, "-m", "mypy")
run(PYTHON, "-m", "pytest", "--numprocesses=2", "--dist=loadfile", *sys.argv[1:])
