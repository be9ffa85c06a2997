"""pandas frames. Their columns are backed by Arrow, as NumPy's would turn integers with nulls into floats."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from lowlevel.contract.errors import SchemaMismatchError
from lowlevel.contract.schema import Schema, check_names
from lowlevel.engines.arrow.frames import ArrowRows
from lowlevel.engines.arrow.objects import check_unchanged
from lowlevel.engines.arrow.reading import read_table
from lowlevel.engines.files import Files, Piece


def read(files: Files, pieces: Sequence[Piece], schema: Schema) -> pd.DataFrame:
    return read_table(files, pieces, schema).to_pandas(types_mapper=pd.ArrowDtype)


def rows_of(frame: pd.DataFrame) -> ArrowRows:
    names = column_names(frame)
    check_names(names)
    for level in frame.index.names:
        if level is not None and not (
            level in names and frame.index.get_level_values(level).equals(pd.Index(frame[level]))
        ):
            raise SchemaMismatchError(
                f"The pandas index is not stored, so {level!r} would be lost. "
                "Call reset_index() to keep it as a column, or reset_index(drop=True) to let it go."
            )
    try:
        table = pa.Table.from_pandas(frame, preserve_index=False)
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise SchemaMismatchError(f"A pandas column has no single type: {error}") from error
    for name in names:
        if frame[name].dtype == object:
            check_unchanged(name, frame[name].tolist(), table[name])
    return ArrowRows(table.schema, table.to_batches())


def column_names(frame: pd.DataFrame) -> list[str]:
    return list(frame.columns)


def rename(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return frame.set_axis(names, axis="columns")
