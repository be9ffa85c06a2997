"""The little that the catalog asks of a database."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

Parameters = Mapping[str, Any]
Row = Any

_T = TypeVar("_T")
_VALUES_PER_QUERY = 500
_PAUSE_SECONDS = 0.03


class Session(Protocol):
    """One database transaction. Statements take `:name` parameters, and every failure is a `StoreError`."""

    def query(self, sql: str, **parameters: Any) -> list[Row]:
        """Run a statement, and return all its rows."""

    def execute(self, sql: str, **parameters: Any) -> Callable[[], int]:
        """Run a statement, at the latest when a result is next needed. Returns how to ask how many rows it changed."""

    def execute_many(self, sql: str, rows: Sequence[Parameters]) -> None:
        """Run a statement once for each set of parameters."""

    def insert(self, sql: str, **parameters: Any) -> int:
        """Insert one row, and return the `id` that it was given."""

    def lock(self, datasets: Iterable[str], *, shared: bool = False) -> None:
        """From the next statement until this transaction ends, keep others from changing these datasets.

        They need not exist yet. Every statement after this call sees what the lock's earlier holders committed.
        """

    def lock_store(self) -> None:
        """Lock every dataset that there is or could be."""

    def create_namespace(self) -> bool:
        """Make the place for the catalog's tables if there is none, and tell whether it is empty."""

    def dump(self, table: str) -> Iterator[Row]:
        """Every row of a table, in bounded memory."""

    def load(self, table: str, rows: Iterable[Row]) -> None:
        """Add rows from `dump`. Ids that the database gives out afterwards are higher than theirs."""


class Database(Protocol):
    """What SQLite and PostgreSQL each implement: transactions, and a way to tell which processes are alive."""

    id_column: str
    """The SQL for a primary key that the database numbers in rising order."""
    bytes_type: str
    """The SQL type of bytes, which must sort byte by byte."""

    def reading(self, *, one_moment: bool = True) -> AbstractContextManager[Session]:
        """A transaction that sees one moment. Without `one_moment`, each statement may see a later one."""

    def writing(self, *, durable: bool = True) -> AbstractContextManager[Session]:
        """A transaction that commits on a clean exit. Unless `durable`, a power cut may undo it."""

    def erase_deleted(self) -> None:
        """Leave no copy of deleted rows in the database's own files, as far as the database allows."""

    def holder(self) -> str:
        """A name for this process, for which `is_alive` holds exactly until it ends or closes the database."""

    def release_holder(self) -> None:
        """End that name, as if this process had died. The next call of `holder` gives a new one."""

    def is_alive(self, holder: str) -> bool:
        """Whether the process with this `holder` name still has the database open."""

    def close(self) -> None:
        """Release this process's connections, and its `holder` name."""


def insert_sql(table: str, columns: Iterable[str]) -> str:
    """An INSERT with a `:name` parameter for each column."""
    names = list(columns)
    return f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(f':{name}' for name in names)})"


def query_where_in(session: Session, sql: str, values: Sequence[object], **parameters: Any) -> Iterator[Row]:
    """Run a query that ends in a column's name, for the rows in which that column has one of these values."""
    for chunk in in_chunks(values):
        yield from session.query(f"{sql} IN ({', '.join(f':{name}' for name in chunk)})", **parameters, **chunk)


def in_chunks(values: Sequence[object]) -> Iterator[dict[str, object]]:
    """The values as named parameters, as many at a time as one statement may have."""
    for start in range(0, len(values), _VALUES_PER_QUERY):
        yield {f"v{index}": value for index, value in enumerate(values[start : start + _VALUES_PER_QUERY])}


def with_pauses(batches: Iterable[_T]) -> Iterator[_T]:
    """For work that takes the write lock once for each batch. Those who wait for SQLite's only look now and then."""
    for number, batch in enumerate(batches):
        if number:
            time.sleep(_PAUSE_SECONDS)
        yield batch
