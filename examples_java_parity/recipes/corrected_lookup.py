"""Give each sale its shop's city, and follow corrections on both sides. A corrected shop redoes only its own sales."""

from typing import Annotated

import pandas as pd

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


def with_city(sales: pd.DataFrame, shops: pd.DataFrame) -> pd.DataFrame:
    # pandas, unlike the other engines, would match a null shop with a null shop.
    return sales.merge(shops.dropna(subset="shop"), on="shop", how="left")


def changed(table: FoundryInput) -> pd.DataFrame:
    """The rows that came or went since the last build."""
    rows = table.as_pandas()
    return pd.concat([rows.read_for_range(ReadRange.UNPROCESSED), rows.read_removed()], ignore_index=True)


@use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS)
@compute
def corrected_lookup(
    sales: Annotated[FoundryInput, Input("/Raw/sales")],
    shops: Annotated[FoundryInput, Input("/Raw/shops")],
    output: Annotated[FoundryOutput, Output("/Clean/corrected_lookup")],
    context: TransformContext,
) -> None:
    rows, lookup = sales.as_pandas(), shops.as_pandas().read()
    if context.is_incremental:
        at_changed_shops = rows.read(matching=changed(shops)[["shop"]])
        ids = pd.concat([changed(sales), at_changed_shops], ignore_index=True)[["id"]]
        output.get_dataframe_writer(with_city(rows.read(matching=ids), lookup)).replacing(ids).write(WriteMode.UPDATE)
    else:
        output.get_dataframe_writer(with_city(rows.read(), lookup)).write(WriteMode.SNAPSHOT)
