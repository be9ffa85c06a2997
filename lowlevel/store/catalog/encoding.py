"""The JSON in the catalog's `specs`, `jobs` and `files` tables. These keys are part of the storage format."""

from __future__ import annotations

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from datetime import datetime, timezone
from functools import lru_cache
from typing import Any, cast

from attrs import asdict

from lowlevel.contract import schema
from lowlevel.contract.baselines import Baseline, InputPosition
from lowlevel.contract.enums import IncrementalOptions, ModificationType, ReadRange, WriteMode
from lowlevel.contract.formats import stored_settings
from lowlevel.contract.outcomes import Check, ErrorKind, JobStatus
from lowlevel.contract.tables import TableSpec
from lowlevel.engines.row_sets import from_bytes, to_bytes
from lowlevel.store.extents import Extent
from lowlevel.store.records import InputRecord, JobRecord, OutputRecord, Run


@lru_cache(maxsize=256)
def encode_spec(table: TableSpec) -> tuple[str, str]:
    """A table spec's digest and text."""
    text = _dump({"schema": schema.to_json(table.schema), "settings": asdict(table.settings), "dropped": table.dropped})
    return hashlib.sha256(text.encode()).hexdigest()[:32], text


@lru_cache(maxsize=256)
def decode_spec(text: str) -> TableSpec:
    """The inverse of `encode_spec`'s text. It does not check the format settings again."""
    value = json.loads(text)
    settings: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in value["settings"].items()}
    columns = cast(schema.Schema, schema.from_json(value["schema"]))
    return TableSpec(columns, stored_settings(settings), tuple(value["dropped"]))


def encode_job(job: JobRecord) -> str:
    """The JSON for the `record` column of `jobs`."""
    return _dump({**asdict(job), "options": sorted(map(str, job.options or ()))})


def decode_job(text: str) -> JobRecord:
    """The inverse of `encode_job`. It also reads older records, which lack some keys."""
    job = json.loads(text)
    baseline = Baseline(
        **{**job["baseline"], "inputs": tuple(InputPosition(**seen) for seen in job["baseline"]["inputs"])}
    )
    return JobRecord(
        job["transform"],
        baseline,
        tuple(map(_input_record, job["inputs"])),
        tuple(map(_output_record, job["outputs"])),
        job["seconds"],
        fallback=tuple(job.get("fallback", ())),
        options=frozenset(map(IncrementalOptions, job["options"])) if "options" in job else None,
        keeps_deleted=tuple(job["keeps_deleted"]) if "keeps_deleted" in job else None,
        always_run=job.get("always_run", False),
    )


def encode_run(run: Run, *, has_record: bool = False) -> str:
    """The JSON for the `run` column of `jobs` and of `leases`. It leaves out the inputs and outputs of a `record`."""
    value = {
        "transform": run.transform,
        "branch": run.branch,
        "status": run.status.value,
        "reason": run.reason,
        "started_at": run.started_at.timestamp(),
        "seconds": run.seconds,
        "checks": [(check.name, check.count, check.warn) for check in run.checks],
        "error_kind": run.error_kind and run.error_kind.value,
        "error": run.error,
    }
    return _dump(value if has_record else {**value, "inputs": list(map(asdict, run.inputs)), "outputs": []})


def decode_run(text: str, record: str = "{}") -> Run:
    """The inverse of `encode_run`."""
    run = json.loads(record) | json.loads(text)
    return Run(
        run["transform"],
        run["branch"],
        JobStatus(run["status"]),
        run["reason"],
        datetime.fromtimestamp(run["started_at"], timezone.utc),
        run["seconds"],
        tuple(map(_input_record, run["inputs"])),
        tuple(map(_output_record, run["outputs"])),
        tuple(Check(*check) for check in run["checks"]),
        run["error_kind"] and ErrorKind(run["error_kind"]),
        run["error"],
    )


def _input_record(read: dict[str, Any]) -> InputRecord:
    read.update(type=ModificationType(read["type"]), ranges=tuple(map(ReadRange, read["ranges"])))
    return InputRecord(**read)


def _output_record(written: dict[str, Any]) -> OutputRecord:
    written.update(mode=written["mode"] and WriteMode(written["mode"]))
    return OutputRecord(**written)


def encode_extents(extents: Sequence[Extent]) -> str:
    """The text of `files.extents`."""
    sets = (
        [None if rows is None else b64encode(to_bytes(rows)).decode() for rows in (e.layout, e.held)] for e in extents
    )
    return _dump([[e.key, e.blob_rows, e.start, *texts] for e, texts in zip(extents, sets, strict=True)])


def decode_extents(text: str) -> tuple[Extent, ...]:
    """The reverse of `encode_extents`."""
    return tuple(
        Extent(key, blob_rows, start, *(None if rows is None else from_bytes(b64decode(rows)) for rows in sets))
        for key, blob_rows, start, *sets in json.loads(text)
    )


def _dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=str)
