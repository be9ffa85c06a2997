"""One module for each engine: files to a frame, and a frame to files. No engine knows the catalog.

Engines are costly to import and most are optional, so the rest of lowlevel reaches them through `load`.
"""

from __future__ import annotations

import importlib
from types import ModuleType

from lowlevel.contract.errors import SetupError, TransformTypeError
from lowlevel.contract.schema import Schema
from lowlevel.engines.files import Rows

_EXTRAS = ("polars", "pandas", "duckdb")
_ENGINE_OF_CLASS = {
    ("pyspark", "DataFrame"): "spark.frames",
    ("pyarrow", "Table"): "arrow.frames",
    ("pyarrow", "RecordBatch"): "arrow.frames",
    ("pyarrow", "RecordBatchReader"): "arrow.frames",
    ("polars", "LazyFrame"): "polars",
    ("polars", "DataFrame"): "polars",
    ("pandas", "DataFrame"): "pandas",
    ("duckdb", "DuckDBPyRelation"): "duckdb",
}
_SCHEMA_READERS = {
    ("pyspark", "StructType"): ("spark.types", "from_spark"),
    ("pyarrow", "Schema"): ("arrow.types", "from_arrow"),
    ("polars", "Schema"): ("polars", "from_polars"),
}


def load(name: str) -> ModuleType:
    try:
        return importlib.import_module(f"{__name__}.{name}")
    except ModuleNotFoundError as error:
        if name not in _EXTRAS or error.name != name:
            raise
        raise SetupError(
            f'{name} is not installed. Run `pip install {name}`, or `pip install ".[{name}]"` in a lowlevel checkout.'
        ) from error


def frame_class(kind: object) -> tuple[str, str] | None:
    """The library and name of a frame class, told without importing any library."""
    for base in getattr(kind, "__mro__", ()):
        library, _, inner = base.__module__.partition(".")
        key = (library.lstrip("_"), base.__name__)
        # pyspark.pandas has a DataFrame too, which is not a Spark one.
        if key in _ENGINE_OF_CLASS and not inner.startswith("pandas"):
            return key
    return None


def engine_of(frame: object) -> ModuleType:
    key = frame_class(type(frame))
    if key is None:
        raise TransformTypeError(
            "Expected a Spark, Polars or pandas frame, a DuckDB relation, or an Arrow table or batch reader, "
            f"but got {type(frame).__name__}."
        )
    return load(_ENGINE_OF_CLASS[key])


def rows_of(frame: object) -> Rows:
    rows: Rows = engine_of(frame).rows_of(frame)
    return rows


def stored_schema(schema: object) -> Schema:
    """The stored types of a schema, from any engine that has a class for one."""
    kind = type(schema)
    reader = _SCHEMA_READERS.get((kind.__module__.partition(".")[0], kind.__name__))
    if reader is None:
        raise TransformTypeError(f"Expected a pyarrow.Schema, a polars.Schema or a Spark StructType, but got {kind}.")
    stored: Schema = getattr(load(reader[0]), reader[1])(schema)
    return stored
