"""Compares the outputs that a store really holds with one fresh build of the inputs that they were built from."""

from __future__ import annotations

import hashlib
import itertools
import shutil
from collections.abc import Collection, Mapping, Sequence
from functools import partial

import attrs
import pyarrow as pa

from lowlevel.contract.enums import ReadRange, TransactionType
from lowlevel.contract.errors import NotFoundError, SweptError
from lowlevel.contract.formats import stored_settings
from lowlevel.contract.tables import TableSpec
from lowlevel.declare.transforms import Transform
from lowlevel.runtime.request import Request
from lowlevel.store import reading
from lowlevel.store.drafts import Draft
from lowlevel.store.leases import Lease
from lowlevel.store.records import DEFAULT_BRANCH, StagedFile, Transaction
from lowlevel.store.staging import extension_of
from lowlevel.store.store import Store
from lowlevel.store.view import View, open_view
from lowlevel.testing import explaining
from lowlevel.testing.chains import Chain
from lowlevel.testing.comparing import Difference, unit_of
from lowlevel.testing.large_tables import table_difference
from lowlevel.testing.scenario import Scenario
from lowlevel.testing.verifying import NondeterministicError, VerificationError

_BLOCK_BYTES = 1 << 20
_ROWS_MEASURED = 1000


class NotComparableError(Exception):
    """No fresh build can tell whether a transform's outputs are right. Its text is the reason."""


@attrs.frozen
class _Held:
    """What an output holds. Plain files are a table of their paths, sizes and digests."""

    rows: pa.Table
    noun: str = "row"


def compare_with_store(
    store: Store, request: Request, transform: Transform, *, ignore_columns: Collection[str], tolerance: float
) -> None:
    """Raise `VerificationError` if the transform's outputs in the store are not those of a fresh build."""
    if transform.guards.always_run:
        raise NotComparableError("it reads outside the store")
    with store.lease() as lease:
        outputs, inputs = _pin_last_build(lease, request, transform)
        unit = unit_of(_first_rows(lease, view) for view in inputs if view.table)
        compare = partial(_differences, ignore_columns=ignore_columns, tolerance=tolerance, unit=unit)
        fresh = _build_afresh(lease, request, transform, inputs)
        found = compare({view.dataset: _held(lease, view) for view in outputs}, fresh)
        if not found:
            return
        _check_nothing_excuses(lease, transform, [view for view in outputs if view.dataset in found])
        if unstable := compare(_build_afresh(lease, request, transform, inputs), fresh):
            columns = [name for each in unstable.values() if each.only_values for name in each.columns()]
            chain = Chain((transform,))
            raise NondeterministicError(explaining.describe_nondeterminism(chain, "the same inputs", unstable, columns))
    raise VerificationError(explaining.describe_stored_difference(transform, found))


def _pin_last_build(
    lease: Lease, request: Request, transform: Transform
) -> tuple[list[Transaction], list[Transaction]]:
    """The outputs as they are, and the inputs as their last build saw them: what has come since is no difference."""
    heads = lease.pin_heads(request.lookups(transform.output_paths))
    outputs = [head.transaction for head in heads if head and head.transaction.last_job]
    if len(outputs) < len(heads) or len({view.last_job for view in outputs}) > 1:
        raise NotComparableError("it has yet to be built")
    with lease.reader() as reader:
        [job] = reader.jobs([outputs[0].last_job]).values()
    if job.keeps_deleted:
        raise NotComparableError("it keeps the results of deleted files")
    seen = {position.dataset: position for position in job.baseline.inputs}
    inputs = []
    for path in dict.fromkeys(transform.input_paths):
        if path not in seen or seen[path].through < seen[path].transaction:
            raise NotComparableError(f"it has yet to process {path}")
        try:
            inputs.append(lease.pin(path, seen[path].branch, seen[path].transaction))
            with lease.reader() as reader:
                reader.files(inputs[-1])
        except (NotFoundError, SweptError):
            raise NotComparableError(f"what its last build read of {path} is gone; build it first") from None
    return outputs, inputs


def _check_nothing_excuses(lease: Lease, transform: Transform, outputs: Sequence[Transaction]) -> None:
    """Some outputs differ from a fresh build's by design."""
    lookups = {transform.inputs[name].path for name in transform.guards.snapshot_inputs}
    for view in outputs:
        with lease.reader() as reader:
            log = [each for each in reader.log(view) if each.id > view.view_after]
            jobs = reader.jobs(each.job for each in log).values()
        if any(each.by_retention for each in log):
            raise NotComparableError(f"retention has deleted files of {view.dataset}")
        for path in lookups:
            if len({seen.transaction for job in jobs for seen in job.baseline.inputs if seen.dataset == path}) > 1:
                raise NotComparableError(f"its rows come from several versions of the snapshot input {path}")


def _build_afresh(
    lease: Lease, request: Request, transform: Transform, inputs: Sequence[Transaction]
) -> dict[str, _Held]:
    with Scenario(parameters=request.parameters, spark=request.spark, profiles=request.profiles) as scratch:
        for view in inputs:
            _copy(lease, view, scratch.store)
        scratch.build(transform)
        with scratch.store.lease() as own:
            heads = own.pin_heads([(path, [DEFAULT_BRANCH]) for path in transform.output_paths])
            pairs = zip(transform.output_paths, heads, strict=True)
            return {path: _held(own, head.transaction) if head else _Held(pa.table({})) for path, head in pairs}


def _copy(source: Lease, view: Transaction, store: Store) -> None:
    """File by file, since a transform may look at their paths and bytes."""
    with source.reader() as reader:
        files = reader.files(view)
    with store.lease() as lease:
        added = []
        for file in files:
            key, spec = lease.new_file(".parquet" if file.table else extension_of(file.path)), None
            if file.table:
                # Rows are kept as Parquet whatever their format, and the copy lies in no partition's folder.
                spec = TableSpec(file.table.schema, stored_settings({"format": file.table.settings.format}))
                parquet = attrs.evolve(file.table.settings, format="parquet")
                file = attrs.evolve(file, table=attrs.evolve(file.table, settings=parquet))
            with reading.open_file(source.storage, file) as original, lease.storage.create(key) as copy:
                shutil.copyfileobj(original, copy, _BLOCK_BYTES)
            added.append(StagedFile(file.path, lease.storage.seal(key, file.rows), spec))
        draft = Draft(view.dataset, DEFAULT_BRANCH, TransactionType.SNAPSHOT, added=tuple(added), table=view.table)
        lease.commit([draft], last=True)


def _first_rows(lease: Lease, transaction: Transaction) -> pa.Table:
    with open_view(lease, transaction, {}) as view, view.as_arrow().batches_for_range(ReadRange.ENTIRE_VIEW) as reader:
        return pa.Table.from_batches(itertools.islice(reader, 1), reader.schema)[:_ROWS_MEASURED]


def _held(lease: Lease, transaction: Transaction) -> _Held:
    with open_view(lease, transaction, {}) as view:
        if transaction.table:
            return _Held(view.as_arrow().read())
        files = [{"path": file.path, "size": file.bytes, "sha256": _digest(view, file.path)} for file in view.files()]
        return _Held(pa.Table.from_pylist(files), "file")


def _digest(view: View, path: str) -> str:
    digest = hashlib.sha256()
    with view.open(path) as stream:
        while block := stream.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()


def _differences(
    actual: Mapping[str, _Held],
    wanted: Mapping[str, _Held],
    *,
    ignore_columns: Collection[str],
    tolerance: float,
    unit: float,
) -> dict[str, Difference]:
    found = {}
    for path, held in actual.items():
        ignored = ignore_columns if held.noun == "row" else ()
        if each := table_difference(
            held.rows, wanted[path].rows, ignore_columns=ignored, tolerance=tolerance, unit=unit
        ):
            found[path] = attrs.evolve(each, noun=held.noun)
    return found
