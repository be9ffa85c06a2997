"""Where a PostgreSQL catalog is, and one connection to it."""

from __future__ import annotations

import hashlib
import os
import re
import sys
import weakref
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from lowlevel.contract.errors import InvalidValueError
from lowlevel.store.catalog.database import Row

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
    WHERE pg_backend_pid() = %s AND current_setting(name, true) IS NOT NULL"""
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
    """A connection, which a forked child lets go of."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self.raw = address.connect()
        self.close = weakref.finalize(self, _close, self.raw, os.getpid())
        # At exit, a store may still have to give up its leases.
        self.close.atexit = False
        _connections.add(self)
        told = self.raw.info.backend_pid
        [(self.server_pid, _)] = self.raw.execute(_SET_UP, [told]).fetchall()
        self.is_pooled = self.server_pid != told
        if self.is_pooled:
            self.raw.prepare_threshold = None

    def ask_server_pid(self) -> int:
        """The process that serves this connection now. `server_pid` is the one that served it first."""
        return int(self.raw.execute("SELECT pg_backend_pid()").fetchall()[0][0])

    def hold(self, name: str) -> None:
        """Hold a shared advisory lock until `release`, or until this connection ends in any way."""
        key = self._address.key(name)
        if self.is_pooled:
            # A pooler may pass on a killed client's session, locks and all, but never its open transaction.
            begin = "BEGIN ISOLATION LEVEL READ COMMITTED"
            self.raw.execute(f"{begin}; {_NO_TIME_LIMIT}; SELECT pg_advisory_xact_lock_shared({key})")
        else:
            self.raw.execute(f"SELECT pg_advisory_lock_shared({key})")

    def release(self) -> None:
        """Undo `hold` at once. Closing would do so too, but only some time after it returns."""
        self.raw.execute("ROLLBACK" if self.is_pooled else "SELECT pg_advisory_unlock_all()")

    def reset(self) -> bool:
        """Undo what is not committed, and tell whether the connection can be used again."""
        with suppress(psycopg.Error):
            self.raw.rollback()
        return self.raw.info.transaction_status is TransactionStatus.IDLE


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
