"""Append until the output has more than 100 files, and then rewrite it as one. Python only.

The rewrite is a SNAPSHOT, so consumers start over. `lowlevel compact` merges files without their noticing.
"""

from typing import Annotated

import pandas as pd
import polars as pl

from lowlevel import FoundryInput, FoundryOutput, Input, Output, TransformContext, WriteMode, compute

from .ranges import range_and_mode


def has_too_many_files(output: FoundryOutput, context: TransformContext) -> bool:
    """The list comes from the catalog, so counting opens no file."""
    files = output.previous().as_files().get_file_system().list_all_files()
    return len(files) > int(context.parameters().get("max_files", 100))


@compute
def self_compaction_spark(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/self_compaction_spark")],
    context: TransformContext,
) -> None:
    part, mode = range_and_mode(students.modification_type())
    rows = students.read_for_range(part).select("id", "hair")
    if mode is WriteMode.UPDATE and has_too_many_files(output, context):
        rows, mode = output.previous().read().unionByName(rows).coalesce(1), WriteMode.SNAPSHOT
    output.get_dataframe_writer(rows).write(mode)


@compute
def self_compaction_polars(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/self_compaction_polars")],
    context: TransformContext,
) -> None:
    part, mode = range_and_mode(students.modification_type())
    rows = students.as_polars().read_for_range(part).select("id", "hair")
    if mode is WriteMode.UPDATE and has_too_many_files(output, context):
        rows, mode = pl.concat([output.previous().as_polars().read(), rows]), WriteMode.SNAPSHOT
    output.get_dataframe_writer(rows).write(mode)


@compute
def self_compaction_pandas(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/self_compaction_pandas")],
    context: TransformContext,
) -> None:
    part, mode = range_and_mode(students.modification_type())
    rows = students.as_pandas().read_for_range(part)[["id", "hair"]]
    if mode is WriteMode.UPDATE and has_too_many_files(output, context):
        rows, mode = pd.concat([output.previous().as_pandas().read(), rows]), WriteMode.SNAPSHOT
    output.get_dataframe_writer(rows).write(mode)


@compute
def self_compaction_duckdb(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/self_compaction_duckdb")],
    context: TransformContext,
) -> None:
    part, mode = range_and_mode(students.modification_type())
    rows = students.as_duckdb().read_for_range(part).select("id", "hair")
    if mode is WriteMode.UPDATE and has_too_many_files(output, context):
        rows, mode = output.previous().as_duckdb().read().union(rows), WriteMode.SNAPSHOT
    output.get_dataframe_writer(rows).write(mode)
