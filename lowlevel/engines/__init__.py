"""The engines: each turns files into its frames, and its frames into files. None knows the catalog.

Engines are slow to import and most are optional, so this registry loads each on first use.
"""

from __future__ import annotations

import importlib
import threading
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from attrs import frozen

from lowlevel.contract.errors import SetupError, TransformTypeError
from lowlevel.contract.schema import Schema
from lowlevel.engines.protocol import Engine

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    from duckdb import DuckDBPyRelation
    from pyspark.sql import DataFrame

_Frame = TypeVar("_Frame")
# Threads that enter one library through different modules can deadlock on its circular imports.
_loading = threading.RLock()
_loaded: dict[str, Engine[Any]] = {}


@frozen
class Entry(Generic[_Frame]):
    """What is known of an engine without importing its library."""

    library: str
    module: str
    """The module of this package that has it as `ENGINE`."""
    frame_classes: tuple[str, ...]
    schema_class: str | None = None

    def load(self) -> Engine[_Frame]:
        """Import the engine."""
        if self.module in _loaded:
            return _loaded[self.module]
        try:
            with _loading:
                engine: Engine[_Frame] = importlib.import_module(f"{__name__}.{self.module}").ENGINE
        except ModuleNotFoundError as error:
            if error.name != self.library:
                raise
            raise SetupError(
                f"{self.library} is not installed. Run `pip install {self.library}`, "
                f'or `pip install ".[{self.library}]"` in a lowlevel checkout.'
            ) from error
        return _loaded.setdefault(self.module, engine)


SPARK: Entry[DataFrame] = Entry("pyspark", "spark.frames", ("DataFrame",), "StructType")
ARROW: Entry[pa.Table] = Entry("pyarrow", "arrow.frames", ("Table", "RecordBatch", "RecordBatchReader"), "Schema")
POLARS: Entry[pl.LazyFrame] = Entry("polars", "polars", ("LazyFrame", "DataFrame"), "Schema")
PANDAS: Entry[pd.DataFrame] = Entry("pandas", "pandas", ("DataFrame",))
DUCKDB: Entry[DuckDBPyRelation] = Entry("duckdb", "duckdb", ("DuckDBPyRelation",))

BY_LIBRARY: dict[str, Entry[Any]] = {entry.library: entry for entry in (SPARK, ARROW, POLARS, PANDAS, DUCKDB)}


def frame_class(kind: object) -> tuple[str, str] | None:
    """The library and name of a frame class, found without importing any library."""
    for base in getattr(kind, "__mro__", ()):
        library, _, inner = base.__module__.partition(".")
        entry = BY_LIBRARY.get(library.lstrip("_"))
        # pyspark.pandas has a DataFrame too, which is not a Spark one.
        if entry and base.__name__ in entry.frame_classes and not inner.startswith("pandas"):
            return entry.library, base.__name__
    return None


def entry_for(frame: object) -> Entry[Any]:
    """The engine that a frame belongs to."""
    found = frame_class(type(frame))
    if found is None:
        raise TransformTypeError(
            "Expected a Spark, Polars or pandas frame, a DuckDB relation, or an Arrow table or batch reader, "
            f"but got {type(frame).__name__}."
        )
    return BY_LIBRARY[found[0]]


def stored_schema(schema: object) -> Schema:
    """The stored types of a schema, from any engine that has a class for one."""
    kind = type(schema)
    entry = BY_LIBRARY.get(kind.__module__.partition(".")[0])
    if entry is None or kind.__name__ != entry.schema_class:
        raise TransformTypeError(f"Expected a pyarrow.Schema, a polars.Schema or a Spark StructType, but got {kind}.")
    return entry.load().stored_schema(schema)
