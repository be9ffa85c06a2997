"""A small pipeline with a job of two outputs and a diamond, for the tests that move many datasets at once."""

from typing import Annotated

import pyarrow as pa

from lowlevel import (
    FoundryInput,
    FoundryOutput,
    Input,
    Output,
    ReadRange,
    TransformContext,
    WriteMode,
    compute,
    use_incremental_options,
)
from tests.support import In, Other, Out, Out2, copier, ids_in, range_and_mode


@compute
def both(data: In, out: Out, out2: Out2):
    part, mode = range_and_mode(data)
    for output in (out, out2):
        output.get_dataframe_writer(data.as_arrow().read_for_range(part)).write(mode)


def chain(union_options=(), **choices):
    @use_incremental_options(*union_options)
    @compute
    def union(
        context: TransformContext,
        left: Annotated[FoundryInput, Input("/next")],
        right: Annotated[FoundryInput, Input("/out2")],
        other: Other,
        out: Annotated[FoundryOutput, Output("/all")],
    ):
        adds = context.is_incremental
        part = ReadRange.UNPROCESSED if adds else ReadRange.ENTIRE_VIEW
        rows = pa.concat_tables(each.as_arrow().read_for_range(part) for each in (left, right, other))
        out.get_dataframe_writer(rows).write(WriteMode.UPDATE if adds else WriteMode.SNAPSHOT)

    return [both, copier("/out", "/next", **choices), union]


def heads(store):
    return {(each.head.dataset, each.branch): each.head.id for each in store.summaries()}


def assert_recomputed(store, branch="master"):
    raw, other, *copies, everything = (
        ids_in(store.dataset(path, branch).or_fallback())
        for path in ("/in", "/other", "/out", "/out2", "/next", "/all")
    )
    assert copies == [raw] * 3 and everything == sorted(raw * 2 + other)


def assert_incremental(result):
    types = {each.type.name for job in result.jobs for each in job.inputs}
    assert "APPENDED" in types and types <= {"APPENDED", "UNCHANGED"}
