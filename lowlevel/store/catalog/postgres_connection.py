"""Where a PostgreSQL catalog is, and one connection to it."""

from __future__ import annotations

import hashlib
import os
import re
import sys
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from lowlevel.contract.errors import InvalidValueError, StoreError
from lowlevel.store.catalog.database import Parameters, Row

LOCK_WAIT_SECONDS = 120.0

_SCHEMA = re.compile(r"(?<=[?&])schema=([^&]*)(?:&|$)")
# By default a silent network goes unnoticed for two hours, or a quarter of one if a message is under way. All that time
# the client waits, and the server keeps a dead client's locks.
_CLIENT_DEFAULTS = {
    "fallback_application_name": "lowlevel",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "tcp_user_timeout": "60000",
}
# A pooler makes up the process id that it tells its clients. Its server connections are others' too, and so get none of
# these settings.
_SET_UP = """
    SELECT pg_backend_pid(), COUNT(set_config(name, value, false))
    FROM (VALUES
        ('tcp_keepalives_idle', '30'), ('tcp_keepalives_interval', '10'), ('tcp_user_timeout', '60000'),
        ('idle_session_timeout', '0')
    ) s (name, value)
    WHERE pg_backend_pid() = :told AND current_setting(name, true) IS NOT NULL"""
_TRANSACTION_SETTINGS = {
    "extra_float_digits": "3",
    # Every join follows an index. A plan that was made, and cached, while a table was small would scan it for good.
    "enable_seqscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "enable_material": "off",
    "join_collapse_limit": "1",
    "jit": "off",
}
# gc deletes files once a commit returns, so the commit must be flushed even if the server's default is not to.
_FLUSH = "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
_NO_TIME_LIMIT = """
    SELECT set_config(name, '0', true)
    FROM (VALUES ('idle_in_transaction_session_timeout'), ('transaction_timeout')) s (name)
    WHERE current_setting(name, true) IS NOT NULL"""


class Address:
    """A libpq URL, with `schema=NAME` as one more parameter. It prints without its password."""

    def __init__(self, url: str) -> None:
        chosen = _SCHEMA.search(url)
        self.schema = chosen[1] if chosen else "lowlevel"
        self._given = _parse(_SCHEMA.sub("", url).rstrip("?&") if chosen else url)
        if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", self.schema):
            raise InvalidValueError("The catalog's schema must be a name of up to 63 lowercase letters, digits and _.")

    def __repr__(self) -> str:
        host, port, database = (self._given.get(name, "") for name in ("host", "port", "dbname"))
        return f"postgresql://{host}{port and ':'}{port}/{database}?schema={self.schema}"

    def key(self, name: str) -> int:
        """An advisory lock's number. These are shared by the whole database, and so by every store in it."""
        digest = hashlib.blake2b(f"{self.schema}\0{name}".encode(), digest_size=8).digest()
        return int.from_bytes(digest, "big", signed=True)

    def connect(self) -> psycopg.Connection[Row]:
        """A new connection in autocommit mode, with keepalives and a time limit unless the URL sets its own."""
        timeout = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", "10")}
        parameters: dict[str, Any] = {**_CLIENT_DEFAULTS, **timeout, **self._given, "client_encoding": "UTF8"}
        return psycopg.connect(autocommit=True, **parameters)


class Connection:
    """It relies on nothing that outlasts a transaction, and behind a pooler it leaves nothing that does."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self.raw = address.connect()
        self.close = weakref.finalize(self, _close, self.raw, os.getpid())
        # At exit, a store may still have to give up its leases.
        self.close.atexit = False
        _connections.add(self)
        told = self.raw.info.backend_pid
        [(self.server_pid, _)] = self.query(_SET_UP, told=told)
        self.is_pooled = self.server_pid != told
        if self.is_pooled:
            self.raw.prepare_threshold = None

    def ask_server_pid(self) -> int:
        """The process that serves this connection now. `server_pid` is the one that served it first."""
        return int(self.query("SELECT pg_backend_pid()")[0][0])

    def begin(self, *, writes: bool) -> Connection:
        """Start a transaction, with all its settings, in one round trip."""
        settings = _TRANSACTION_SETTINGS | {
            # Unless they are named, temporary tables come first, and a pool's earlier client may have left some.
            "search_path": f'"{self._address.schema}", pg_temp',
            "lock_timeout": str(round(LOCK_WAIT_SECONDS * 1000)),
        }
        local = "; ".join(f"SET LOCAL {name} = {value}" for name, value in settings.items())
        if writes:
            self.raw.execute(f"BEGIN ISOLATION LEVEL READ COMMITTED; {local}; {_FLUSH}", prepare=False)
        else:
            self.raw.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {local}", prepare=False)
        return self

    def hold(self, name: str) -> None:
        """Hold a shared advisory lock until `release`, or until this connection ends in any way."""
        key = self._address.key(name)
        if self.is_pooled:
            # A pooler may pass on a killed client's session, locks and all, but never its open transaction.
            begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
            self.raw.execute(f"{begin}; {_NO_TIME_LIMIT}; SELECT pg_advisory_xact_lock_shared({key})")
        else:
            self.execute("SELECT pg_advisory_lock_shared(:key)", key=key)

    def release(self) -> None:
        """Undo `hold` at once. Closing would do so too, but only some time after it returns."""
        self.execute("ROLLBACK" if self.is_pooled else "SELECT pg_advisory_unlock_all()")

    def reset(self) -> bool:
        """Undo what is not committed, and tell whether the connection can be used again."""
        with suppress(psycopg.Error):
            self.raw.rollback()
        return self.raw.info.transaction_status is TransactionStatus.IDLE

    def query(self, sql: str, **parameters: Any) -> list[Row]:
        """All rows of a statement, whose `:name` parameters are translated for psycopg."""
        return self.raw.execute(_translated(sql), parameters).fetchall()

    def execute(self, sql: str, **parameters: Any) -> int:
        """Run a statement, and return the number of rows that it changed."""
        return self.raw.execute(_translated(sql), parameters).rowcount

    def execute_many(self, sql: str, rows: Sequence[Parameters]) -> None:
        """Run a statement once for each row, as one batch if there are several."""
        if len(rows) == 1:
            self.execute(sql, **rows[0])
        elif rows:
            self.raw.cursor().executemany(_translated(sql), rows)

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
        self.execute("SELECT pg_advisory_xact_lock(:key)", key=self._address.key("store"))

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
        with self.raw.cursor(f"dump_{table}") as cursor:
            cursor.itersize = 10_000
            yield from cursor.execute(f"SELECT * FROM {table}")

    def load(self, table: str, rows: Iterable[Row]) -> None:
        """Add rows with COPY, and move the table's id sequence past them."""
        with self.raw.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        sql = "SELECT attname FROM pg_attribute WHERE attrelid = CAST(:table AS regclass) AND attidentity <> ''"
        for (column,) in self.query(sql, table=table):
            sequence = f"pg_get_serial_sequence('{table}', '{column}')"
            # A sequence is not rolled back with the transaction, so it may only ever move forward.
            self.execute(f"SELECT setval({sequence}, GREATEST(MAX({column}), nextval({sequence}))) FROM {table}")
        self.execute(f"ANALYZE {table}")


def _parse(url: str) -> dict[str, Any]:
    with suppress(psycopg.Error, ValueError):
        given = conninfo_to_dict(url)
        # An @ or / in a password ends it early. The rest would pass for a host's name, and be shown as one.
        if not any("@" in str(given.get(name)) for name in ("host", "port", "dbname")):
            return given
    # Raised out here, since libpq's own message quotes the URL.
    raise InvalidValueError(
        "The catalog's URL is malformed. Its form is postgresql://USER@HOST:PORT/DATABASE. "
        "Percent-encode a password, or better leave it to PGPASSWORD or ~/.pgpass."
    )


@lru_cache(maxsize=256)
def _translated(sql: str) -> str:
    return re.sub(r":(\w+)", r"%(\1)s", sql.replace("%", "%%"))


def _close(connection: psycopg.Connection[Row], pid: int) -> None:
    if pid == os.getpid():
        connection.close()


def _let_go_in_child() -> None:
    """A forked child that outlived its parent would keep the parent's sockets open, and so its locks."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for connection in list(_connections):
        with suppress(psycopg.Error):
            os.dup2(nowhere, connection.raw.fileno(), inheritable=False)
    _connections.clear()
    os.close(nowhere)


_connections: weakref.WeakSet[Connection] = weakref.WeakSet()

if sys.platform != "win32":
    os.register_at_fork(after_in_child=_let_go_in_child)
