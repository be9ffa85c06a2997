"""SQL on DuckDB, over pinned views of the datasets that a query names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from itertools import chain, count, takewhile
from typing import TYPE_CHECKING, TypeVar

from lowlevel import engines
from lowlevel.contract.enums import ReadRange
from lowlevel.contract.errors import ArgumentError, InvalidValueError, LowLevelError, NotFoundError, StoreError
from lowlevel.contract.names import did_you_mean
from lowlevel.engines.quoting import quote
from lowlevel.engines.sessions import EngineSessions
from lowlevel.store.handles import table_scan
from lowlevel.store.ranges import Ranges
from lowlevel.store.records import DEFAULT_BRANCH
from lowlevel.store.storage import Storage
from lowlevel.store.store import Store

if TYPE_CHECKING:
    import pyarrow as pa
    from duckdb import DuckDBPyConnection, DuckDBPyRelation
    from duckdb.sqltypes import DuckDBPyType

_T = TypeVar("_T")
_STORED_TYPES = re.compile(
    r"null|boolean|u?(tinyint|smallint|integer|bigint)|hugeint|float|double|decimal|varchar|blob|date"
    r"|timestamp(_s|_ms| with time zone)?"
)
_MISSING_TABLE = re.compile(r"Table with name (.*) does not exist")
_ONLY_QUERIES = "Give one query, such as a SELECT. To change data, use put or a transform; to save it, export."


def sql(
    store: Store, query: str, *, branch: str = DEFAULT_BRANCH, fallback: Sequence[str] = (DEFAULT_BRANCH,)
) -> pa.Table:
    """Run a query on DuckDB, as `lowlevel sql` does. It reads all its datasets at one moment, and changes none.

    A column of a type that lowlevel does not store, such as an interval, comes as text.

    Args:
        store: The store whose datasets are the tables.
        query: One query, with each dataset's path in double quotes: `SELECT * FROM "/Clean/orders"`.
        branch: The branch to read.
        fallback: The branches to try, in order, for a dataset that lacks that one.

    Raises:
        NotFoundError: There is no such dataset or branch.
        InvalidValueError: It is not one query, or DuckDB cannot run it.
    """
    with sql_batches(store, query, branch=branch, fallback=fallback) as batches:
        return batches.read_all()


@contextmanager
def sql_batches(
    store: Store, query: str, *, branch: str = DEFAULT_BRANCH, fallback: Sequence[str] = (DEFAULT_BRANCH,)
) -> Iterator[pa.RecordBatchReader]:
    """The result of `sql` as a stream, which can be read until the `with` block ends.

    Args:
        store: The store whose datasets are the tables.
        query: One query, with each dataset's path in double quotes.
        branch: The branch to read.
        fallback: The branches to try, in order, for a dataset that lacks that one.
    """
    engine = engines.DUCKDB.load()
    from lowlevel.engines.arrow.readers import BatchReader
    from lowlevel.engines.arrow.sizes import BATCH_ROWS, bounded

    branches = tuple(dict.fromkeys([branch, *([fallback] if isinstance(fallback, str) else fallback)]))
    known, datasets = store.branches(), store.datasets()
    if branch not in (DEFAULT_BRANCH, *known):
        raise NotFoundError(f"No dataset has the branch {branch!r}.{did_you_mean(branch, known)}")
    with store.lease() as lease, closing(EngineSessions(store.storage, {})) as sessions, ThreadPoolExecutor(1) as pool:
        run = _Runner(sessions, pool, datasets)
        connection = sessions.duckdb().connection()
        subquery = run(_as_subquery, connection, query)
        named, keys = _named_in(query, datasets), []
        for path, head in zip(named, lease.pin_heads([(path, branches) for path in named]), strict=True):
            if head is None:
                run.unusable[path] = NotFoundError(f"{path} is not on {' or '.join(branches)}.")
            elif head.transaction.table is None:
                run.unusable[path] = InvalidValueError(f"{path} is not a table, so SQL cannot read it.")
            else:
                scan = table_scan(Ranges(lease, sessions, path, head.transaction), ReadRange.ENTIRE_VIEW)
                run(run(engine.read, sessions, scan).create_view, path)
                keys += [file.key for file in scan.slices]
        _confine(connection, store.storage, keys)
        with run(lambda: _with_stored_types(connection.sql(subquery)).to_arrow_reader(BATCH_ROWS)) as reader:
            batches = takewhile(lambda batch: batch is not None, (run(next, reader, None) for _ in count()))
            yield BatchReader(reader.schema, chain.from_iterable(map(bounded, batches)))


class _Runner:
    """Calls DuckDB on another thread, since it heeds no signal while it computes a batch, and explains its errors."""

    def __init__(self, sessions: EngineSessions, pool: ThreadPoolExecutor, datasets: Sequence[str]) -> None:
        self.unusable: dict[str, LowLevelError] = {}
        """The error for each dataset that is no table here, should the query turn out to read it."""
        self._sessions = sessions
        self._pool = pool
        self._datasets = datasets

    def __call__(self, function: Callable[..., _T], *arguments: object) -> _T:
        import duckdb

        session = self._sessions.duckdb()
        call = self._pool.submit(function, *arguments)
        try:
            return call.result()
        except (duckdb.Error, OSError) as error:
            raise self._explain(str(error)) from error
        finally:
            while not call.done():
                session.interrupt()
                wait([call], timeout=0.1)

    def _explain(self, message: str) -> LowLevelError:
        if missing := _MISSING_TABLE.search(message):
            name = missing[1].strip('"')
            hint = did_you_mean(name, self._datasets)
            return self.unusable.get(name) or NotFoundError(f"There is no dataset {name!r}.{hint}")
        if "Permission Error" in message:
            return InvalidValueError(f"A query reads only datasets. Load a file with put first. {message}")
        if 'syntax error at or near "/"' in message:
            message += '\nA dataset\'s path goes in double quotes, as in FROM "/Clean/orders".'
        return StoreError(message) if "IO Error" in message else InvalidValueError(message)


def _named_in(query: str, datasets: Iterable[str]) -> list[str]:
    """The datasets that the query may read. One that it only mentions costs a pin, and no more."""
    words = set(re.findall(r"\w+", query))
    named: dict[str, str] = {}
    for path in datasets:
        is_named = path in words or quote(path, '"') in query or quote(path, "'") in query
        if is_named and (other := named.setdefault(path.lower(), path)) != path:
            raise InvalidValueError(f"One query cannot read both {other} and {path}, as DuckDB ignores letter case.")
    return list(named.values())


def _confine(connection: DuckDBPyConnection, storage: Storage, keys: Sequence[str]) -> None:
    """Keep the connection from opening any file but these, and from loading extensions."""
    uris = list(map(storage.uri, keys))
    if not storage.is_local:
        # DuckDB checks a remote file under the name that we give it, and then under the one that fsspec does.
        uris += map(storage.filesystem.unstrip_protocol, (f"{storage.root}/{key}" for key in keys))
    paths = ", ".join(quote(uri, "'") for uri in uris)
    connection.execute(f"SET allowed_paths = [{paths}]")
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")


def _as_subquery(connection: DuckDBPyConnection, query: str) -> str:
    """The kind of a statement proves little, as a SELECT may have a COPY in its WITH clause. A subquery may not."""
    import duckdb

    text, kinds = query.encode(), [each.type.name for each in connection.extract_statements(query)]
    tokens = [start for start, kind in duckdb.tokenize(query) if kind.name != "comment"]
    while tokens and text.startswith(b";", tokens[-1]):
        text = text[: tokens.pop()]
    is_one = kinds and not any(text.startswith(b";", start) for start in tokens)
    # A PIVOT is several statements to DuckDB. The function would run a statement of its own.
    if not is_one or kinds[-1] not in ("SELECT", "MULTI") or "json_execute_serialized_sql" in query.lower():
        raise ArgumentError(_ONLY_QUERIES)
    return f"FROM ({text.decode()}\n)"


def _with_stored_types(relation: DuckDBPyRelation) -> DuckDBPyRelation:
    names = [quote(name, '"') for name in relation.columns]
    columns = zip(names, map(_is_stored, relation.types), strict=True)
    return relation.project(", ".join(name if stored else f"{name}::VARCHAR AS {name}" for name, stored in columns))


def _is_stored(kind: DuckDBPyType) -> bool:
    if kind.id in ("list", "array", "map", "struct"):
        # An array's size is among its children. A struct that `row()` made has no names.
        return all(name and (isinstance(part, int | list) or _is_stored(part)) for name, part in kind.children)
    return bool(_STORED_TYPES.fullmatch(kind.id.strip('"').lower()))
