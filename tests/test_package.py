import ast
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import inkdex

ROOT = Path(__file__).parents[1]
LAYERS = [
    "__main__",
    "cli",
    "web",
    "paperless",
    "__init__",
    "archive",
    "jobs",
    "export",
    "matching",
    "runtime",
    "methods",
    "store",
    "reading",
]
LAYERS += ["synthetic", "locations", "marks", "pixels", "errors"]
FRONTS = ("cli", "web", "paperless")  # they call only the public API
OFFLINE = """
import sys
sys.modules["torch"] = None
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("the network was used")
sys.addaudithook(refuse)
"""


def layers_imported_by(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for package, layer, *_ in (f"{prefix}{alias.name}.".split(".") for alias in node.names):
                if package == "inkdex":
                    yield layer if layer in LAYERS else "__init__"


def test_imports_point_down():
    for file in (ROOT / "src/inkdex").rglob("*.py"):
        layer = file.relative_to(ROOT / "src/inkdex").parts[0].removesuffix(".py")
        for target in layers_imported_by(file):
            assert LAYERS.index(target) >= LAYERS.index(layer), (file, target)
            assert layer not in FRONTS or target in (*FRONTS, "__init__"), (file, target)


def test_training_imports_no_benchmark():
    for file in (ROOT / "training").rglob("*.py"):
        assert not re.search(r"^\s*(from|import) benchmarks", file.read_text(), re.MULTILINE), file


def test_only_one_module_reads_the_thresholds_of_a_match():
    readers = {
        file.relative_to(ROOT / "src/inkdex").as_posix()
        for file in (ROOT / "src/inkdex").rglob("*.py")
        if "thresholds[" in file.read_text()
    }
    assert readers == {"matching/decision.py"}


def test_every_public_name_can_be_imported():
    assert all(getattr(inkdex, name) is not None for name in inkdex.__all__)
    assert len(inkdex.__all__) > 40


def test_telemetry_is_off_before_onnxruntime_loads():
    script = "import inkdex, os, sys\n"
    script += "print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    env = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=env).split() == [
        b"1",
        b"False",
    ]


def test_the_wheel_runs_the_demo_offline_without_pytorch(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 25e6
    site = tmp_path / "site"
    zipfile.ZipFile(wheel).extractall(site)
    assert (site / "inkdex/py.typed").exists()
    (site / "sitecustomize.py").write_text(OFFLINE)
    env = os.environ | {"PYTHONPATH": str(site)}
    lines = subprocess.check_output(
        [sys.executable, "-m", "inkdex", "demo", "--json"], cwd=tmp_path, env=env
    )
    matches = [hit["kind"] for hit in map(json.loads, lines.splitlines()) if hit["match"]]
    assert matches == ["logo"] * 4 + ["signature"] * 3 + ["stamp"] * 3
    assert (tmp_path / "inkdex-demo/hits.png").exists()
