"""DuckDB relations, scanned lazily and written by streaming."""

from __future__ import annotations

import base64
import glob
import re
from collections.abc import Generator, Mapping
from contextlib import closing

import duckdb
import pyarrow as pa

from lowlevel.contract.errors import ContractError, StoreError
from lowlevel.contract.schema import DataType, Decimal, List, Map, Scalar, Schema, Struct, check_names, unstorable
from lowlevel.engines.arrow.adopting import adopt
from lowlevel.engines.arrow.frames import ArrowRows
from lowlevel.engines.arrow.masks import mask_of
from lowlevel.engines.arrow.readers import USED_UP
from lowlevel.engines.arrow.types import arrow_type
from lowlevel.engines.files import Destination, Files, Scan, Written
from lowlevel.engines.protocol import Counted, Engine
from lowlevel.engines.quoting import quote
from lowlevel.engines.row_sets import RowSet, row_range
from lowlevel.engines.scans import FileGroup, file_groups
from lowlevel.engines.sessions import EngineSessions

Connection = duckdb.DuckDBPyConnection
Relation = duckdb.DuckDBPyRelation

# Arrow would get these wrapped around, or as their inner bytes.
_ONLY_IN_DUCKDB = re.compile(r"\b(UHUGEINT|BIT|BIGNUM)(?=$|[,)\[])")
# DuckDB 1 pads a Parquet page's last run of bits further than some releases of Spark will read.
_PADS_PAGES = duckdb.__version__.startswith("1.")
# DuckDB bounds a batch by its rows alone, so a write whose batch overflows starts again with the next of these.
_BATCH_ROWS = (16_384, 256, 1)
# The refusals of a reader that is scanned again: ours, as DuckDB wraps it, and its own.
_USED_UP = (USED_UP, "RecordBatchReader has already been consumed")
# What DuckDB's error has become once it has passed through a reader, and through the file that was being written.
_FAILURES = (duckdb.Error, OSError, pa.ArrowException, StoreError)
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_SQL_TYPES = {
    Scalar.NULL: '"NULL"',
    Scalar.BOOL: "BOOLEAN",
    Scalar.INT8: "TINYINT",
    Scalar.INT16: "SMALLINT",
    Scalar.INT32: "INTEGER",
    Scalar.INT64: "BIGINT",
    Scalar.FLOAT: "FLOAT",
    Scalar.DOUBLE: "DOUBLE",
    Scalar.STRING: "VARCHAR",
    Scalar.BINARY: "BLOB",
    Scalar.DATE: "DATE",
    Scalar.INSTANT: "TIMESTAMP WITH TIME ZONE",
    Scalar.ZONELESS: "TIMESTAMP",
}
_SCALARS = {text: kind for kind, text in _SQL_TYPES.items() if kind is not Scalar.NULL}


class _DuckDBEngine(Engine[Relation]):
    def read(self, sessions: EngineSessions, scan: Scan) -> Relation:
        parts = [_scan(scan.files, group, scan.schema) for group in file_groups(scan.slices)]
        query = " UNION ALL ".join(parts) or f"SELECT {_columns(scan.schema, {})} LIMIT 0"
        return sessions.duckdb().relation(query)

    def rows_of(self, frame: Relation) -> ArrowRows:
        return _DuckDBRows(frame)

    def collect_keys(self, frame: Relation) -> pa.Table:
        _DuckDBRows(frame)
        return frame.distinct().to_arrow_table()

    def count_rows(self, frame: Relation, first: int) -> Counted:
        [(total,)] = frame.aggregate("count(*)").fetchall()
        return total, lambda: frame.limit(first).to_arrow_table().to_pylist()

    def column_names(self, frame: Relation) -> list[str]:
        return list(frame.columns)

    def rename(self, frame: Relation, names: list[str]) -> Relation:
        return frame.project(", ".join(f"#{position} AS {quote(name)}" for position, name in enumerate(names, 1)))


ENGINE: Engine[Relation] = _DuckDBEngine()


def _scan(files: Files, group: FileGroup, schema: Schema) -> str:
    uris = ", ".join(quote(glob.escape(files.uri(file.key)), "'") for file in group.slices)
    # By position, since a column may have the name under which DuckDB numbers rows or files.
    held = {name: f"c{position}" for position, name in enumerate(group.slices[0].schema.names)}
    source = f"read_parquet([{uris}], hive_partitioning = false) AS file({', '.join(held.values())})"
    rows = group.selection()
    return f"SELECT {_columns(schema, held)} FROM {source}{'' if rows is None else _where(group, rows)}"


def _where(group: FileGroup, rows: RowSet) -> str:
    number = "file_row_number"
    if len(group.slices) > 1:
        number = f"(file_row_number + ('{group.offsets}'::BIGINT[])[file_index::BIGINT + 1])"
    first, last = rows.min(), rows.max()
    condition = f" WHERE {number} BETWEEN {first} AND {last}"
    if gaps := row_range(first, last) - rows:
        start, length = gaps.min(), gaps.max() + 1 - gaps.min()
        # DuckDB counts the bits of a byte from the other end than Arrow does.
        bits = mask_of(gaps.shift(-start), length).buffers()[1].to_pybytes().translate(_REVERSED_BITS)
        is_gap = f"get_bit(from_base64('{base64.b64encode(bits).decode()}')::BIT, ({number} - {start})::INTEGER)"
        condition += f" AND CASE WHEN {number} BETWEEN {start} AND {gaps.max()} THEN {is_gap} = 0 ELSE true END"
    return condition


def _columns(schema: Schema, sources: Mapping[str, str]) -> str:
    return ", ".join(
        f"CAST({sources.get(name, 'NULL')} AS {_sql_type(kind)}) AS {quote(name)}" for name, kind in schema
    )


def _sql_type(kind: DataType) -> str:
    match kind:
        case Scalar():
            return _SQL_TYPES[kind]
        case Decimal():
            return f"DECIMAL({kind.precision}, {kind.scale})"
        case List():
            return f"{_sql_type(kind.element)}[]"
        case Map():
            return f"MAP({_sql_type(kind.key)}, {_sql_type(kind.value)})"
        case Struct():
            return f"STRUCT({', '.join(f'{quote(name)} {_sql_type(field)}' for name, field in kind)})"


class _DuckDBRows(ArrowRows):
    def __init__(self, relation: Relation) -> None:
        check_names(relation.columns)
        kinds = dict(zip(relation.columns, map(str, relation.types), strict=True))
        for name, kind in kinds.items():
            if _ONLY_IN_DUCKDB.search(kind):
                raise unstorable(name, kind)
        # Stored types need neither a query for their Arrow types, nor a cast.
        self._has_stored_types = _SCALARS.keys() >= set(kinds.values())
        if self._has_stored_types:
            super().__init__(pa.schema((name, arrow_type(_SCALARS[kind])) for name, kind in kinds.items()), ())
        else:
            super().__init__(relation.limit(0).to_arrow_table().schema, ())
        self._relation = relation

    def write(self, destination: Destination) -> list[Written]:
        try:
            if _PADS_PAGES or not self.can_write_as_is(destination):
                return self._write_batches(destination)
            return self._write_file(destination)
        except _FAILURES as error:
            if any(words in str(error) for words in _USED_UP):
                raise ContractError(USED_UP) from error
            raise

    def _write_batches(self, destination: Destination, attempt: int = 0) -> list[Written]:
        try:
            with closing(_stream(self._relation, _BATCH_ROWS[attempt])) as batches:
                return ArrowRows(self._arrow_schema, batches).write(destination)
        except _FAILURES as error:
            if attempt + 1 == len(_BATCH_ROWS) or "arrow_large_buffer_size" not in str(error):
                raise
        written = self._write_batches(destination, attempt + 1)
        # If the relation scans a reader, the first try took rows that the second did not get.
        if not 0 < sum(file.rows for file in written) == self._relation.shape[0]:
            raise ContractError(USED_UP)
        return written

    def _write_file(self, destination: Destination) -> list[Written]:
        key, relation = destination.new_file(), self._relation
        if not self._has_stored_types:
            # Without the casts, DuckDB would write the HUGEINT of a sum as a double.
            relation = relation.project(_columns(self.schema, {name: quote(name) for name in self.schema.names}))
        relation.write_parquet(destination.files.uri(key))
        return adopt(destination, key)


def _stream(relation: Relation, rows: int) -> Generator[pa.RecordBatch, None, None]:
    # A fresh relation, since one that has been partly fetched would resume where it stopped.
    with relation.project("*").to_arrow_reader(rows) as reader:
        yield from reader
