"""The settings of a session that lowlevel starts, where the user gave none."""

from __future__ import annotations

import os
import re
import site
from contextlib import suppress
from pathlib import Path

_GIB = 2**30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")

EVERYWHERE = {"spark.sql.session.timeZone": "UTC"}

# spark-submit takes every Python driver for an interactive shell, and has set these to suit one.
NOT_A_SHELL = {"spark.app.name": "lowlevel", "spark.ui.showConsoleProgress": "false"}


def is_local(master: str) -> bool:
    return master == "local" or master.startswith("local[")


def on_this_machine(scratch: Path, cores: int) -> dict[str, str]:
    """What suits a Spark whose driver and executor are one JVM. Whatever it writes for itself goes to `scratch`."""
    settings = {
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
    source = Path(__file__).parents[4]
    if str(source) not in (*site.getsitepackages(), site.getusersitepackages()):
        settings["spark.executorEnv.PYTHONPATH"] = str(source)
    return settings


def jvm_options(users_options: str) -> list[str]:
    """Batch work wants throughput, not short pauses. A JVM that is given two collectors refuses to start."""
    collector = [] if re.search(r"\+Use\w+GC\b", users_options) else ["-XX:+UseParallelGC"]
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
