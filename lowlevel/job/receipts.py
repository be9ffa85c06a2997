"""How the driver learns of the plain files that executors wrote, and keeps one copy of each."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable

from attrs import asdict, frozen

from lowlevel.contract.errors import ContractError
from lowlevel.contract.writes import written_twice
from lowlevel.engines.files import Attempt
from lowlevel.store.records import Blob, StagedFile


@frozen
class Receipt:
    """The record that some process opened or finished a file at a logical path."""

    path: str
    attempt: Attempt | None
    """None outside a Spark task."""
    blob: Blob | None = None
    """None while the file is open."""

    def to_bytes(self) -> bytes:
        """The JSON of a receipt file."""
        return json.dumps(asdict(self)).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Receipt | None:
        """None for a partial file that a dying task left. Spark then failed the job or ran the task again."""
        try:
            value = json.loads(data)
        except ValueError:
            return None
        attempt, blob = value["attempt"], value["blob"]
        return cls(value["path"], attempt and Attempt(**attempt), blob and Blob(**blob))


def deduplicate(dataset: str, receipts: Iterable[Receipt], accepted: Collection[Attempt]) -> list[StagedFile]:
    """One file for each path. `accepted` are the attempts that Spark is known to have taken as final."""
    known_stages = {attempt.stage for attempt in accepted}
    by_path: dict[str, list[Receipt]] = {}
    for receipt in receipts:
        attempt = receipt.attempt
        if attempt is None or attempt in accepted or attempt.stage not in known_stages:
            by_path.setdefault(receipt.path, []).append(receipt)
    return [StagedFile(path, _one_copy(dataset, path, by_path[path])) for path in sorted(by_path)]


def _one_copy(dataset: str, path: str, receipts: list[Receipt]) -> Blob:
    finished = [(receipt.attempt, receipt.blob) for receipt in receipts if receipt.blob]
    if not finished:
        raise ContractError(f"The file {path!r} of {dataset} was opened, but not closed without error.")
    finished.sort(key=lambda copy: copy[0].id if copy[0] else 0)
    last, blob = finished[-1]
    if len({attempt for attempt, _ in finished}) < len(finished):
        raise written_twice(dataset, path)
    for earlier, copy in finished[:-1]:
        is_same_task = earlier and last and earlier.partition == last.partition
        # A retry stays in its stage. A frame that is evaluated twice does not, but writes the same bytes again.
        is_retry = earlier and last and earlier.stage == last.stage
        if not (is_same_task and (is_retry or copy.checksum == blob.checksum)):
            raise written_twice(dataset, path)
    return blob
