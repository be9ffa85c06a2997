"""Builds a class-data archive in a process of its own. Run it as a module, with the path of the archive."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from lowlevel.engines.spark.startup.archive import Archive
from lowlevel.engines.spark.startup.java import NO_PERF_DATA, find_java

_ARCHIVES_KEPT = 4
_DUMP_SECONDS = 1800

# These configure the parent process's Spark, and must not apply to the one that runs the sample jobs.
_PARENT_VARIABLES = (
    "PYSPARK_",
    "SPARK_SUBMIT_OPTS",
    "SPARK_CONNECT_",
    "SPARK_REMOTE",
    "SPARK_LOCAL_DIRS",
    "LOWLEVEL_SPARK_LOG",
)


def build(archive: Archive) -> None:
    """Build the archive, unless it exists or another process is building one. It appears whole or not at all."""
    folder = archive.path.parent
    with suppress(Timeout), FileLock(folder / "lock", timeout=0):
        if archive.path.exists():
            return
        work = folder / "work"
        shutil.rmtree(work, ignore_errors=True)  # Left by a builder that was killed.
        work.mkdir()
        try:
            _dump(work).replace(archive.path)
        except Exception as error:
            archive.failure_file.write_text(f"{error}\n{getattr(error, 'output', '')}")
        else:
            archive.failure_file.unlink(missing_ok=True)
        finally:
            shutil.rmtree(work, ignore_errors=True)
        for unused in sorted(folder.glob("*.jsa"), key=lambda path: path.stat().st_mtime)[:-_ARCHIVES_KEPT]:
            unused.unlink()


def _dump(work: Path) -> Path:
    import pyspark

    from lowlevel.engines.spark.startup import sample_jobs
    from lowlevel.engines.spark.startup.fast_driver import FastDriver

    for name in [name for name in os.environ if name.startswith(_PARENT_VARIABLES)]:
        del os.environ[name]
    tempfile.tempdir = str(work)

    java = find_java(pyspark.__version__)
    classes, dumped = work / "classes", work / "archive"
    options = [f"-XX:DumpLoadedClassList={classes}", "-XX:TieredStopAtLevel=1"]
    with closing(FastDriver(java, {"spark.master": "local[2]", "spark.driver.memory": "1g"}, options)) as driver:
        sample_jobs.run_all(driver.session, work)
        class_path = driver.jvm.System.getProperty("java.class.path")

    dump = ["-Xshare:dump", f"-XX:SharedClassListFile={classes}", f"-XX:SharedArchiveFile={dumped}"]
    subprocess.run(
        [java.program, NO_PERF_DATA, "-Xmx1g", *dump, "-cp", class_path],
        check=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=_DUMP_SECONDS,
    )
    with dumped.open("rb") as file:
        os.fsync(file.fileno())
    return dumped


if __name__ == "__main__":
    # Out of reach of the terminal's Ctrl-C. A new session would do that too, but Linux ranks niceness per session.
    os.setpgid(0, 0)
    build(Archive(Path(sys.argv[1])))
