"""One transaction on PostgreSQL. Statements wait until a result is needed, and then share one round trip."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import psycopg
from attrs import define, field

from lowlevel.contract.errors import StoreError
from lowlevel.store.catalog.database import Parameters, Row
from lowlevel.store.catalog.postgres_connection import Address, Connection

LOCK_WAIT_SECONDS = 120.0

_MOST_WAITING = 200
_SETTINGS = {
    "extra_float_digits": "3",
    # Every join follows an index, also while the statistics still say that a table is small.
    "enable_seqscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "enable_material": "off",
    "join_collapse_limit": "1",
    "jit": "off",
}
# gc deletes files once a commit returns, so the commit must be flushed even if the server's default is not to.
_FLUSH = "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
_BEGIN_WRITING = ("BEGIN ISOLATION LEVEL READ COMMITTED", _FLUSH)
_BEGIN_READING = ("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",)

Connect = Callable[[Callable[[Connection], None]], Connection]
"""Gives a connection on which a first call has worked. It makes that call again if a connection proves dead."""


@define
class _Statement:
    sql: str
    parameters: Parameters = field(factory=dict)
    rows: list[Row] = field(factory=list)
    changed: int | None = None
    """None until it has run."""


class PostgresSession:
    """The `Session` for PostgreSQL. It relies on nothing that outlasts a transaction, and leaves nothing that does."""

    def __init__(self, address: Address, connect: Connect, *, writes: bool, one_moment: bool) -> None:
        self.connection: Connection | None = None
        """None until something has been sent."""
        self._address = address
        self._connect = connect
        settings = _SETTINGS | {
            # Unless they are named, temporary tables come first, and a pool's earlier client may have left some.
            "search_path": f'"{address.schema}", pg_temp',
            "lock_timeout": str(round(LOCK_WAIT_SECONDS * 1000)),
        }
        self._set_up = "SELECT " + ", ".join(f"set_config('{name}', '{text}', true)" for name, text in settings.items())
        # Without a BEGIN, the statements of each round trip are a transaction of their own.
        self._has_begin = writes or one_moment
        opening = (*(_BEGIN_WRITING if writes else _BEGIN_READING), self._set_up) if self._has_begin else ()
        self._waiting = list(map(_Statement, opening))

    def commit(self) -> None:
        """End the transaction, with the statements that still wait."""
        if self._has_begin:
            # The first round trip may be repeated, so it must not commit.
            if self.connection is None:
                self._send()
            self.query("COMMIT")

    def query(self, sql: str, **parameters: Any) -> list[Row]:
        """All rows of a statement."""
        self._waiting.append(statement := _Statement(sql, parameters))
        self._send()
        return statement.rows

    def execute(self, sql: str, **parameters: Any) -> Callable[[], int]:
        """Let a statement wait for the next round trip."""
        self._waiting.append(statement := _Statement(sql, parameters))
        return partial(self._changed_by, statement)

    def execute_many(self, sql: str, rows: Sequence[Parameters]) -> None:
        """A few rows wait as any statement does. Many are sent now, to one prepared statement."""
        if len(self._waiting) + len(rows) > _MOST_WAITING:
            self._raw().cursor().executemany(_translated(sql), rows)
        else:
            self._waiting += (_Statement(sql, row) for row in rows)

    def insert(self, sql: str, **parameters: Any) -> int:
        """Insert one row, and return its `id` through RETURNING."""
        return int(self.query(f"{sql} RETURNING id", **parameters)[0][0])

    def lock(self, datasets: Iterable[str], *, shared: bool = False) -> None:
        """Take an advisory lock on each dataset, and a shared one on the store, until the transaction ends."""
        # The store's lock first, then the others in one order for all, so that no two writers wait for each other.
        keys = sorted({self._address.key(f"dataset {dataset}") for dataset in datasets})
        sql = f"""
            SELECT CASE WHEN place = 1 THEN pg_advisory_xact_lock_shared(key)
            ELSE pg_advisory_xact_lock{"_shared" if shared else ""}(key) END
            FROM unnest(CAST(:keys AS bigint[])) WITH ORDINALITY k (key, place)"""
        self.execute(sql, keys=[self._address.key("store"), *keys])

    def lock_store(self) -> None:
        """Take the store's advisory lock exclusively, which blocks every call of `lock`."""
        self.query("SELECT pg_advisory_xact_lock(CAST(:key AS bigint))", key=self._address.key("store"))

    def create_namespace(self) -> bool:
        """Create the schema if it is missing, and return whether it has no tables."""
        schema = self._address.schema
        # IF NOT EXISTS would ask for the right to create schemas even of a user who has been given one.
        if not self.query("SELECT 1 FROM pg_namespace WHERE nspname = :schema", schema=schema):
            self.execute(f'CREATE SCHEMA "{schema}"')
        # The search path passes over a schema that the user may not use, and the tables would be temporary ones.
        if self.query("SELECT has_schema_privilege(:schema, 'USAGE')", schema=schema) != [(True,)]:
            raise StoreError(f"Cannot use the catalog {self._address}: this user has no right to use its schema.")
        return not self.query("SELECT 1 FROM pg_tables WHERE schemaname = :schema LIMIT 1", schema=schema)

    def dump(self, table: str) -> Iterator[Row]:
        """Stream a table's rows through a server-side cursor."""
        with self._raw().cursor(f"dump_{table}") as cursor:
            cursor.itersize = 10_000
            yield from cursor.execute(f"SELECT * FROM {table}")

    def load(self, table: str, rows: Iterable[Row]) -> None:
        """Add rows with COPY, and move the table's id sequence past them."""
        with self._raw().cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        sql = "SELECT attname FROM pg_attribute WHERE attrelid = CAST(:table AS regclass) AND attidentity <> ''"
        for (column,) in self.query(sql, table=table):
            sequence = f"pg_get_serial_sequence('{table}', '{column}')"
            # A sequence is not rolled back with the transaction, so it may only ever move forward.
            self.execute(f"SELECT setval({sequence}, GREATEST(MAX({column}), nextval({sequence}))) FROM {table}")
        self.execute(f"ANALYZE {table}")

    def _changed_by(self, statement: _Statement) -> int:
        if statement.changed is None:
            self._send()
        return statement.changed or 0

    def _raw(self) -> psycopg.Connection[Row]:
        """The connection, once nothing waits any more."""
        return self._send().raw

    def _send(self) -> Connection:
        statements, self._waiting = self._waiting, []
        if not self._has_begin:
            statements.insert(0, _Statement(self._set_up))
        if self.connection is None:
            self.connection = self._connect(partial(_run, statements))
        elif statements:
            _run(statements, self.connection)
        return self.connection


def _run(statements: Sequence[_Statement], connection: Connection) -> None:
    # Only a message without parameters can hold several statements, so psycopg quotes the values into the text.
    cursor = psycopg.ClientCursor(connection.raw)
    cursor.execute(";\n".join(cursor.mogrify(_translated(each.sql), each.parameters) for each in statements))
    for statement in statements:
        statement.rows = cursor.fetchall() if cursor.rownumber is not None else []
        statement.changed = cursor.rowcount
        cursor.nextset()


@lru_cache(maxsize=256)
def _translated(sql: str) -> str:
    return re.sub(r":(\w+)", r"%(\1)s", sql.replace("%", "%%"))
