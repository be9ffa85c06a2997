"""Statements on the table of leases, and the pins that each lease holds."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence

from attrs import frozen

from lowlevel.store.catalog.database import Session
from lowlevel.store.catalog.encoding import encode_run
from lowlevel.store.records import Run


@frozen
class Pin:
    """What a lease keeps `gc` from freeing in one dataset."""

    transaction: int | None
    """The view whose files must stay."""
    repacks: int
    """How often the dataset's files had moved. The reader may still use the blobs that later moves vacate."""
    baselines: Sequence[int] = ()
    """Earlier views whose rows the reader may ask for as removed."""


EVERY_BLOB = Pin(None, -1)


def on_dataset(session: Session, dataset: str, *, ignoring: Iterable[str] = ()) -> list[Pin]:
    """The pins that leases hold on a dataset."""
    leases = {name: json.loads(pins) for name, pins in session.query("SELECT name, pinned FROM leases")}
    return [Pin(*leases[name][dataset]) for name in leases.keys() - set(ignoring) if dataset in leases[name]]


def holders(session: Session) -> dict[str, str]:
    """The process that holds each lease."""
    return dict(session.query("SELECT name, holder FROM leases"))


def add_lease(
    session: Session, name: str, holder: str, pins: Mapping[str, Pin], claim: str | None = None, run: Run | None = None
) -> Callable[[], int]:
    """Register a lease, unless another has the same claim. Returns how to ask whether that was done."""
    sql = """INSERT INTO leases (name, holder, pinned, claim, run) VALUES (:name, :holder, :pins, :claim, :run)
        ON CONFLICT (claim) DO NOTHING"""
    text = encode_run(run) if run else None
    return session.execute(sql, name=name, holder=holder, pins=_encode(pins), claim=claim, run=text)


def claimed_by(session: Session, claim: str) -> tuple[str, str] | None:
    """The lease that has a claim, and its process."""
    return next(iter(session.query("SELECT name, holder FROM leases WHERE claim = :claim", claim=claim)), None)


def update_lease(session: Session, name: str, pins: Mapping[str, Pin]) -> Callable[[], int]:
    """Set a lease's pins. Returns how to ask whether it still exists."""
    return session.execute("UPDATE leases SET pinned = :pins WHERE name = :name", name=name, pins=_encode(pins))


def delete_lease(session: Session, name: str) -> Callable[[], int]:
    """Remove a lease. Returns how to ask whether it still existed."""
    return session.execute("DELETE FROM leases WHERE name = :name", name=name)


def _encode(pins: Mapping[str, Pin]) -> str:
    return json.dumps({dataset: (pin.transaction, pin.repacks, pin.baselines) for dataset, pin in pins.items()})
