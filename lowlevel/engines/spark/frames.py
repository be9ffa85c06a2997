"""The Spark engine: Parquet files to frames, and back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import reduce
from typing import Any, cast

import pyarrow as pa
import pyspark
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as f
from pyspark.sql.types import StructType

from lowlevel.contract.errors import StoreError
from lowlevel.contract.formats import DatasetFormatSettings
from lowlevel.contract.schema import Scalar, Schema, check_spark_can_read
from lowlevel.contract.tables import type_mismatch, type_mismatches
from lowlevel.contract.widening import depends_on_values
from lowlevel.engines import partitions
from lowlevel.engines.arrow.footers import read_written
from lowlevel.engines.arrow.types import conform, to_arrow
from lowlevel.engines.files import Destination, Files, FileSlice, Scan, Workers, Written, in_parallel
from lowlevel.engines.protocol import Counted, Engine, Rows
from lowlevel.engines.sessions import EngineSessions
from lowlevel.engines.spark import hadoop
from lowlevel.engines.spark.checks import Checks, quoted
from lowlevel.engines.spark.converting import converted
from lowlevel.engines.spark.isolation import is_connect
from lowlevel.engines.spark.selecting import scans_of, selected
from lowlevel.engines.spark.session import exact_parquet, is_on_this_machine
from lowlevel.engines.spark.tasks import workers_of
from lowlevel.engines.spark.types import from_spark, spark_type, to_spark
from lowlevel.engines.spark.watching import partition_limit

# Whatever the session says, a file that cannot be read is an error, and old dates are read as they were written.
_READ_OPTIONS = {"ignoreMissingFiles": "false", "ignoreCorruptFiles": "false", "datetimeRebaseMode": "CORRECTED"}
_MANY_PATHS = 16
_WRITE_OPTIONS = {
    "mapreduce.fileoutputcommitter.marksuccessfuljobs": "false",
    "parquet.writer.version": "PARQUET_1_0",
    "parquet.enable.bytestreamsplit": "false",
}
# Those that every engine reads. Spark's lz4 is Hadoop's own, and lzo and brotli need libraries that it lacks.
_CODECS = ("snappy", "zstd", "gzip", "none", "uncompressed")


class _SparkEngine(Engine[DataFrame]):
    def read(self, sessions: EngineSessions, scan: Scan) -> DataFrame:
        spark, groups = sessions.spark(), scans_of(scan.slices)
        parts = [_scan(spark, scan.files, group, scan.schema) for group in groups]
        return reduce(lambda a, b: a.union(b), parts) if parts else spark.range(0).select(_cast({}, scan.schema))

    def rows_of(self, frame: DataFrame) -> Rows:
        return _SparkRows(frame)

    def collect_keys(self, frame: DataFrame) -> pa.Table:
        schema = to_arrow(from_spark(frame.schema))
        rows: Any = frame.distinct()
        if not pyspark.__version__.startswith("3."):
            return rows.toArrow()
        batches = rows._to_table()[0].to_batches() if is_connect(frame.sparkSession) else rows._collect_as_arrow()
        return pa.Table.from_batches([conform(batch, schema) for batch in batches], schema)

    def workers(self, sessions: EngineSessions, files: Files) -> Workers:
        return workers_of(sessions.spark(), files)

    def count_rows(self, frame: DataFrame, first: int) -> Counted:
        return frame.count(), lambda: [row.asDict(recursive=True) for row in frame.take(first)]

    def column_names(self, frame: DataFrame) -> list[str]:
        return list(frame.columns)

    def rename(self, frame: DataFrame, names: list[str]) -> DataFrame:
        return frame.toDF(*names)

    def stored_schema(self, schema: StructType) -> Schema:
        return from_spark(schema)


ENGINE: Engine[DataFrame] = _SparkEngine()


def _scan(spark: SparkSession, files: Files, group: Sequence[FileSlice], schema: Schema) -> DataFrame:
    first, root = group[0], hadoop.root(spark, files)
    reader = spark.read.options(**_READ_OPTIONS)
    wanted = set(schema.names)
    stored = check_spark_can_read(Schema(tuple(field for field in first.schema if field[0] in wanted)))
    # Where a column has the name of a folder, Spark would put the folder's value in its place.
    by_folder = () if any(map(partitions.is_field_name, first.schema.names)) else first.partition_columns
    folder_fields = {name: partitions.field_name(position) for position, name in enumerate(by_folder)}
    physical = stored
    if folder_fields:
        reader = reader.option("basePath", root + partitions.BASE_FOLDER)
        folders = ((field, Scalar.STRING) for field in (partitions.WRITE_FIELD, *folder_fields.values()))
        physical = Schema((*stored, *folders))
    frame = _read_parquet(spark, reader.schema(to_spark(physical)), [root + file.key for file in group])
    if first.rows is not None:
        frame = selected(frame, group)
    if stored == schema and not folder_fields:
        return frame
    types = dict(schema)
    held = {name: converted(_column(name), kind, types[name]) for name, kind in stored}
    # Taking a partition column from the folder's name lets Spark prune by it without opening any file.
    held |= {name: _decode(f.col(field)) for name, field in folder_fields.items()}
    return frame.select(_cast(held, schema))


def _read_parquet(spark: Any, reader: Any, paths: list[str]) -> DataFrame:
    """PySpark sends each path to the JVM in a call of its own, so many go as one text that is split there."""
    if len(paths) < _MANY_PATHS or is_connect(spark):
        return cast(DataFrame, reader.parquet(*paths))
    in_jvm = spark._jvm.java.util.regex.Pattern.compile("\0").split("\0".join(paths))
    return cast(DataFrame, reader._df(reader._jreader.parquet(in_jvm)))


class _SparkRows:
    def __init__(self, frame: DataFrame) -> None:
        self.schema = from_spark(frame.schema)
        self._frame = frame

    def write(self, destination: Destination) -> list[Written]:
        settings, files = destination.settings, destination.files
        stored = check_spark_can_read(destination.schema.on_disk())
        checks = Checks()
        frame = checks.readable(self._conformed(destination.schema, checks), stored)
        fields = [partitions.field_name(position, stored.names) for position in range(len(settings.partition_columns))]
        frame = _arranged(frame, settings, fields, checks)
        with ExitStack() as cleanup, checks.explained(), hadoop.explained():
            folder, row_count, mode = destination.new_folder(), None, None
            if files.is_local and is_on_this_machine(frame.sparkSession):
                cleanup.enter_context(hadoop.folders_made_ahead(files, folder))
                mode = "append"
            elif files.is_local:
                # Executors that do not share the store's folder would each write to a disk of their own, and succeed.
                frame, row_count = _with_row_count(frame, cleanup)
            with partition_limit(frame.sparkSession, files, folder, settings.partition_columns):
                _write_parquet(frame, hadoop.root(frame.sparkSession, files) + folder, fields, mode)
            # What a lost task left behind lies in a committer's own folder, _temporary or __magic.
            keys = [key for key in files.list(folder) if key.endswith(".parquet") and "/_" not in key]
            written = in_parallel(lambda key: read_written(files, key, settings.arranging_columns), sorted(keys))
            found = sum(file.rows for file in written)
            if (found < row_count()) if row_count else (not keys and not frame.isEmpty()):
                raise StoreError(
                    f"Spark wrote rows to {files.uri(folder)} that this process cannot find there. "
                    "Keep the store on S3, or in a folder that every machine mounts under the same path."
                )
        return written

    def workers(self, files: Files) -> Workers:
        return workers_of(self._frame.sparkSession, files)

    def _conformed(self, target: Schema, checks: Checks) -> DataFrame:
        # A field's metadata would go into the file with its variables replaced. The cast leaves it out.
        if self.schema == target.on_disk() and "${" not in self._frame.schema.json():
            return self._frame
        only_if_null, types = type_mismatches(self.schema, target), dict(target.on_disk())
        for name, error in only_if_null.items():
            if not self._frame.where(_column(name).isNotNull()).isEmpty():
                raise error
        held = {}
        for name, kind in self.schema:
            if name in types and name not in only_if_null:
                may_not_fit = depends_on_values(kind, types[name])
                refusal = f.expr(checks.refuse(type_mismatch(name, types[name], kind))) if may_not_fit else None
                held[name] = converted(_column(name), kind, types[name], refusal)
        return self._frame.select(_cast(held, target.on_disk()))


def _arranged(frame: DataFrame, settings: DatasetFormatSettings, fields: list[str], checks: Checks) -> DataFrame:
    if settings.bucket_columns:
        frame = frame.repartition(settings.num_buckets, *map(_column, settings.bucket_columns))
    if fields:
        tokens = (_encode(name, checks) for name in settings.partition_columns)
        frame = frame.withColumns(dict(zip(fields, tokens, strict=True)))
    if settings.sort_columns:
        # The writer sorts by folder unless the rows already are, and that would undo any other order.
        frame = frame.sortWithinPartitions(*fields, *(_column(name).asc_nulls_last() for name in settings.sort_columns))
    return frame


def _with_row_count(frame: DataFrame, cleanup: ExitStack) -> tuple[DataFrame, Callable[[], int]]:
    """The frame to write, and how to learn afterwards how many rows it had."""
    if pyspark.__version__.startswith("3.") and ".connect." in type(frame).__module__:
        # That client has no Observation. Without the cache, a second evaluation could give other rows.
        cleanup.callback(frame.persist().unpersist)
        return frame, frame.count
    observation = Observation()
    return frame.observe(observation, f.count(f.lit(1)).alias("rows")), lambda: int(observation.get["rows"])


def _write_parquet(frame: DataFrame, uri: str, fields: list[str], mode: str | None) -> None:
    spark = frame.sparkSession
    codec = str(spark.conf.get("spark.sql.parquet.compression.codec")).lower()
    writer = frame.write.options(**_WRITE_OPTIONS, compression=codec if codec in _CODECS else _CODECS[0])
    with exact_parquet(spark):
        (writer.partitionBy(*fields) if fields else writer).parquet(uri, mode)


def _column(name: str) -> Column:
    return f.col(quoted(name))


def _cast(held: dict[str, Column], schema: Schema) -> list[Column]:
    return [held.get(name, f.lit(None)).cast(spark_type(kind)).alias(name) for name, kind in schema]


def _encode(name: str, checks: Checks) -> Column:
    text = _column(name).cast("string")
    return (
        f.when(text.isNull(), partitions.NULL_TOKEN)
        .when(f.octet_length(text) > partitions.MAX_VALUE_BYTES, f.expr(checks.refuse(partitions.too_long(name))))
        .otherwise(f.concat(f.lit(partitions.VALUE_PREFIX), f.lower(f.hex(text))))
    )


def _decode(token: Column) -> Column:
    digits = f.substring(token, 2, 2 * partitions.MAX_VALUE_BYTES)
    return f.when(token != partitions.NULL_TOKEN, f.unhex(digits).cast("string"))
