import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_commands_work(tmp_path):
    project = shutil.copytree(PROJECT, tmp_path / "project", ignore=shutil.ignore_patterns(".lowlevel"))

    def run(line):
        command = [sys.executable, "-m", *shlex.split(line, comments=True)]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout

    def rows(dataset):
        return json.loads(run(f"lowlevel show {dataset} --format json"))

    for line in (PROJECT / "README.md").read_text(encoding="utf-8").splitlines():
        if line.startswith("lowlevel "):
            run(line)

    assert sorted(row["id"] for row in rows("/Clean/brown_eyes")) == [17, 18, 19, 20]
    assert {row["hair"]: row["count"] for row in rows("/Clean/running_counts")} == {"Brown": 3, "Red": 1, "Blond": 2}
    assert sorted({row["day"] for row in rows("/Clean/daily_totals")}) == ["2025-03-01", "2025-03-03", "2025-03-04"]
