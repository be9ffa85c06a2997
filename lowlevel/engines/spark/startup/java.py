"""Finds the Java that Spark's scripts will run, and checks its version."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

import attrs

from lowlevel.contract.errors import SetupError

INSTALL_HINT = (
    "Install Java 17 (Debian, Ubuntu: `apt install openjdk-17-jre-headless`; macOS: `brew install --cask temurin@17`; "
    "conda: `conda install openjdk=17`), and put `java` on PATH or set JAVA_HOME."
)

# Without this, every JVM leaves an hsperfdata folder in /tmp.
NO_PERF_DATA = "-XX:-UsePerfData"


@attrs.frozen
class Java:
    """An installed Java. `build` is the full text of its version."""

    program: Path
    major: int
    build: str


def find_java(spark_version: str) -> Java:
    """The Java in JAVA_HOME or on PATH. Raises SetupError if there is none that this Spark can run on."""
    home = os.environ.get("JAVA_HOME")
    program = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    if program is None:
        where = f"JAVA_HOME is {home}, which has no bin/java" if home else "there is no `java` on PATH"
        raise SetupError(f"Spark needs Java, and {where}. {INSTALL_HINT}")

    result = subprocess.run([program, NO_PERF_DATA, "-version"], capture_output=True, text=True, errors="replace")
    version = re.search(r'version "(?:1\.)?(\d+).*', result.stderr, re.DOTALL)
    if version is None:
        raise SetupError(f"Spark needs Java, and {program} does not run: {result.stderr.strip()}\n{INSTALL_HINT}")

    java = Java(Path(program).resolve(), major=int(version[1]), build=version[0])
    oldest = 8 if spark_version.startswith("3.") else 17
    if java.major < oldest:
        raise SetupError(
            f"Spark {spark_version} needs Java {oldest} or later, and {program} is Java {java.major}. {INSTALL_HINT}"
        )
    return java
