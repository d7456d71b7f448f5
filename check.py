"""Set up .venv, then lint, type-check and test. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STEPS = [
    ["pip", "install", "--quiet", "--editable", ".[dev]"],
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["pytest", *sys.argv[1:]],
]

if not PYTHON.exists():
    venv.create(ROOT / ".venv", with_pip=True)
for step in STEPS:
    print("$", *step, flush=True)
    if status := subprocess.call([PYTHON, "-m", *step], cwd=ROOT):
        sys.exit(status)
