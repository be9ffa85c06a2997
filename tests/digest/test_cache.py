"""A project's compiled modules are kept between processes, and never stand in for other text."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

MODULE = """
from lowlevel import *
from tests.support import Out

@compute
def job(out: Out):
    print("ran", {value}, job.__wrapped__.__code__.co_filename)
    out.get_file_system(WriteMode.SNAPSHOT)
"""
SCRIPT = """
import sys
from lowlevel import Project
project = Project(".")
import lowlevel.runtime.project, lowlevel._public
sys.dont_write_bytecode = False
project.build()
"""


def built(folder):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return (done.stdout + done.stderr).strip()


@pytest.fixture
def module(tmp_path):
    (tmp_path / "first").mkdir()
    (tmp_path / "first/lowlevel.toml").touch()
    module = tmp_path / "first/transforms.py"
    module.write_text(MODULE.format(value=1))
    module.chmod(0o600)
    assert built(module.parent) == f"ran 1 {module}"
    return module


def test_the_cache_changes_no_digest_even_if_it_is_damaged(module):
    [cache] = module.parent.glob("__pycache__/*")
    assert cache.stat().st_mode == module.stat().st_mode
    written = cache.stat().st_ino
    assert (built(module.parent), cache.stat().st_ino) == ("", written)
    cache.write_bytes(cache.read_bytes()[:100])
    assert built(module.parent) == ""
    shutil.rmtree(cache.parent)
    cache.parent.touch()
    assert built(module.parent) == ""


def test_an_edit_of_the_same_size_and_time_runs_and_so_does_a_moved_project(module, tmp_path):
    before = module.stat()
    module.write_text(MODULE.format(value=2))
    os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert built(module.parent) == f"ran 2 {module}"
    moved = module.parent.rename(tmp_path / "second")
    shutil.rmtree(moved / ".lowlevel")
    assert built(moved) == f"ran 2 {moved / module.name}"


def test_pythons_warnings_about_the_text_show_once_in_each_process(module):
    module.write_text(MODULE.format(value="job is 1"))
    assert [built(module.parent).count("SyntaxWarning") for _ in range(2)] == [1, 1]
