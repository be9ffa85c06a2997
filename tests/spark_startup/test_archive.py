import os
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest
from filelock import FileLock

from lowlevel.engines.spark.startup.archive import Archive
from lowlevel.engines.spark.startup.java import Java
from tests.spark_startup.projects import eventually, have_ended

START = """
    import psutil
    from lowlevel.engines.spark.startup import launch

    launch.get_session({})
    children = psutil.Process().children()
    [jvm] = [child for child in children if child.name() == "java"]
    print(any("SharedArchiveFile" in option for option in jvm.cmdline()), *(c.pid for c in children if c != jvm))
"""


@pytest.fixture
def spark_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("LOWLEVEL_SPARK_ARCHIVE", raising=False)
    (tmp_path / "jars").mkdir()
    (tmp_path / "jars" / "spark-core.jar").write_bytes(b"one")
    return tmp_path


def java(build="17.0.15"):
    return Java("java", 17, build)


def test_each_java_and_each_set_of_jars_has_its_own(spark_home):
    first = Archive.of(java(), spark_home)
    assert first == Archive.of(java(), spark_home)
    assert first != Archive.of(java("17.0.16"), spark_home)

    os.utime(spark_home / "jars" / "spark-core.jar", (0, 0))
    assert first != Archive.of(java(), spark_home)


def test_it_can_be_switched_off(spark_home, monkeypatch):
    monkeypatch.setenv("LOWLEVEL_SPARK_ARCHIVE", "0")
    assert Archive.of(java(), spark_home) is None


def test_no_builder_starts_without_a_cache_or_after_a_failure(spark_home):
    archive, before = Archive.of(java(), spark_home), psutil.Process().children()

    (spark_home / "cache").write_text("a file, where the folder should be")
    archive.build_in_background()
    (spark_home / "cache").unlink()
    archive.failure_file.parent.mkdir(parents=True)
    archive.failure_file.write_text("no space left")
    archive.build_in_background()

    assert archive.use() == []
    assert set(psutil.Process().children()) <= set(before)


@pytest.mark.slow
def test_it_is_built_once_behind_the_first_start_and_a_damaged_one_costs_only_time(project, tmp_path):
    project.environment |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "LOWLEVEL_SPARK_ARCHIVE": "1"}
    folder = tmp_path / "cache" / "lowlevel" / "archives"

    used, pid = project.python(START).stdout.split()
    builder = psutil.Process(int(pid))
    assert used == "False"
    assert not list(project.temp.iterdir())

    # At its priority a busy machine would starve it, so it is killed, and two more race over what it has left.
    command = builder.cmdline()[-4:]
    assert builder.nice() == 19
    processes = [builder, *builder.children(recursive=True)]
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: have_ended(processes))
    racers = [subprocess.Popen(command, env=project.environment) for _ in range(2)]
    assert [racer.wait() for racer in racers] == [0, 0]
    [archive] = set(folder.iterdir()) - {folder / "lock"}
    assert archive.suffix == ".jsa", archive.read_text()

    # With this option the JVM refuses an archive that it cannot map, and lowlevel then starts without one.
    project.environment["SPARK_SUBMIT_OPTS"] = "-Xshare:on"
    assert project.python(START).stdout.split() == ["True"]

    archive.chmod(0o600)
    os.truncate(archive, 2**20)
    # The lock keeps the builder that this start calls for from doing anything.
    with FileLock(folder / "lock"):
        used, *builders = project.python(START).stdout.split()
        for pid in builders:
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
    assert used == "False"
    assert not archive.exists()
