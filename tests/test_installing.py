"""Installed away from the checkout, with no extra, `lowlevel demo` runs and leaves nothing behind."""

import os
import re
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def wheel(folder):
    run("git", "clone", ROOT, folder / "clone")
    run(sys.executable, "-m", "build", "--outdir", folder, folder / "clone")
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("source", [wheel, lambda folder: f"git+{ROOT.as_uri()}"], ids=["wheel", "git"])
def test_the_demo_runs(programs, source, tmp_path, tmp_path_factory):
    run(programs / "pip", "uninstall", "--yes", "lowlevel-transforms")
    run(programs / "pip", "install", source(tmp_path_factory.mktemp("source")))
    assert list(programs.parent.glob("lib/*/site-packages/lowlevel/py.typed"))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYSPARK_", "PYTHONPATH"))}
    environment = inherited | dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path))

    demo = run(programs / "lowlevel", "demo", cwd=tmp_path, env=environment)

    _, *scenes = re.split(r"^\d\. ", demo.stdout, flags=re.MULTILINE)
    assert [
        (re.search(r"students is (\w+)", text)[1], re.findall(r"^(\d\d) ", text, re.MULTILINE)) for text in scenes
    ] == [
        ("NEW_VIEW", ["17", "18", "19"]),
        ("APPENDED", ["17", "18", "19", "20"]),
        ("UPDATED", ["17", "18", "20"]),
    ]
    assert [line for line in demo.stderr.splitlines() if not line.startswith("  ... ")] == []
    assert list(tmp_path.iterdir()) == []
    run(programs / "python", "-m", "lowlevel", "init", "project", cwd=tmp_path, env=environment)
