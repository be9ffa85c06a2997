"""The warm server's process: a local Spark that serves Spark Connect on loopback until it is stopped or idle."""

from __future__ import annotations

import json
import os
import secrets
import signal
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path

import attrs
import pyspark

from lowlevel.contract.errors import SetupError
from lowlevel.engines.spark import connect, folders, quiet, warm, workout
from lowlevel.engines.spark.driver import Driver, start_driver

_POLL_SECONDS = 1.0


def serve(settings: Mapping[str, str], idle_seconds: float) -> None:
    if pyspark.__version__.startswith("3."):
        raise SetupError(
            f"The warm server needs pyspark 4, and this is {pyspark.__version__}. "
            "`lowlevel build --watch` keeps any version warm."
        )
    quiet.silence_python_side()
    connect.require_client()
    record = folders.warm_server() / warm.RECORD
    token = secrets.token_urlsafe(32)
    with warm.lock(warm.RUNNING), closing(start_driver(_with_connect(settings, token))) as driver:
        port = driver.jvm.org.apache.spark.sql.connect.service.SparkConnectService.localPort()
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


def _with_connect(settings: Mapping[str, str], token: str) -> dict[str, str]:
    plugins = filter(None, [settings.get("spark.plugins"), "org.apache.spark.sql.connect.SparkConnectPlugin"])
    return {
        # A client that waits for hours, as under --watch, keeps its session.
        "spark.connect.session.manager.defaultSessionTimeout": "-1",
        **settings,
        "spark.plugins": ",".join(plugins),
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": "0",
        "spark.connect.authenticate.token": token,
        "spark.authenticate": "true",  # For Spark's own two ports.
    }


def _warm_up(port: int, token: str) -> None:
    client = connect.to_loopback(port, token, ExitStack(), server_is_up=lambda: True)
    with closing(client), tempfile.TemporaryDirectory(prefix="lowlevel-") as folder:
        workout.read_filter_write(client.session, Path(folder))


def _wait_until_idle(driver: Driver, record: Path, idle_seconds: float) -> None:
    in_use = record.with_name(warm.IN_USE)
    in_use.touch(mode=0o600)
    # Without its record no one could reach or stop it.
    while driver.is_alive() and record.exists():
        if time.time() - in_use.stat().st_mtime > idle_seconds:
            with warm.lock(warm.IN_USE, wait=False) as unused:
                if unused:
                    record.unlink()
                    return
            in_use.touch()
        time.sleep(_POLL_SECONDS)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda _number, _frame: sys.exit())
    try:
        serve(**json.load(sys.stdin))
    except SetupError as error:
        print(error)
