"""What a local Spark runs in place of `pyspark.daemon`, to fork its Python workers from."""

from __future__ import annotations

import json
import os
import runpy
import signal
import sys
from contextlib import suppress
from pathlib import Path

from lowlevel.engines import bytecode
from lowlevel.engines.spark.startup import folders

_POLL_SECONDS = 5


def main() -> None:
    """Set the import path, then run `pyspark.daemon`."""
    # Spark puts a zip of PySpark first, whose source every daemon would compile again.
    installed = [entry for entry in sys.path if Path(entry).name != "pyspark.zip"]
    if any(Path(entry, "pyspark").is_dir() for entry in installed):
        sys.path[:] = installed

    # On the warm server each session has a daemon of its own, which imports from where that session's client does.
    with suppress(OSError, KeyError):
        path_file = folders.client_paths() / os.environ["SPARK_JOB_ARTIFACT_UUID"]
        sys.path[:0] = json.loads(path_file.read_text())
        _exit_when_deleted(path_file)

    bytecode.import_own_code_from_source()
    runpy.run_module("pyspark.daemon", run_name="__main__", alter_sys=True)


def _exit_when_deleted(path_file: Path) -> None:
    """Spark keeps the daemon of a session that has ended, and a build has a session for each job."""

    def check(*_: object) -> None:
        if not path_file.exists():
            signal.raise_signal(signal.SIGTERM)

    # A timer, since a process that forks should have no threads. Its workers do not inherit it.
    signal.signal(signal.SIGALRM, check)
    signal.setitimer(signal.ITIMER_REAL, _POLL_SECONDS, _POLL_SECONDS)


if __name__ == "__main__":
    main()
