"""The process-wide state that a library must leave as it found it."""

import logging
import threading
import warnings

# Importing these adds warnings filters of their own.
import pandas  # noqa: F401
import pyarrow  # noqa: F401
from pyspark.sql.udf import UserDefinedFunction
from pyspark.sql.udtf import UserDefinedTableFunction


def host_state():
    loggers = [logging.getLogger(name) for name in (None, "py4j", "lowlevel")]
    return {
        "loggers": [(each.level, each.disabled, [*each.filters], [*each.handlers]) for each in loggers],
        "warnings": [*warnings.filters],
        "methods": [threading.Thread.start, UserDefinedFunction.__call__, UserDefinedTableFunction.__call__],
    }
