import pytest

from lowlevel import SetupError
from lowlevel.engines.spark.startup.java import find_java
from tests.spark_startup.projects import UDFS
from tests.support import ids


@pytest.fixture
def java_that_says(tmp_path, monkeypatch):
    def install(text):
        program = tmp_path / "jdk" / "bin" / "java"
        program.parent.mkdir(parents=True)
        program.write_text(f"#!/bin/sh\necho '{text}' >&2\n")
        program.chmod(0o755)
        monkeypatch.setenv("JAVA_HOME", str(tmp_path / "jdk"))

    return install


@pytest.mark.parametrize(
    ("banner", "spark_version", "major"),
    [
        ('openjdk version "17.0.15" 2025-04-15', "4.0.0", 17),
        ('Picked up JAVA_TOOL_OPTIONS: -Dx=1\nopenjdk version "21" 2023-09-19', "4.0.0", 21),
        ('java version "1.8.0_402"', "3.5.1", 8),
    ],
)
def test_the_version_is_read_from_the_banner(java_that_says, banner, spark_version, major):
    java_that_says(banner)
    assert find_java(spark_version).major == major


@pytest.mark.parametrize(
    ("banner", "complaint"),
    [
        ('openjdk version "11.0.22" 2024-01-16', "needs Java 17 or later, and .* is Java 11"),
        ("Unable to locate a Java Runtime.", "does not run: Unable to locate"),
    ],
)
def test_a_java_that_will_not_do_says_what_to_install(java_that_says, banner, complaint):
    java_that_says(banner)
    with pytest.raises(SetupError, match=f"(?s){complaint}.*Install Java 17"):
        find_java("4.0.0")


def test_a_wrong_java_home_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(SetupError, match=r"JAVA_HOME is .* which has no bin/java"):
        find_java("4.0.0")


def test_a_build_without_java_says_what_to_install(project):
    project.write("early.py", "STEP = 1")
    project.write_transforms(UDFS)
    project.store.dataset("/in").append(ids(1))
    project.environment.pop("JAVA_HOME", None)
    project.environment["PATH"] = str(project.temp)

    done = project.lowlevel("build", status=1)

    assert "no `java` on PATH. Install Java 17" in done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr
