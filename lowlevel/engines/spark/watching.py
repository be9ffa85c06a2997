"""Stops a Spark write that makes too many partitions. Counting them ahead would compute the frame twice."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from pyspark.sql import SparkSession

from lowlevel.contract.errors import InvalidValueError, StoreError
from lowlevel.engines import partitions
from lowlevel.engines.files import Files

_POLL_SECONDS = 5


@contextmanager
def partition_limit(spark: SparkSession, files: Files, folder: str, columns: Sequence[str]) -> Iterator[None]:
    """Check the number of partitions that this thread's write makes in `folder`, while it runs and at its end."""
    if not columns:
        yield
        return
    add_tag, remove_tag, cancel = _tagging(spark)
    tag, has_ended = f"lowlevel-{uuid.uuid4().hex}", threading.Event()
    errors: list[InvalidValueError] = []

    def check() -> None:
        partitions.check_count(columns, len(set(filter(None, map(partitions.tokens_in, files.list(folder))))))

    def watch() -> None:
        try:
            while not has_ended.wait(_POLL_SECONDS):
                with suppress(OSError, StoreError):  # Spark moves files while they are listed.
                    check()
        except InvalidValueError as error:
            errors.append(error)
            cancel(tag)

    add_tag(tag)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except Exception:
        if errors:
            raise errors[0] from None
        raise
    finally:
        has_ended.set()
        remove_tag(tag)
    check()


def _tagging(spark: Any) -> tuple[Any, Any, Any]:
    """How to tag this thread's work, to stop tagging it, and to cancel what has a tag."""
    if ".connect." in type(spark).__module__:
        return spark.addTag, spark.removeTag, spark.interruptTag
    context = spark.sparkContext
    return context.addJobTag, context.removeJobTag, context.cancelJobsWithTag
