"""Claims: how a build learns that someone else is running the same job, and waits for them.

A claim is a unique value on a job's lease, so it costs no statement and ends with the lease. It only saves work: a
commit still checks that its outputs have not moved.
"""

from __future__ import annotations

import hashlib
import json
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from attrs import field, frozen

from lowlevel.contract.errors import StoreError
from lowlevel.store.catalog import pins, runs
from lowlevel.store.catalog.database import Database
from lowlevel.store.records import Run

_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.01, 0.25
# After a restart of PostgreSQL, a live process needs a moment to take its lock again.
_SECOND_LOOK_SECONDS = 1.0


class AlreadyClaimedError(Exception):
    """Another lease has this claim."""


@frozen
class Claim:
    """The sole right to run a job."""

    key: str
    if_killed: Run
    """What is recorded if the process dies."""

    @classmethod
    def on(cls, outputs: Iterable[str], if_killed: Run) -> Claim:
        """A job is known by its branch and its outputs, since two transforms may share a name."""
        return cls(
            hashlib.sha256(json.dumps([if_killed.branch, *sorted(outputs)]).encode()).hexdigest()[:32], if_killed
        )


@frozen
class _Open:
    database: Database
    key: str | None
    pid: int = field(factory=os.getpid)
    thread: int = field(factory=threading.get_ident)


_open_leases: dict[str, _Open] = {}
_with_stale_claims: set[Database] = set()


def note_opened(lease: str, database: Database, claim: Claim | None) -> None:
    """This process is about to register a lease."""
    _open_leases[lease] = _Open(database, claim.key if claim else None)


def note_closed(lease: str, database: Database, *, left_claim: bool) -> None:
    """This process is done with a lease.

    A claim that could not be removed would make others wait for as long as this process lives. So the process gives
    up its name as a holder, as soon as none of its leases needs that.
    """
    _open_leases.pop(lease, None)
    if left_claim:
        _with_stale_claims.add(database)
    if database in _with_stale_claims and all(each.database is not database for each in _open_here().values()):
        _with_stale_claims.discard(database)
        with suppress(StoreError):
            database.release_holder()


def is_held_by_this_thread(claim: Claim) -> bool:
    """Whether a build was started from inside this very job, which it could wait for without end."""
    return any((each.key, each.thread) == (claim.key, threading.get_ident()) for each in _open_here().values())


def wait_for(database: Database, claim: Claim, on_wait: Callable[[], None], stop: threading.Event) -> None:
    """Return once no one has the claim, or `stop` is set. `on_wait` is called once, if a live process has it."""
    pause, has_waited, alive_at = _FIRST_POLL_SECONDS, False, -_SECOND_LOOK_SECONDS
    while True:
        with database.reading() as session:
            found = pins.claimed_by(session, claim.key)
        if found is None:
            return
        lease, holder = found
        if lease in _open_leases if holder == database.holder() else database.is_alive(holder):
            if not has_waited:
                on_wait()
            has_waited, alive_at = True, time.monotonic()
        elif time.monotonic() - alive_at >= _SECOND_LOOK_SECONDS:
            with database.writing(durable=False) as session:
                runs.end_dead_lease(session, lease)
            return
        if stop.wait(pause):
            return
        pause = min(2 * pause, _LONGEST_POLL_SECONDS)


def _open_here() -> dict[str, _Open]:
    """A forked child inherits its parent's entries."""
    return {name: each for name, each in _open_leases.copy().items() if each.pid == os.getpid()}
