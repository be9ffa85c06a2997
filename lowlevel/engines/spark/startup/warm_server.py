"""The warm server's process: a local Spark that serves Spark Connect on loopback until it is stopped or idle."""

from __future__ import annotations

import json
import os
import secrets
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

import attrs
import pyspark

from lowlevel.contract.errors import SetupError
from lowlevel.engines.spark.startup import connect, folders, sample_jobs, warm
from lowlevel.engines.spark.startup.driver import start_driver
from lowlevel.engines.spark.startup.fast_driver import FastDriver
from lowlevel.engines.spark.startup.stock_driver import StockDriver

# Enough for the JVM to compile what every build runs, the opening of a session included.
_WARM_UP_SESSIONS = 3
_POLL_SECONDS = 0.25


def serve(settings: Mapping[str, str], idle_seconds: float, on_ready: Callable[[], None]) -> None:
    """Start Spark, warm it up, write the server's record, and run until it is stopped or idle."""
    if pyspark.__version__.startswith("3."):
        raise SetupError(
            f"The warm server needs pyspark 4, and this is {pyspark.__version__}. "
            "`lowlevel build --watch` keeps any version running."
        )
    connect.require_client()
    record = folders.warm_server() / warm.RECORD
    folders.client_paths().mkdir(mode=0o700, exist_ok=True)
    port, token = _free_port(), secrets.token_urlsafe(32)
    with warm.lock(warm.RUNNING), closing(start_driver(_with_connect(settings, port, token))) as driver:
        for _ in range(_WARM_UP_SESSIONS):
            _warm_up(port, token)
        server = warm.Server(
            os.getpid(), port, token, idle_seconds, sys.prefix, pyspark.__version__, warm.digest(settings)
        )
        try:
            with open(record, "x", opener=warm.owner_only) as file:
                json.dump(attrs.asdict(server), file)
            on_ready()
            _wait_until_idle(driver, record, idle_seconds)
        finally:
            record.unlink(missing_ok=True)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _with_connect(settings: Mapping[str, str], port: int, token: str) -> dict[str, str]:
    plugins = filter(None, [settings.get("spark.plugins"), "org.apache.spark.sql.connect.SparkConnectPlugin"])
    return {
        # A client that waits for hours, as under --watch, keeps its session.
        "spark.connect.session.manager.defaultSessionTimeout": "-1",
        **settings,
        "spark.plugins": ",".join(plugins),
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        "spark.connect.grpc.port.maxRetries": "0",
        "spark.connect.authenticate.token": token,
        "spark.authenticate": "true",  # For Spark's own two ports.
        # Each session gets its own Python workers, so none holds a module from before an edit.
        "spark.sql.artifact.isolation.enabled": "true",
    }


def _warm_up(port: int, token: str) -> None:
    client = connect.to_loopback(port, token, ExitStack(), server_is_up=lambda: True)
    with closing(client), tempfile.TemporaryDirectory(prefix="lowlevel-") as folder:
        sample_jobs.read_filter_write(client.session, Path(folder))


def _wait_until_idle(driver: FastDriver | StockDriver, record: Path, idle_seconds: float) -> None:
    in_use = record.with_name(warm.IN_USE)
    in_use.touch(mode=0o600)
    cleaned_after = 0.0
    # Without its record no one could reach or stop it.
    while driver.is_alive() and record.exists():
        with warm.lock(warm.IN_USE, wait=False) as unused:
            last_use = in_use.stat().st_mtime
            if not unused:
                in_use.touch()  # A client that is killed cannot do so on leaving.
            elif time.time() - last_use > idle_seconds:
                record.unlink()
            elif last_use != cleaned_after:
                _clean_up(driver)
                cleaned_after = last_use
        time.sleep(_POLL_SECONDS)


def _clean_up(driver: FastDriver | StockDriver) -> None:
    """With no client left, any job, cached frame or Python worker belongs to one that has gone."""
    driver.session.sparkContext.cancelAllJobs()
    if isinstance(driver, FastDriver):
        driver.refresh()
    else:
        driver.session.catalog.clearCache()  # Its Python workers exit once their files are deleted.
    for file in folders.client_paths().iterdir():
        file.unlink()


def _main() -> None:
    signal.signal(signal.SIGTERM, lambda _number, _frame: sys.exit())
    # `warm.start` reads this pipe until it is closed, so the JVM must not inherit it.
    reply = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        serve(**json.load(sys.stdin), on_ready=lambda: os.close(reply))
    except SetupError as error:
        with os.fdopen(reply, "w") as pipe:
            print(error, file=pipe)


if __name__ == "__main__":
    _main()
