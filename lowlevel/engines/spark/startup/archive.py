"""The class-data archive: Spark's classes already parsed and verified, which a new JVM maps instead of loading them.

The JVM checks an archive against itself and its jars, and ignores one that does not fit.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import attrs

from lowlevel.engines.spark.startup import folders
from lowlevel.engines.spark.startup.java import Java

SWITCH = "LOWLEVEL_SPARK_ARCHIVE"
_CONF_VARIABLES = ("SPARK_CONF_DIR", "HADOOP_CONF_DIR", "YARN_CONF_DIR")
_RETRY_SECONDS = 24 * 3600


@attrs.frozen
class Archive:
    path: Path

    @classmethod
    def of(cls, java: Java, spark_home: Path) -> Archive | None:
        """The archive for this Java and these jars, built or not. None if there can be none."""
        if os.environ.get(SWITCH) == "0" or java.major < 17 or sys.platform == "win32":
            return None
        # These folders go on the class path, and the JVM takes no archive of one with a folder that is not empty.
        if any(map(os.environ.get, _CONF_VARIABLES)) or any(spark_home.glob("conf/*")):
            return None
        jars = sorted((str(jar), jar.stat().st_size, jar.stat().st_mtime_ns) for jar in spark_home.glob("jars/*.jar"))
        return cls(folders.archives() / f"{hashlib.sha256(repr((java, jars)).encode()).hexdigest()[:16]}.jsa")

    @property
    def failure(self) -> Path:
        """Says why the last attempt to build it failed."""
        return self.path.with_suffix(".failed")

    def use(self) -> list[str]:
        """The JVM options that map it, or none while it is not there."""
        if not os.access(self.path, os.R_OK):
            return []
        with suppress(OSError):
            self.path.touch()  # The least recently used archives are pruned.
        return [f"-XX:SharedArchiveFile={self.path}"]

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def build_in_background(self) -> None:
        with suppress(OSError):
            if self.failure.exists() and time.time() - self.failure.stat().st_mtime < _RETRY_SECONDS:
                return
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            builder = subprocess.Popen(
                ["nice", "-n", "19", sys.executable, "-m", f"{__package__}.archive_builder", self.path],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=self.path.parent,
            )
            threading.Thread(target=builder.wait, daemon=True).start()
