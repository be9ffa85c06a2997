"""Gather CSV files whose columns vary into one table of strings. Python only."""

from typing import Annotated

from pyspark.sql import DataFrame, SparkSession

from lowlevel import (
    FoundryInput,
    FoundryOutput,
    Input,
    Output,
    TransformContext,
    WriteMode,
    compute,
    sanitize_schema_for_parquet,
)

from .ranges import range_and_mode


@compute
def raw_csv(
    exports: Annotated[FoundryInput, Input("/Raw/exports")],
    output: Annotated[FoundryOutput, Output("/Clean/raw_csv")],
    context: TransformContext,
) -> None:
    part, mode = range_and_mode(exports.as_files().modification_type())
    files = exports.as_files().get_file_system(part)
    paths = files.list_all_files()
    # A rebuild that finds no file must still clear the rows of those that are gone.
    must_clear = mode is WriteMode.SNAPSHOT and output.previous().as_files().get_file_system().list_all_files()
    if not paths and not must_clear:
        context.abort_job()

    spark = context.spark_session()
    # Added rows need every column that the output has, also one that no new file has.
    rows = output.previous().read().limit(0) if mode is WriteMode.UPDATE else spark.createDataFrame([], "id string")
    for path in paths:
        more = read_csv(spark, files.uri(path))
        # A header with no rows adds no column in an UPDATE, so it must add none in a rebuild either.
        if not more.isEmpty():
            rows = rows.unionByName(more, allowMissingColumns=True)
    output.get_dataframe_writer(rows).write(mode)


def read_csv(spark: SparkSession, uri: str) -> DataFrame:
    """One file at a time, since Spark would read several under the header of the first."""
    rows = sanitize_schema_for_parquet(spark.read.csv(uri, header=True, multiLine=True, escape='"', mode="FAILFAST"))
    return rows.toDF(*(name.lower() for name in rows.columns))
