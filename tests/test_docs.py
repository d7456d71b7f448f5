import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from servers import serving

import inkdex
from inkdex.cli import app

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.glob("*.md")]


def examples(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))


def shell(script, folder, **variables):
    prologue = f'inkdex() {{ "{sys.executable}" -m inkdex "$@"; }}\n'
    env = os.environ | variables
    return subprocess.check_output(["sh", "-ec", prologue + script], cwd=folder, env=env, text=True)


def test_the_how_to_runs(tmp_path):
    output = shell(examples("howto.md", "sh"), tmp_path)
    assert "signature.png: 3 matching pages" in output
    assert output.count("consistent") == 3
    assert len(list((tmp_path / "filed/Head office").iterdir())) == 4
    assert all((tmp_path / name).exists() for name in ("groups.png", "signed.csv", "shape.html"))


def test_the_python_example_runs(tmp_path):
    script = examples("python.md", "python")
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output.count("True letter-") == 4
    assert output.endswith("4 letters from head office\n")


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_http_examples_run(tmp_path):
    with serving(inkdex.demo(tmp_path / "samples").index) as client:
        address = client.address.rstrip("/")
        output = shell(examples("http.md", "sh"), tmp_path, INKDEX=address, no_proxy="*")
    assert output.count('"match": true') == 4
    assert '"found": [{"name": "Treasurer"' in output


def flags_of(command):
    yield from (flag for option in command.params for flag in option.opts if flag[0] == "-")
    for name in command.list_commands(None) if hasattr(command, "commands") else ():
        yield from flags_of(command.get_command(None, name))


def test_every_flag_and_route_is_documented(served):
    manual = "".join(page.read_text() for page in PAGES)
    assert {flag for flag in flags_of(app) if flag not in manual} == set()
    routes = served.get("/openapi.json").json()["paths"]
    assert {route for route in routes if f"{route}`" not in manual} == set()


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
