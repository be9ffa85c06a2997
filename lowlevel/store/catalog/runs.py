"""Statements on the record of jobs that ran. One that committed has its run in the row of its baseline."""

from __future__ import annotations

from lowlevel.contract.names import printable
from lowlevel.contract.outcomes import JobStatus
from lowlevel.store.catalog import pins
from lowlevel.store.catalog.database import Session, insert_sql
from lowlevel.store.catalog.encoding import decode_run, encode_job, encode_run
from lowlevel.store.records import JobRecord, Run

_NO_RECORD = "{}"
_COLUMNS = ("transform", "branch", "status", "started_at", "run")


def add(session: Session, run: Run | None, job: JobRecord | None = None) -> int:
    """Record a job, and return its id. Only one that commits has a `job`."""
    row: dict[str, object] = {"record": encode_job(job) if job else _NO_RECORD}
    if run:
        searchable = (_as_stored(run.transform), run.branch, run.status.value, run.started_at.timestamp())
        row |= zip(_COLUMNS, (*searchable, encode_run(run, has_record=job is not None)), strict=True)
    return session.insert(insert_sql("jobs", row), **row)


def latest(
    session: Session, limit: int | None, transform: str | None, branch: str | None, status: JobStatus | None
) -> list[Run]:
    """The runs that were recorded last, newest first."""
    given = {
        "transform": transform and _as_stored(transform),
        "branch": branch,
        "status": status.value if status else None,
    }
    wanted = {name: value for name, value in given.items() if value is not None}
    conditions = "".join(f" AND {name} = :{name}" for name in wanted)
    sql = f"SELECT run, record FROM jobs WHERE run IS NOT NULL{conditions} ORDER BY id DESC LIMIT :most"
    return [decode_run(*row) for row in session.query(sql, most=2**62 if limit is None else limit, **wanted)]


def ids_started_by(session: Session, cutoff: float) -> range:
    """The ids among which those runs are."""
    [(first, last)] = session.query("SELECT MIN(id), MAX(id) FROM jobs WHERE started_at <= :cutoff", cutoff=cutoff)
    return range(first, last + 1) if last else range(0)


def prune(session: Session, cutoff: float, ids: range) -> int:
    """Forget those of these runs that started by then, and return their number. A baseline stays."""
    where = "WHERE id >= :start AND id < :stop AND started_at <= :cutoff"
    given = {"start": ids.start, "stop": ids.stop, "cutoff": cutoff}
    deleted = session.execute(f"DELETE FROM jobs {where} AND record = :none", none=_NO_RECORD, **given)
    cleared = ", ".join(f"{name} = NULL" for name in _COLUMNS)
    return deleted() + session.execute(f"UPDATE jobs SET {cleared} {where}", **given)()


def unfinished(session: Session) -> list[tuple[str, Run]]:
    """For each job that has a lease, its process, and what stands for its run if that process is dead."""
    rows = session.query("SELECT holder, run FROM leases WHERE run IS NOT NULL")
    return [(holder, decode_run(run)) for holder, run in rows]


def end_dead_lease(session: Session, name: str) -> None:
    """Remove the lease of a dead process, and record the job that died with it, if any."""
    found = session.query("SELECT run FROM leases WHERE name = :name", name=name)
    if pins.delete_lease(session, name)() and found and found[0][0]:
        add(session, decode_run(found[0][0]))


def _as_stored(transform: str) -> str:
    """A builder takes any name, and a database's text does not."""
    return printable(str(transform))
