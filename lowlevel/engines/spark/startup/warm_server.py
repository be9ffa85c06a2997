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
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path

import attrs
import pyspark

from lowlevel.contract.errors import SetupError
from lowlevel.engines.spark.startup import connect, folders, quiet, warm, workout
from lowlevel.engines.spark.startup.driver import Driver, start_driver

# Enough for the JVM to compile what every build runs, the opening of a session included.
_WARM_UP_SESSIONS = 3
_POLL_SECONDS = 0.25


def serve(settings: Mapping[str, str], idle_seconds: float) -> None:
    if pyspark.__version__.startswith("3."):
        raise SetupError(
            f"The warm server needs pyspark 4, and this is {pyspark.__version__}. "
            "`lowlevel build --watch` keeps any version warm."
        )
    quiet.silence_python_side()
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
            os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Ends the answer that `start` is waiting for.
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
        workout.read_filter_write(client.session, Path(folder))


def _wait_until_idle(driver: Driver, record: Path, idle_seconds: float) -> None:
    in_use = record.with_name(warm.IN_USE)
    in_use.touch(mode=0o600)
    tidied_after = 0.0
    # Without its record no one could reach or stop it.
    while driver.is_alive() and record.exists():
        with warm.lock(warm.IN_USE, wait=False) as unused:
            last_use = in_use.stat().st_mtime
            if not unused:
                in_use.touch()  # A client that is killed cannot do so on leaving.
            elif time.time() - last_use > idle_seconds:
                record.unlink()
            elif last_use != tidied_after:
                _tidy(driver)
                tidied_after = last_use
        time.sleep(_POLL_SECONDS)


def _tidy(driver: Driver) -> None:
    """With no client left, any job, cached frame or Python worker belongs to one that has gone."""
    driver.session.sparkContext.cancelAllJobs()
    driver.refresh()
    for note in folders.client_paths().iterdir():
        note.unlink()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda _number, _frame: sys.exit())
    try:
        serve(**json.load(sys.stdin))
    except SetupError as error:
        print(error)
