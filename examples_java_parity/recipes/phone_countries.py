"""Join new phone numbers to a country table that is replaced wholesale.

A new country table does not make the job start over, so each number keeps the country that it got when it arrived.
To look all numbers up again, build once with --snapshot. For a join that follows both sides, see late_join.
"""

from typing import Annotated

from lowlevel import FoundryInput, FoundryOutput, Input, Output, compute

from .ranges import range_and_mode


@compute(snapshot_inputs=["countries"])
def phone_countries_spark(
    phones: Annotated[FoundryInput, Input("/Raw/phones")],
    countries: Annotated[FoundryInput, Input("/Raw/countries")],
    output: Annotated[FoundryOutput, Output("/Clean/phone_countries_spark")],
) -> None:
    part, mode = range_and_mode(phones.modification_type())
    located = phones.read_for_range(part).join(countries.read(), "code", "left")
    output.get_dataframe_writer(located).write(mode)


@compute(snapshot_inputs=["countries"])
def phone_countries_polars(
    phones: Annotated[FoundryInput, Input("/Raw/phones")],
    countries: Annotated[FoundryInput, Input("/Raw/countries")],
    output: Annotated[FoundryOutput, Output("/Clean/phone_countries_polars")],
) -> None:
    part, mode = range_and_mode(phones.modification_type())
    located = phones.as_polars().read_for_range(part).join(countries.as_polars().read(), on="code", how="left")
    output.get_dataframe_writer(located).write(mode)


@compute(snapshot_inputs=["countries"])
def phone_countries_pandas(
    phones: Annotated[FoundryInput, Input("/Raw/phones")],
    countries: Annotated[FoundryInput, Input("/Raw/countries")],
    output: Annotated[FoundryOutput, Output("/Clean/phone_countries_pandas")],
) -> None:
    part, mode = range_and_mode(phones.modification_type())
    # pandas, unlike the other engines, would match a null code with a null code.
    known = countries.as_pandas().read().dropna(subset="code")
    located = phones.as_pandas().read_for_range(part).merge(known, on="code", how="left")
    output.get_dataframe_writer(located).write(mode)


@compute(snapshot_inputs=["countries"])
def phone_countries_duckdb(
    phones: Annotated[FoundryInput, Input("/Raw/phones")],
    countries: Annotated[FoundryInput, Input("/Raw/countries")],
    output: Annotated[FoundryOutput, Output("/Clean/phone_countries_duckdb")],
) -> None:
    part, mode = range_and_mode(phones.modification_type())
    located = phones.as_duckdb().read_for_range(part).join(countries.as_duckdb().read(), "code", "left")
    output.get_dataframe_writer(located).write(mode)
