"""A machine that fails on cue, beneath everything of ours: at the calls into `os`, `open`, `sqlite3` and Arrow."""

import builtins
import errno
import itertools
import os
import shutil
import sqlite3
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from enum import Enum
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pyarrow as pa
from attrs import frozen

from lowlevel.engines import files


class Kind(Enum):
    ERROR = "one I/O error"
    OUTAGE = "every call fails from here on"
    DISK_FULL = "nothing can grow from here on"
    INTERRUPT = "Ctrl-C"
    DEATH = "the process dies, with no clean-up"
    POWER_CUT = "the process dies, and all that was not synced is lost"


@frozen
class Call:
    name: str
    detail: str
    changes: bool
    grows: bool


RETURN = Call("return", "to the caller", changes=False, grows=False)
"""The moment at which success has been reported."""


@frozen
class Fault:
    kind: Kind
    position: int
    after: bool
    """Whether the call took effect first. After a commit, an error is a lost reply."""
    call: Call

    def __str__(self):
        return f"{'after' if self.after else 'before'} {self.call.name} {self.call.detail}: {self.kind.value}"


class Died(BaseException):
    """Unwinds the dead process. Every later call raises it too, so no clean-up has any effect."""


class Interrupted(KeyboardInterrupt):
    """Apart from a real Ctrl-C, which should stop the simulation."""


def faults_in(calls):
    """An error and a death on both sides of every call, and the other kinds wherever they differ from those."""
    for position, call in enumerate(calls):
        if call is RETURN:
            yield Fault(Kind.POWER_CUT, position, True, call)
            continue
        for after in (False, True):
            kinds = [Kind.ERROR, Kind.DEATH]
            kinds += [Kind.DISK_FULL] * (call.grows and not after)
            kinds += [Kind.INTERRUPT] * after
            kinds += [Kind.POWER_CUT] * (call.changes and after)
            kinds += [Kind.OUTAGE] * (call.name == "commit" and call.changes)
            yield from (Fault(kind, position, after, call) for kind in kinds)


class Machine:
    """Watches the calls on one store. Syncs are noted and not performed, which is what makes it fast."""

    def __init__(self, root):
        self.root = Path(root)
        self.calls = []
        self.has_struck = False
        self._rival = None
        self._data = str(self.root / "data")
        self._is_armed = False
        self._fault = None
        self._descriptors = {}
        self._connections = []
        self._durable = None

    @contextmanager
    def installed(self):
        replacements = [
            (builtins, "open", self._opener(open)),
            (os, "open", self._descriptor_opener(os.open)),
            (os, "fsync", self._sync),
            (sqlite3, "connect", self._connector(sqlite3.connect)),
            (pa, "OSFile", self._watched(pa.OSFile, "read")),
            *((os, name, self._watched(getattr(os, name), name)) for name in ("stat", "scandir")),
            *((os, name, self._watched(getattr(os, name), name, changes=True)) for name in ("remove", "rmdir")),
            (os, "mkdir", self._watched(os.mkdir, "mkdir", changes=True, grows=True)),
            # Without threads, a seed makes its calls in the same order every time.
            (files, "ThreadPoolExecutor", lambda _: nullcontext(SimpleNamespace(map=map))),
        ]
        with ExitStack() as stack:
            for owner, name, replacement in replacements:
                stack.enter_context(patch.object(owner, name, replacement))
            yield self

    @contextmanager
    def armed(self, fault=None):
        """Count calls, and strike at the fault's. The machine is whole again afterwards."""
        self.calls, self.has_struck, self._fault = [], False, fault
        if fault and fault.kind is Kind.POWER_CUT:
            self._durable = _Durable(self.root, self._connections[-1])
        self._is_armed = True
        try:
            with suppress(Died):
                yield
        finally:
            self._is_armed = False
        if fault and fault.kind in (Kind.DEATH, Kind.POWER_CUT):
            while self._connections:
                self._connections.pop().close()
            if self._durable:
                self._durable.lose_the_rest()
        self._durable = None

    @contextmanager
    def interleaved(self, turn, rival):
        """Run `rival` to its end ahead of one call: the `turn`th of those made while the catalog is not locked."""
        turns = itertools.count()
        self._rival = lambda: next(turns) == turn and rival()
        try:
            with self.armed():
                yield
        finally:
            self._rival = None

    def perform(self, call, action, *, partly=lambda: None):
        if not self._is_armed:
            return action()
        if self._rival and not any(connection.is_locking for connection in self._connections):
            self._is_armed = False
            self._rival()
            self._is_armed = True
        fault = self._fault
        is_its_turn = fault and fault.position == len(self.calls)
        self.calls.append(call)
        if is_its_turn:
            self.has_struck = True
            if fault.after:
                with suppress(OSError):
                    action()
            elif fault.kind is Kind.DISK_FULL:
                partly()
            raise self._failure(call)
        self.check_alive()
        lasts = self.has_struck and call is not RETURN
        if lasts and (fault.kind is Kind.OUTAGE or (fault.kind is Kind.DISK_FULL and call.grows)):
            raise self._failure(call)
        return action()

    def committed_durably(self, connection):
        if self._durable:
            self._durable.keep_catalog(connection)

    def check_alive(self):
        if self._is_armed and self.has_struck and self._fault.kind in (Kind.DEATH, Kind.POWER_CUT):
            raise Died

    def _failure(self, call):
        self.check_alive()
        if self._fault.kind is Kind.INTERRUPT:
            return Interrupted()
        is_full = self._fault.kind is Kind.DISK_FULL
        if call.name in ("sql", "commit"):
            return sqlite3.OperationalError("database or disk is full" if is_full else "disk I/O error")
        code = errno.ENOSPC if is_full else errno.EIO
        return OSError(code, os.strerror(code))

    def _is_data(self, path):
        return isinstance(path, str | Path) and str(path).startswith(self._data)

    def _call(self, name, path, *, changes=False, grows=False):
        return Call(name, str(path)[len(str(self.root)) + 1 :], changes, grows)

    def _watched(self, function, name, **effects):
        def watched(path=".", *args, **kwargs):
            if not self._is_data(path):
                return function(path, *args, **kwargs)
            return self.perform(self._call(name, path, **effects), lambda: function(path, *args, **kwargs))

        return watched

    def _opener(self, real_open):
        def opener(path, mode="r", *args, **kwargs):
            if not self._is_data(path) or "w" not in mode:
                return self._watched(real_open, "read")(path, mode, *args, **kwargs)
            call = self._call("create", path, changes=True, grows=True)
            return _WrittenFile(self, call.detail, self.perform(call, lambda: real_open(path, mode, buffering=0)))

        return opener

    def _descriptor_opener(self, real_open):
        def opener(path, *args, **kwargs):
            descriptor = real_open(path, *args, **kwargs)
            self._descriptors[descriptor] = path
            return descriptor

        return opener

    def _sync(self, descriptor):
        path = Path(self._descriptors[descriptor])
        call = self._call("fsync", path, changes=True, grows=True)
        self.perform(call, lambda: self._durable and self._durable.keep(path))

    def _connector(self, real_connect):
        def connect(*args, **kwargs):
            connection = real_connect(*args, **kwargs, factory=_Connection)
            connection.machine = self
            self._connections.append(connection)
            return connection

        return connect


class _WrittenFile:
    def __init__(self, machine, key, file):
        self._machine, self._key, self._file = machine, key, file

    def __getattr__(self, name):
        return getattr(self._file, name)

    def write(self, data):
        call = Call("write", self._key, changes=True, grows=True)
        half = memoryview(data)[: len(data) // 2]
        return self._machine.perform(call, lambda: self._file.write(data), partly=lambda: self._file.write(half))

    def close(self):
        if not self._file.closed:
            self._file.close()
            self._machine.perform(Call("close", self._key, changes=False, grows=True), lambda: None)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Connection(sqlite3.Connection):
    is_synchronous = False
    is_locking = False
    has_written = False

    def execute(self, sql, parameters=()):
        if sql.startswith("PRAGMA synchronous"):
            self.is_synchronous = sql.endswith("FULL")
            sql = "PRAGMA synchronous = OFF"
        if sql.startswith("PRAGMA"):
            self.is_locking |= "wal_checkpoint" in sql
            return super().execute(sql)
        return self._perform(super().execute, sql, parameters)

    def executemany(self, sql, rows):
        return self._perform(super().executemany, sql, rows)

    def commit(self):
        def commit():
            sqlite3.Connection.commit(self)
            if self.is_synchronous and self.has_written:
                self.machine.committed_durably(self)

        detail = "(write)" if self.has_written else "(read)"
        self.machine.perform(Call("commit", detail, self.has_written, self.has_written), commit)

    def rollback(self):
        self.machine.check_alive()
        self.has_written = self.is_locking = False
        super().rollback()

    def _perform(self, method, sql, parameters):
        words = sql.split()
        writes = words[0] not in ("BEGIN", "SELECT", "WITH")
        self.has_written |= writes
        call = Call("sql", " ".join(words[:4]), changes=False, grows=writes)
        cursor = self.machine.perform(call, lambda: method(sql, parameters))
        self.is_locking |= sql == "BEGIN IMMEDIATE"
        return cursor


class _Durable:
    """What would outlast a power cut: synced content, synced folder entries, and the last synced commit."""

    def __init__(self, root, connection):
        self._root = root
        self._names = set((root / "data").rglob("*"))
        self._sizes = {path: path.stat().st_size for path in self._names}
        self._catalog = sqlite3.Connection(":memory:")
        self.keep_catalog(connection)

    def keep(self, path):
        # By calls that the machine does not watch.
        try:
            self._names.update(path / name for name in os.listdir(path))  # noqa: PTH208
        except NotADirectoryError:
            self._sizes[path] = os.lstat(path).st_size

    def keep_catalog(self, connection):
        connection.backup(self._catalog)

    def lose_the_rest(self):
        for path in sorted((self._root / "data").rglob("*"), reverse=True):
            if path not in self._names:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            elif path.is_file():
                os.truncate(path, self._sizes.get(path, 0))
        with closing(self._catalog), closing(sqlite3.Connection(self._root / "catalog.sqlite")) as catalog:
            catalog.execute("PRAGMA synchronous = OFF")
            self._catalog.backup(catalog)
