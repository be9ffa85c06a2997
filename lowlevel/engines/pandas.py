"""pandas frames. Their columns are backed by Arrow, as NumPy's would turn integers with nulls into floats."""

from __future__ import annotations

import pandas as pd
import pyarrow as pa

from lowlevel.contract.errors import SchemaMismatchError
from lowlevel.contract.schema import check_names
from lowlevel.engines.arrow.frames import ArrowRows
from lowlevel.engines.arrow.objects import check_unchanged
from lowlevel.engines.arrow.reading import read_table
from lowlevel.engines.files import Scan
from lowlevel.engines.protocol import Counted, Engine
from lowlevel.engines.sessions import EngineSessions


class _PandasEngine(Engine[pd.DataFrame]):
    def read(self, sessions: EngineSessions, scan: Scan) -> pd.DataFrame:
        return read_table(scan).to_pandas(types_mapper=pd.ArrowDtype)

    def rows_of(self, frame: pd.DataFrame) -> ArrowRows:
        table = self.collect_keys(frame)
        _check_index(frame)
        return ArrowRows(table.schema, table.to_batches())

    def collect_keys(self, frame: pd.DataFrame) -> pa.Table:
        names = self.column_names(frame)
        check_names(names)
        try:
            table = pa.Table.from_pandas(frame, preserve_index=False)
        except (pa.ArrowException, OverflowError, TypeError) as error:
            raise SchemaMismatchError(f"A pandas column has no single type: {error}") from error
        for name in names:
            if frame[name].dtype == object:
                check_unchanged(name, frame[name].tolist(), table[name])
        return table

    def count_rows(self, frame: pd.DataFrame, first: int) -> Counted:
        # After a groupby, the keys are in the index.
        has_keys = any(name is not None and name not in frame.columns for name in frame.index.names)
        return len(frame), lambda: frame.head(first).reset_index(drop=not has_keys).to_dict("records")

    def column_names(self, frame: pd.DataFrame) -> list[str]:
        return list(frame.columns)

    def rename(self, frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        return frame.set_axis(names, axis="columns")


ENGINE: Engine[pd.DataFrame] = _PandasEngine()


def _check_index(frame: pd.DataFrame) -> None:
    """The index is not stored. That loses nothing if it only numbers the rows, or if a column repeats it."""
    for position, name in enumerate(frame.index.names):
        labels = frame.index.get_level_values(position)
        if name is None and (labels.empty or pd.api.types.infer_dtype(labels) == "integer"):
            continue
        if not any(labels.equals(pd.Index(frame[column])) for column in frame.columns if name in (None, column)):
            raise SchemaMismatchError(
                f"The pandas index is not stored, so {'its labels' if name is None else repr(name)} would be lost. "
                "Call reset_index() to keep it as a column, or reset_index(drop=True) to let it go."
            )
