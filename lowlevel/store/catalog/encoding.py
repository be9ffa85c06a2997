"""The JSON in the catalog's `specs` and `jobs` tables. These keys are part of the storage format."""

from __future__ import annotations

import hashlib
import json
from functools import lru_cache
from typing import Any, cast

from attrs import asdict

from lowlevel.contract import schema
from lowlevel.contract.baselines import Baseline, InputPosition
from lowlevel.contract.enums import IncrementalOptions, ModificationType, ReadRange, WriteMode
from lowlevel.contract.formats import stored_settings
from lowlevel.contract.tables import TableSpec
from lowlevel.store.records import InputRecord, JobRecord, OutputRecord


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
    inputs = tuple(
        InputRecord(**{**read, "type": ModificationType(read["type"]), "ranges": tuple(map(ReadRange, read["ranges"]))})
        for read in job["inputs"]
    )
    outputs = tuple(
        OutputRecord(**{**written, "mode": written["mode"] and WriteMode(written["mode"])})
        for written in job["outputs"]
    )
    return JobRecord(
        job["transform"],
        baseline,
        inputs,
        outputs,
        job["seconds"],
        fallback=tuple(job.get("fallback", ())),
        options=frozenset(map(IncrementalOptions, job["options"])) if "options" in job else None,
        keeps_deleted=tuple(job["keeps_deleted"]) if "keeps_deleted" in job else None,
    )


def _dump(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=str)
