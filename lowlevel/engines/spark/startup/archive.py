"""The class-data archive: Spark's classes already parsed and verified, which a new JVM maps instead of loading them.

The JVM checks an archive against itself and its jars, and ignores one that does not match.
"""

from __future__ import annotations

import hashlib
import logging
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

logger = logging.getLogger(__name__)

ENABLED_VARIABLE = "LOWLEVEL_SPARK_ARCHIVE"
_CONF_VARIABLES = ("SPARK_CONF_DIR", "HADOOP_CONF_DIR", "YARN_CONF_DIR")
_RETRY_SECONDS = 24 * 3600


@attrs.frozen
class Archive:
    """The archive file for one Java and one Spark installation."""

    path: Path

    @classmethod
    def of(cls, java: Java, spark_home: Path) -> Archive | None:
        """The archive for this Java and these jars, built or not. None if there can be none."""
        if os.environ.get(ENABLED_VARIABLE) == "0" or java.major < 17 or sys.platform == "win32":
            return None
        # These folders go on the class path, and the JVM cannot archive one with a folder that is not empty.
        if any(map(os.environ.get, _CONF_VARIABLES)) or any(spark_home.glob("conf/*")):
            return None
        jars = sorted((str(jar), jar.stat().st_size, jar.stat().st_mtime_ns) for jar in spark_home.glob("jars/*.jar"))
        return cls(folders.archives() / f"{hashlib.sha256(repr((java, jars)).encode()).hexdigest()[:16]}.jsa")

    @property
    def failure_file(self) -> Path:
        """The file that says why the last attempt to build the archive failed."""
        return self.path.with_suffix(".failed")

    def use(self) -> list[str]:
        """Mark the archive as used, and return the JVM options that load it. There are none while it is missing."""
        if not os.access(self.path, os.R_OK):
            return []
        with suppress(OSError):
            self.path.touch()  # The least recently used archives are pruned.
        logger.debug("Using the class-data archive %s", self.path)
        return [f"-XX:SharedArchiveFile={self.path}"]

    def delete(self) -> None:
        """Delete the archive, if possible."""
        with suppress(OSError):
            self.path.unlink()

    def build_in_background(self) -> None:
        """Start a low-priority process that builds the archive, unless that failed within the last day."""
        with suppress(OSError):
            if self.failure_file.exists() and time.time() - self.failure_file.stat().st_mtime < _RETRY_SECONDS:
                return
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            builder = subprocess.Popen(
                ["nice", "-n", "19", sys.executable, "-m", f"{__package__}.archive_builder", self.path],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=self.path.parent,
            )
            logger.debug("Building the class-data archive %s in process %s", self.path, builder.pid)
            threading.Thread(target=builder.wait, daemon=True).start()
