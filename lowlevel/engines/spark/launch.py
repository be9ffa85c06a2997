"""Finds or starts the Spark session."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping

from pyspark.sql import SparkSession


def get_session(settings: Mapping[str, str]) -> SparkSession:
    """The caller's session if there is one, untouched; else a new one that is started with `settings`."""
    session = SparkSession.getActiveSession()
    if session is not None:
        return session
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = SparkSession.builder.appName("lowlevel")
    defaults = {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "2", "spark.sql.session.timeZone": "UTC"}
    for key, value in {**defaults, **settings}.items():
        builder = builder.config(key, value)
    return builder.getOrCreate()
