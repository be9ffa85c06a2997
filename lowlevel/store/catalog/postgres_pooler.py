"""Tells whether a pooler, such as PgBouncer, leaves each client a server connection of its own."""

from __future__ import annotations

from contextlib import closing

from lowlevel.contract.errors import StoreError
from lowlevel.store.catalog.postgres_connection import Address, Connection

_ROUNDS = 8


def require_session_mode(address: Address, first: Connection) -> None:
    """Refuse a pooler in transaction or statement mode. The test sets nothing and locks nothing.

    A pooler does not tell its mode, so two clients ask in turns which server process they have. A pool that lends the
    connection last returned gives both the same. One that goes round gives a client another for its second question.
    Other traffic only adds to the mixing.
    """
    with closing(Connection(address)) as second:
        if first.server_pid != second.server_pid and all(
            client.ask_server_pid() == client.server_pid for client in (first, first, second, second) * _ROUNDS
        ):
            return
    raise StoreError(
        f"Cannot use the catalog {address}: it is behind a pooler, such as PgBouncer, in transaction or statement "
        "mode. A process shows that it is alive by a lock on a server connection of its own, which only session mode "
        "gives. Set pool_mode = session for this database or user, or connect to PostgreSQL directly."
    )
