"""Runs a Python function on executors, once for each item of a list."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar, cast

import pyarrow as pa
from pyspark import TaskContext, cloudpickle
from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as f
from pyspark.sql.types import BinaryType, StructType

from lowlevel.contract.errors import LowLevelError, SchemaMismatchError, StoreError
from lowlevel.contract.schema import Schema, check_spark_can_read, check_storable
from lowlevel.engines import stored_schema
from lowlevel.engines.arrow.objects import check_unchanged
from lowlevel.engines.arrow.sizes import bounded
from lowlevel.engines.arrow.types import to_arrow
from lowlevel.engines.arrow.values import check_values
from lowlevel.engines.arrow.writing import write_file
from lowlevel.engines.files import Attempt, Files, Workers, local_workers
from lowlevel.engines.spark import isolation, shipping
from lowlevel.engines.spark.session import is_on_this_machine

_BATCH_ROWS = 8192
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def run_each(
    spark: SparkSession, items: Sequence[_Item], function: Callable[[_Item], _Result]
) -> list[tuple[_Result, Attempt]]:
    """Each item's result, with the task attempt that Spark accepted for it."""

    def call(index: int) -> bytes:
        try:
            return pickle.dumps((function(items[index]), current_attempt()))
        except StoreError:
            raise
        except LowLevelError as refusal:
            # Raised here, Spark would wrap it, and retry what cannot succeed.
            return pickle.dumps(refusal)
        except Exception as error:
            raise RuntimeError(f"{type(error).__name__} in {items[index]!r}: {error}").with_traceback(
                error.__traceback__
            ) from None

    # PySpark would print a traceback of its own for a function that cannot travel, and hide the cause.
    cast(Any, cloudpickle).dumps(function)
    task = f.udf(call, BinaryType(), useArrow=False).asNondeterministic()
    outcomes = [pickle.loads(row[0]) for row in spark.range(len(items)).select(task("id")).collect()] if items else []
    for outcome in outcomes:
        if isinstance(outcome, LowLevelError):
            raise outcome
    return outcomes


def workers_of(spark: SparkSession, files: Files) -> Workers:
    """A cluster's executors, so that no table data passes through the driver; or else this process's threads."""
    if is_on_this_machine(spark):
        return local_workers(files)

    def on_executors(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        if items:
            shipping.ship(spark, (), is_connect=isolation.is_connect(spark))
        return [result for result, _ in run_each(spark, items, function)]

    return on_executors


def current_attempt() -> Attempt | None:
    """The task attempt that this code runs in; None outside a Spark task."""
    context = TaskContext.get()
    return None if context is None else Attempt(context.stageId(), context.partitionId(), context.taskAttemptId())


def schema_of(spark: SparkSession, schema: StructType | pa.Schema | str) -> Schema:
    """The checked, stored form of a Spark schema, an Arrow schema or a DDL string."""
    if isinstance(schema, str):
        schema = spark.createDataFrame([], schema).schema
    return check_spark_can_read(check_storable(stored_schema(schema)))


def spill_rows(files: Files, key: str, rows: Iterable[object], schema: Schema) -> int:
    """Stream Python rows into a Parquet file, and count them. A value of the wrong type is an error, not a null."""
    columns = to_arrow(schema.on_disk())
    return write_file(files, key, columns, _batches(iter(rows), schema.names, columns)).rows


def _batches(rows: Iterator[object], names: list[str], columns: pa.Schema) -> Iterator[pa.RecordBatch]:
    while chunk := [_by_name(row, names) for row in islice(rows, _BATCH_ROWS)]:
        arrays = [_array(field, [row.get(field.name) for row in chunk]) for field in columns]
        for whole in pa.Table.from_arrays(arrays, schema=columns).to_batches():
            check_values(whole)
            yield from bounded(whole)


def _array(field: pa.Field, values: list[object]) -> pa.Array | pa.ChunkedArray:
    try:
        array = pa.array(values, field.type)
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise SchemaMismatchError(f"A value for column {field.name!r} is not {field.type}: {error}") from None
    check_unchanged(field.name, values, array)
    return array


def _by_name(row: object, names: list[str]) -> Mapping[str, Any]:
    if isinstance(row, Row) and set(getattr(row, "__fields__", ())) == set(names):
        return row.asDict()
    if isinstance(row, Mapping) and set(row) <= set(names):
        return row
    values = () if isinstance(row, Mapping) else row if isinstance(row, tuple | list) else (row,)
    if len(values) != len(names):
        raise SchemaMismatchError(f"The row {row!r:.200} does not fit the columns {', '.join(names)}.")
    return dict(zip(names, values, strict=True))
