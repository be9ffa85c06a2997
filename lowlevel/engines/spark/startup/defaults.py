"""The settings of a session that lowlevel starts, where the user gave none."""

from __future__ import annotations

import os
import re
import site
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_GIB = 2**30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")

WORKER_DAEMON = f"{__package__}.worker_daemon"

EVERYWHERE = {"spark.sql.session.timeZone": "UTC"}

# spark-submit takes every Python driver for an interactive shell, and has set these to suit one.
NOT_A_SHELL = {"spark.app.name": "lowlevel", "spark.ui.showConsoleProgress": "false"}


def is_local(master: str) -> bool:
    """Whether this master runs the driver and the executor in one JVM."""
    return master == "local" or master.startswith("local[")


def worker_python(master: str) -> str:
    """The Python that runs UDFs: this one, unless the executors may be on other machines."""
    return sys.executable if is_local(master) else os.environ.get("PYSPARK_PYTHON", "python3")


def for_session(master: str, user_settings: Mapping[str, str], scratch: Path, cores: int) -> dict[str, str]:
    """The defaults for a Spark with this master. A local one writes its own files to `scratch`."""
    if not is_local(master):
        return dict(EVERYWHERE)
    settings = {
        **EVERYWHERE,
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        # Past this many paths Spark lists them in a job of one task each, which only pays on a cluster.
        "spark.sql.sources.parallelPartitionDiscovery.threshold": str(2**31 - 1),
        # Spark charges each file 4 MiB, so it gives every 32 small files a task, and an output file, of their own.
        "spark.sql.files.openCostInBytes": "256k",
        # Spark's 200 suit a cluster. This many still spread a large shuffle, and adaptive execution merges a small one.
        "spark.sql.shuffle.partitions": str(min(16 * cores, 200)),
    }
    if "spark.pyspark.python" not in user_settings:  # Another interpreter may not have lowlevel.
        settings["spark.python.daemon.module"] = WORKER_DAEMON
    source = Path(__file__).parents[4]
    if str(source) not in (*site.getsitepackages(), site.getusersitepackages()):
        settings["spark.executorEnv.PYTHONPATH"] = str(source)
    return settings


def jvm_options(user_options: str) -> list[str]:
    """The default options of the driver's JVM, given the text of the user's own."""
    # Batch jobs need throughput, not short pauses. A JVM that is given two garbage collectors refuses to start.
    collector = [] if re.search(r"\+Use\w+GC\b", user_options) else ["-XX:+UseParallelGC"]
    # Below this size, every few thousand classes that are loaded set off a full collection.
    return [*collector, "-XX:MetaspaceSize=256m"]


def driver_memory() -> str:
    """A quarter of the machine or container, which leaves room for Python workers and the other engines."""
    limits = []
    with suppress(AttributeError, ValueError):  # Windows has no sysconf.
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # The file is absent, or says "max".
            limits.append(int(Path(path).read_text()))
    # From 32 GiB on, references double in size, and a class-data archive no longer fits.
    return f"{min(max(min(limits, default=0) // 4, _GIB), 31 * _GIB) // 2**20}m"
