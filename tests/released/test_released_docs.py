"""The code of each release's docs runs unchanged. A release's zip file has each page's Python blocks, joined."""

import runpy
from pathlib import Path
from zipfile import ZipFile

import pytest

PROGRAMS = [
    (release, name) for release in sorted(Path(__file__).parent.glob("*.zip")) for name in ZipFile(release).namelist()
]


@pytest.mark.slow
@pytest.mark.parametrize(("release", "name"), PROGRAMS, ids=[f"{release.stem}/{name}" for release, name in PROGRAMS])
def test_the_code_of_a_released_page_runs(release, name, tmp_path, monkeypatch):
    script = tmp_path / "page.py"
    script.write_bytes(ZipFile(release).read(name))
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script), run_name="__main__")
