import os
import subprocess
import sys
import textwrap

import pytest
from click.testing import CliRunner

from lowlevel import Store
from lowlevel.cli.main import cli

HEADER = "from typing import Annotated\n\nfrom lowlevel import *\n\n"
IMPORTS_THE_PROJECT = {"build", "plan", "report", "--for"}


class ProjectFolder:
    def __init__(self, folder):
        self.folder = folder
        self.write("lowlevel.toml", "")
        self.store = Store.create(folder / ".lowlevel")

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text((HEADER if name.endswith(".py") else "") + textwrap.dedent(text))

    def process(self, *words, **environment):
        command = [sys.executable, "-m", "lowlevel", *words]
        return subprocess.run(command, cwd=self.folder, env=os.environ | environment, capture_output=True, text=True)

    def run(self, *arguments, fails=False, **environment):
        """Standard output; for a command that must fail, standard error."""
        words = list(map(str, arguments))
        if IMPORTS_THE_PROJECT.intersection(words):
            done = self.process(*words, **environment)
            code = done.returncode
        else:
            done = CliRunner().invoke(cli, ["-C", str(self.folder), *words], catch_exceptions=False)
            code = done.exit_code
        assert (code != 0) == fails, done.stdout + done.stderr
        assert "Traceback (most recent call last)" not in done.stderr or "--traceback" in words
        return done.stderr if fails else done.stdout


@pytest.fixture
def project(tmp_path):
    return ProjectFolder(tmp_path)
