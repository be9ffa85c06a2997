"""One row filter in each of the five engines. Only the first starts a JVM."""

from typing import Annotated

import polars as pl
import pyarrow.compute as pc

from lowlevel import FoundryInput, FoundryOutput, Input, Output, compute

from .ranges import range_and_mode


@compute
def brown_hair_spark(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/brown_hair_spark")],
) -> None:
    part, mode = range_and_mode(students.modification_type())
    brown = students.as_dataframe().read_for_range(part).filter("hair = 'Brown'")
    output.get_dataframe_writer(brown).write(mode)


@compute
def brown_hair_arrow(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/brown_hair_arrow")],
) -> None:
    part, mode = range_and_mode(students.modification_type())
    brown = students.as_arrow().batches_for_range(part, filter=pc.field("hair") == "Brown")
    output.get_dataframe_writer(brown).write(mode)


@compute
def brown_hair_polars(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/brown_hair_polars")],
) -> None:
    part, mode = range_and_mode(students.modification_type())
    brown = students.as_polars().read_for_range(part).filter(pl.col("hair") == "Brown")
    output.get_dataframe_writer(brown).write(mode)


@compute
def brown_hair_pandas(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/brown_hair_pandas")],
) -> None:
    part, mode = range_and_mode(students.modification_type())
    rows = students.as_pandas().read_for_range(part)
    output.get_dataframe_writer(rows[rows["hair"] == "Brown"]).write(mode)


@compute
def brown_hair_duckdb(
    students: Annotated[FoundryInput, Input("/Raw/hair")],
    output: Annotated[FoundryOutput, Output("/Clean/brown_hair_duckdb")],
) -> None:
    part, mode = range_and_mode(students.modification_type())
    brown = students.as_duckdb().read_for_range(part).filter("hair = 'Brown'")
    output.get_dataframe_writer(brown).write(mode)
