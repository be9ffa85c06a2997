"""What a local Spark runs in place of `pyspark.daemon`, to fork its Python workers from."""

from __future__ import annotations

import json
import os
import runpy
import sys
from contextlib import suppress
from pathlib import Path

from lowlevel.engines import bytecode
from lowlevel.engines.spark import folders


def main() -> None:
    # Spark puts a zip of PySpark first, whose source every daemon would compile afresh.
    installed = [entry for entry in sys.path if Path(entry).name != "pyspark.zip"]
    if any(Path(entry, "pyspark").is_dir() for entry in installed):
        sys.path[:] = installed

    # On the warm server each session has a daemon of its own, which imports from where that session's client does.
    with suppress(OSError, KeyError):
        sys.path[:0] = json.loads((folders.client_paths() / os.environ["SPARK_JOB_ARTIFACT_UUID"]).read_text())

    bytecode.import_own_code_from_source()
    runpy.run_module("pyspark.daemon", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
