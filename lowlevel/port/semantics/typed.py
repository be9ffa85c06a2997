"""Java's typed datasets. An encoder is a schema for rows, a type for the one column of values, or a `Bean`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from lowlevel.port.semantics.iterators import Lookahead
from lowlevel.port.semantics.udfs import for_spark


class Bean:
    """A class whose getters are a dataset's columns. `make` makes an empty instance."""

    def __init__(self, make: Callable[[], Any], /, **columns: T.DataType) -> None:
        self._make = make
        self._names = [re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower() for name in columns]
        self.schema = T.StructType([T.StructField(name, kind) for name, kind in columns.items()])

    def row_of(self, bean: Any) -> tuple[Any, ...]:
        return tuple((getattr(bean, f"get_{name}", None) or getattr(bean, f"is_{name}"))() for name in self._names)

    def of_row(self, row: Iterable[Any]) -> Any:
        bean = self._make()
        for name, value in zip(self._names, row, strict=True):
            getattr(bean, f"set_{name}")(value)
        return bean


def _schema(encoder: Any) -> T.StructType:
    if isinstance(encoder, Bean):
        return encoder.schema
    return encoder if isinstance(encoder, T.StructType) else T.StructType().add("value", encoder)


def _rows(items: Iterable[Any], encoder: Any) -> Iterator[Any]:
    if isinstance(encoder, Bean):
        return map(encoder.row_of, items)
    if not isinstance(encoder, T.StructType):
        return ((item,) for item in items)
    return map(for_spark, items) if "map<" in encoder.simpleString() else iter(items)


def _column(frame: DataFrame, encoder: Any) -> Column:
    """Each item as a struct, in the types that its encoder reads. Rows need no encoder."""
    if isinstance(encoder, Bean):
        return F.struct(*(frame[field.name].cast(field.dataType) for field in encoder.schema))
    return F.struct("*" if encoder is None else frame[0].cast(encoder))


def _item(row: Any, encoder: Any) -> Any:
    return encoder.of_row(row) if isinstance(encoder, Bean) else row if encoder is None else row[0]


def create_dataset(spark: SparkSession, items: Iterable[Any], encoder: Any) -> DataFrame:
    return spark.createDataFrame(list(_rows(items, encoder)), _schema(encoder))


def collect(frame: DataFrame, encoder: Any = None) -> list[Any]:
    return [_item(row[0], encoder) for row in frame.select(_column(frame, encoder)).collect()]


def filter_rows(frame: DataFrame, test: Callable[[Any], bool], encoder: Any = None) -> DataFrame:
    """`Dataset.filter` with a function."""
    # Spark must not move the test ahead of an earlier filter that guards it.
    keeps = F.udf(lambda row: test(_item(row, encoder)), T.BooleanType(), useArrow=False).asNondeterministic()
    # Spark 3.5 allows no `*` in a filter.
    return frame.withColumn("__keeps", keeps(_column(frame, encoder))).filter("__keeps").drop("__keeps")


def flat_map_rows(
    frame: DataFrame, function: Callable[[Any], Iterable[Any]], made: Any, encoder: Any = None
) -> DataFrame:
    """`Dataset.flatMap`. Unlike the RDD's, it also runs over Spark Connect."""

    def expand(row: Any) -> list[Any]:
        return list(_rows(function(_item(row, encoder)), made))

    udf = F.udf(expand, T.ArrayType(_schema(made)), useArrow=False).asNondeterministic()
    return frame.select(F.inline(udf(_column(frame, encoder))))


def map_rows(frame: DataFrame, function: Callable[[Any], Any], made: Any, encoder: Any = None) -> DataFrame:
    """`Dataset.map`."""
    return flat_map_rows(frame, lambda item: [function(item)], made, encoder)


def rdd_of(frame: DataFrame, encoder: Any = None) -> Any:
    """The items as an RDD, which Spark Connect lacks."""
    return frame.select(_column(frame, encoder)).rdd.map(lambda row: _item(row[0], encoder))


def map_partitions(
    frame: DataFrame, function: Callable[[Any], Iterable[Any]], made: Any, encoder: Any = None
) -> DataFrame:
    """`Dataset.mapPartitions`."""
    rows = rdd_of(frame, encoder).mapPartitions(lambda items: _rows(function(Lookahead(items)), made))
    return frame.sparkSession.createDataFrame(rows, _schema(made))


def foreach_partition(frame: DataFrame, action: Callable[[Any], object], encoder: Any = None) -> None:
    rdd_of(frame, encoder).foreachPartition(lambda items: action(Lookahead(items)) and None)


def reduce_rows(frame: DataFrame, combine: Callable[[Any, Any], Any], encoder: Any = None) -> Any:
    """`Dataset.reduce`."""
    return rdd_of(frame, encoder).reduce(combine)


class Groups:
    """The result of `groupByKey`. A group is held in memory whole."""

    def __init__(self, frame: DataFrame, key: Callable[[Any], Any], key_type: T.DataType, encoder: Any = None) -> None:
        key_of = F.udf(lambda row: key(_item(row, encoder)), key_type, useArrow=False).asNondeterministic()
        items = frame.select(_column(frame, encoder).alias("item"))
        self._groups, self._encoder = items.select(key_of("item").alias("key"), "item").groupBy("key"), encoder

    def count(self) -> DataFrame:
        return self._groups.agg(F.count(F.lit(1)))

    def flat_map_groups(self, function: Callable[[Any, Any], Iterable[Any]], made: Any) -> DataFrame:
        encoder, groups = self._encoder, self._groups.agg(F.collect_list("item"))
        return flat_map_rows(
            groups, lambda row: function(row[0], Lookahead(_item(each, encoder) for each in row[1])), made
        )

    def map_groups(self, function: Callable[[Any, Any], Any], made: Any) -> DataFrame:
        return self.flat_map_groups(lambda key, items: [function(key, items)], made)


def flat_map_files(files: Any, function: Callable[[Any], Iterable[Any]], made: Any) -> DataFrame:
    """`flatMap` of files to values or beans."""
    frame: DataFrame = files.flat_map(lambda file: _rows(function(file), made), _schema(made))
    return frame


def map_files(files: Any, function: Callable[[Any], Any], made: Any) -> DataFrame:
    return flat_map_files(files, lambda file: [function(file)], made)


class SomeFiles:
    """Those files of a `files_as_dataset()` that pass a test."""

    def __init__(self, files: Any, test: Callable[[Any], bool]) -> None:
        self._files, self._test = files, test

    def foreach(self, action: Callable[[Any], object]) -> None:
        test = self._test
        self._files.foreach(lambda file: action(file) if test(file) else None)

    def flat_map(self, function: Callable[[Any], Iterable[Any]], schema: T.StructType) -> Any:
        test = self._test
        return self._files.flat_map(lambda file: function(file) if test(file) else (), schema)

    def collect(self) -> list[Any]:
        return [file for file in self._files.collect() if self._test(file)]

    def count(self) -> int:
        return len(self.collect())
