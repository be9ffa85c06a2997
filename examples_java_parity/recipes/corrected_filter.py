"""Keep the large sales, and pass corrections on, so that the transforms downstream stay incremental too."""

from typing import Annotated

import pyarrow as pa
import pyarrow.compute as pc

from lowlevel import (
    FoundryInput,
    FoundryOutput,
    IncrementalOptions,
    Input,
    Output,
    ReadRange,
    TransformContext,
    WriteMode,
    compute,
    use_incremental_options,
)

IS_LARGE = pc.field("amount") >= 20


@use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS)
@compute
def corrected_filter(
    sales: Annotated[FoundryInput, Input("/Raw/sales")],
    output: Annotated[FoundryOutput, Output("/Clean/corrected_filter")],
    context: TransformContext,
) -> None:
    rows = sales.as_arrow()
    if context.is_incremental:
        # The ids are taken before the filter, or a sale that was corrected to a small one would stay.
        ids = pa.concat_tables([rows.read_for_range(ReadRange.UNPROCESSED), rows.read_removed()]).select(["id"])
        output.get_dataframe_writer(rows.read(matching=ids).filter(IS_LARGE)).replacing(ids).write(WriteMode.UPDATE)
    else:
        output.get_dataframe_writer(rows.read().filter(IS_LARGE)).write(WriteMode.SNAPSHOT)
