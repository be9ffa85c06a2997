"""Starts a Spark driver: the fast way if this PySpark allows it, and otherwise with the stock builder."""

from __future__ import annotations

import logging
from collections.abc import Mapping

import pyspark

from lowlevel.engines.spark.startup import defaults, fast_driver, private_api
from lowlevel.engines.spark.startup.fast_driver import FastDriver
from lowlevel.engines.spark.startup.java import Java, find_java
from lowlevel.engines.spark.startup.stock_driver import StockDriver

logger = logging.getLogger(__name__)


def start_driver(settings: Mapping[str, str]) -> FastDriver | StockDriver:
    """Start a JVM with a Spark session that has these settings."""
    java = find_java(pyspark.__version__)
    # The values may be secret.
    logger.debug("Starting Spark with %s and the settings %s", java.program, sorted(settings))
    driver = _start(java, settings)
    where = "locally" if defaults.is_local(str(driver.session.sparkContext.master)) else "for a cluster"
    logger.info("Started a new Spark %s %s, on Java %s", pyspark.__version__, where, java.major)
    return driver


def _start(java: Java, settings: Mapping[str, str]) -> FastDriver | StockDriver:
    with private_api.optional("Using the stock SparkSession.builder"):
        return fast_driver.start(java, settings)
    return StockDriver(java, settings)
