"""All that a report shows, as JSON values. It holds names and counts, and no row or parameter."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import asdict

from lowlevel.contract.enums import ReadRange
from lowlevel.contract.inputs import InputStatus
from lowlevel.runtime.forecast import PlannedJob
from lowlevel.runtime.request import Request
from lowlevel.store.reader import Reader
from lowlevel.store.records import Head, JobRecord, Size, Transaction
from lowlevel.store.store import Store

Json = dict[str, Any]


def survey(store: Store, planned: Sequence[PlannedJob], request: Request, *, whole_store: bool) -> Json:
    """With `whole_store`, the datasets that these transforms do not touch are there too."""
    paths = [path for entry in planned for path in (*entry.transform.input_paths, *entry.transform.output_paths)]
    with store.reader() as reader:
        names = list(dict.fromkeys([*paths, *(reader.dataset_names() if whole_store else [])]))
        heads = dict(zip(names, reader.find_heads(request.lookups(names)), strict=True))
        # A commit may have landed since the plan, whose ranges are those of the heads that it saw.
        heads |= _heads_seen(planned)
        logs = {path: reader.log(head.transaction) for path, head in heads.items() if head}
        jobs = reader.jobs(txn.job for log in logs.values() for txn in log)
        datasets = [
            _dataset(reader, head, logs[path]) if head else {"path": path, "transactions": []}
            for path, head in heads.items()
            if head or path in paths
        ]
    commits = {(txn.job, txn.dataset): txn for log in logs.values() for txn in log if txn.job}
    times = {job: txn.committed_at for (job, _), txn in commits.items()}
    return {
        "branch": request.branch,
        "datasets": datasets,
        "transforms": [_transform(entry) for entry in planned],
        "builds": [{"at": times[job].timestamp(), **_build(job, jobs[job], commits)} for job in sorted(jobs)],
    }


def _heads_seen(planned: Sequence[PlannedJob]) -> dict[str, Head | None]:
    heads: dict[str, Head | None] = {}
    for plan in filter(None, (entry.plan for entry in planned)):
        heads |= {head.transaction.dataset: head for head in plan.heads.inputs}
        heads |= zip(plan.transform.output_paths, plan.heads.outputs, strict=True)
    return heads


def _dataset(reader: Reader, head: Head, log: Sequence[Transaction]) -> Json:
    view = head.transaction
    return {
        "path": view.dataset,
        "branch": head.branch,
        "size": asdict(reader.size(view)),
        "columns": [(name, str(kind)) for name, kind in view.schema or ()],
        "viewAfter": view.view_after,
        "transactions": [_transaction(txn) for txn in log],
    }


def _transaction(txn: Transaction) -> Json:
    return {
        "id": txn.id,
        "type": txn.type,
        "at": int(txn.committed_at.timestamp()),
        "files": txn.files_added,
        "rows": txn.rows_added if txn.table else None,
        "removed": txn.files_removed,
        "rowsRemoved": txn.rows_removed,
        "by": txn.job or ("retention" if txn.by_retention else None),
    }


def _transform(entry: PlannedJob) -> Json:
    transform = entry.transform
    plans = {each.parameter: _input(each, entry.sizes[each.parameter]) for each in entry.inputs}
    return {
        "name": transform.name,
        "state": _state(entry),
        "reason": entry.stale_because,
        "waitsFor": entry.waits_for,
        "inputs": [
            {"parameter": parameter, "dataset": marker.path, "plan": plans.get(parameter)}
            for parameter, marker in transform.inputs.items()
        ],
        "outputs": transform.output_paths,
    }


def _state(entry: PlannedJob) -> str:
    if not entry.stale_because:
        return "waiting" if entry.waits_for else "fresh"
    return "failing" if entry.would_fail else "stale"


def _input(plan: InputStatus, sizes: Mapping[ReadRange, Size]) -> Json:
    return {
        "type": plan.type,
        "filesType": plan.as_files.change.type,
        "reason": plan.reason,
        "rowsRemoved": plan.rows_removed,
        "hasChanged": plan.has_changed,
        "isSnapshotInput": plan.is_snapshot_input,
        "processedThrough": plan.as_table.processed_through,
        "through": plan.as_table.through,
        "processed": asdict(sizes[ReadRange.PROCESSED]),
        "unprocessed": asdict(sizes[ReadRange.UNPROCESSED]),
    }


def _build(job_id: int, job: JobRecord, commits: Mapping[tuple[int, str], Transaction]) -> Json:
    inputs = [
        {
            "dataset": each.dataset,
            "type": each.type,
            "reason": each.reason,
            "ranges": each.ranges,
            "files": each.files_read,
            "rows": each.rows_read,
            "rowsRemoved": each.rows_removed if each.read_removed else 0,
        }
        for each in job.inputs
    ]
    outputs = [
        {
            **asdict(each),
            "rowsRemoved": each.rows_removed,
            "transaction": txn.id if (txn := commits.get((job_id, each.dataset))) else None,
        }
        for each in job.outputs
    ]
    return {"id": job_id, "transform": job.transform, "seconds": job.seconds, "inputs": inputs, "outputs": outputs}
