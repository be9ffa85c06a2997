"""Parquet files to Spark frames, and back."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as f

from lowlevel.contract.errors import StoreError
from lowlevel.contract.schema import Scalar, Schema
from lowlevel.contract.tables import misfits
from lowlevel.engines import partitions
from lowlevel.engines.arrow.reading import count_rows
from lowlevel.engines.files import (
    Destination,
    Files,
    Piece,
    RowRanges,
    Written,
    group_alike,
    in_parallel,
    in_ranges_sql,
)
from lowlevel.engines.spark.session import exact_parquet, is_on_this_machine
from lowlevel.engines.spark.types import from_spark, spark_type, to_spark

# Whatever the session says, a file that cannot be read is an error, and old dates are read as they were written.
_READ_OPTIONS = {"ignoreMissingFiles": "false", "ignoreCorruptFiles": "false", "datetimeRebaseMode": "CORRECTED"}


def read(spark: SparkSession, files: Files, pieces: Sequence[Piece], schema: Schema) -> DataFrame:
    scans = [_scan(spark, files, group, schema) for group in group_alike(pieces, ranges_together=True)]
    return reduce(lambda a, b: a.union(b), scans) if scans else spark.range(0).select(_cast({}, schema))


def _scan(spark: SparkSession, files: Files, group: Sequence[Piece], schema: Schema) -> DataFrame:
    first = group[0]
    reader = spark.read.options(**_READ_OPTIONS)
    folder_fields = {name: partitions.field_name(position) for position, name in enumerate(first.partition_columns)}
    physical = first.schema
    if folder_fields:
        reader = reader.option("basePath", files.uri(partitions.BASE_FOLDER))
        folders = ((field, Scalar.STRING) for field in (partitions.WRITE_FIELD, *folder_fields.values()))
        physical = Schema((*first.schema, *folders))
    frame = reader.schema(to_spark(physical)).parquet(*(files.uri(piece.key) for piece in group))
    if first.ranges is not None:
        frame = frame.where(_wanted_rows(sorted((piece.key.rpartition("/")[2], piece.ranges or ()) for piece in group)))
    if physical == schema:
        return frame
    held = {name: _column(name) for name in first.schema.names}
    # Taking a partition column from the folder's name lets Spark prune by it without opening any file.
    held |= {name: _decode(f.col(field)) for name, field in folder_fields.items()}
    return frame.select(_cast(held, schema))


def _wanted_rows(files: Sequence[tuple[str, RowRanges]]) -> str:
    """A binary search by name, which is unique among compacted files, and then by row number."""
    if len(files) == 1:
        return in_ranges_sql("_metadata.row_index", files[0][1])
    middle = len(files) // 2
    lower, upper = _wanted_rows(files[:middle]), _wanted_rows(files[middle:])
    return f"(CASE WHEN _metadata.file_name < '{files[middle][0]}' THEN {lower} ELSE {upper} END)"


class SparkRows:
    def __init__(self, frame: DataFrame) -> None:
        self.schema = from_spark(frame.schema)
        self._frame = frame

    def write(self, destination: Destination) -> list[Written]:
        settings, files = destination.settings, destination.files
        frame = self._conformed(destination.schema)
        fields = [partitions.field_name(position) for position in range(len(settings.partition_columns))]
        if settings.bucket_columns:
            frame = frame.repartition(settings.num_buckets, *map(_column, settings.bucket_columns))
        if fields:
            frame = frame.withColumns(dict(zip(fields, map(_encode, settings.partition_columns), strict=True)))
        if settings.sort_columns:
            # The writer sorts by folder unless the rows already are, and that would undo any other order.
            frame = frame.sortWithinPartitions(
                *fields, *(_column(name).asc_nulls_last() for name in settings.sort_columns)
            )
        # Executors that do not share a local store's folder would each write to a disk of their own, and succeed.
        tally = Observation() if files.is_local and not is_on_this_machine(frame.sparkSession) else None
        if tally:
            frame = frame.observe(tally, f.count(f.lit(1)).alias("rows"))
        folder = destination.new_folder()
        writer = frame.write.option("mapreduce.fileoutputcommitter.marksuccessfuljobs", "false")
        with exact_parquet(frame.sparkSession):
            (writer.partitionBy(*fields) if fields else writer).parquet(files.uri(folder))
        # What a lost task left behind lies in a committer's own folder, _temporary or __magic.
        keys = [key for key in files.list(folder) if key.endswith(".parquet") and "/_" not in key]
        written = in_parallel(lambda key: Written(key, count_rows(files, key)), sorted(keys))
        found = sum(file.rows for file in written)
        if (found < tally.get["rows"]) if tally else (not keys and not frame.isEmpty()):
            raise StoreError(
                f"Spark wrote rows to {files.uri(folder)} that this process cannot find there. "
                "Keep the store on S3, or in a folder that every machine mounts under the same path."
            )
        return written

    def _conformed(self, target: Schema) -> DataFrame:
        if self.schema == target.on_disk():
            return self._frame
        held = {name: _column(name) for name in self.schema.names}
        for name, error in misfits(self.schema, target).items():
            if not self._frame.where(held.pop(name).isNotNull()).isEmpty():
                raise error
        return self._frame.select(_cast(held, target.on_disk()))


def _column(name: str) -> Column:
    return f.col("`" + name.replace("`", "``") + "`")


def _cast(held: dict[str, Column], schema: Schema) -> list[Column]:
    return [held.get(name, f.lit(None)).cast(spark_type(kind)).alias(name) for name, kind in schema]


def _encode(name: str) -> Column:
    text = _column(name).cast("string")
    return (
        f.when(text.isNull(), partitions.NULL_TOKEN)
        .when(f.octet_length(text) > partitions.MAX_VALUE_BYTES, f.raise_error(partitions.too_long(name)))
        .otherwise(f.concat(f.lit(partitions.VALUE_PREFIX), f.lower(f.hex(text))))
    )


def _decode(token: Column) -> Column:
    digits = f.substring(token, 2, 2 * partitions.MAX_VALUE_BYTES)
    return f.when(token != partitions.NULL_TOKEN, f.unhex(digits).cast("string"))


def rows_of(frame: DataFrame) -> SparkRows:
    return SparkRows(frame)


def column_names(frame: DataFrame) -> list[str]:
    return list(frame.columns)


def rename(frame: DataFrame, names: list[str]) -> DataFrame:
    return frame.toDF(*names)
