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

_LOOK_SECONDS = 5


def main() -> None:
    # Spark puts a zip of PySpark first, whose source every daemon would compile afresh.
    installed = [entry for entry in sys.path if Path(entry).name != "pyspark.zip"]
    if any(Path(entry, "pyspark").is_dir() for entry in installed):
        sys.path[:] = installed

    # On the warm server each session has a daemon of its own, which imports from where that session's client does.
    with suppress(OSError, KeyError):
        note = folders.client_paths() / os.environ["SPARK_JOB_ARTIFACT_UUID"]
        sys.path[:0] = json.loads(note.read_text())
        _end_without(note)

    bytecode.import_own_code_from_source()
    runpy.run_module("pyspark.daemon", run_name="__main__", alter_sys=True)


def _end_without(note: Path) -> None:
    """Spark keeps the daemon of a session that has ended, and a build has a session for each job."""

    def look(*_: object) -> None:
        if not note.exists():
            signal.raise_signal(signal.SIGTERM)

    # A timer, since a process that forks should have no threads. Its workers do not inherit it.
    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, _LOOK_SECONDS, _LOOK_SECONDS)


if __name__ == "__main__":
    main()
