"""A store for one test: change the inputs, build, and look at what the build saw and did."""

from __future__ import annotations

import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Literal, TypeAlias, cast

import attrs
import pyarrow as pa

from lowlevel.contract.enums import ModificationType, ReadRange, TransactionType, WriteMode
from lowlevel.contract.errors import InvalidValueError, NotFoundError, TransformTypeError
from lowlevel.contract.names import count
from lowlevel.declare.pipeline import Pipeline, Transforms
from lowlevel.declare.transforms import Transform
from lowlevel.engines.protocol import Frame
from lowlevel.runtime.building import build
from lowlevel.runtime.results import BuildResult, JobStatus
from lowlevel.store.dataset import Dataset
from lowlevel.store.records import Transaction
from lowlevel.store.store import Store
from lowlevel.testing.chains import Chain
from lowlevel.testing.comparing import TOLERANCE, difference, unit_of
from lowlevel.testing.histories import Content, Step

_Rows: TypeAlias = Frame | Sequence[Mapping[str, Any]]
Data: TypeAlias = _Rows | Mapping[str, _Rows | bytes]
"""Rows or files: a list of dicts, a `Frame`, or a dict from logical paths to either of those or to bytes."""


@attrs.frozen
class Built:
    """What one build of one transform saw and did. Get one from `Scenario.build`."""

    status: Literal["built", "skipped", "aborted"]
    """How it ended. A build that fails raises its error instead."""
    types: dict[str, ModificationType]
    """Each input's modification type, by parameter name."""
    ranges: dict[str, frozenset[ReadRange]]
    """The ranges that it read of each input, by parameter name."""
    modes: dict[str, WriteMode]
    """The mode of each output that it wrote, by parameter name."""
    rows_removed: dict[str, int] = attrs.field(factory=dict, eq=False, repr=False)
    read_removed: frozenset[str] = attrs.field(default=frozenset(), eq=False, repr=False)
    rows_replaced: dict[str, int] = attrs.field(factory=dict, eq=False, repr=False)
    called_abort: bool = attrs.field(default=False, eq=False, repr=False)
    used_spark: bool = attrs.field(default=False, eq=False, repr=False)

    def __str__(self) -> str:
        if self.status == JobStatus.SKIPPED.value:
            return "skipped, as nothing changed"
        parts = []
        for name, kind in self.types.items():
            read = [str(part) for part in ReadRange if part in self.ranges[name]]
            if name in self.read_removed and self.rows_removed[name]:
                read.append(count(self.rows_removed[name], "removed row"))
            parts.append(f"{name} {kind}, read {' and '.join(read) or 'nothing'}")
        for name, mode in self.modes.items():
            replaced = self.rows_replaced.get(name)
            parts.append(f"wrote {name} as {mode}" + (f", replacing {count(replaced, 'row')}" if replaced else ""))
        if self.status == JobStatus.ABORTED.value:
            parts.append("aborted")
        return "; ".join(parts)


class Scenario:
    """A test that changes inputs, builds a transform and checks the result. The pytest fixture `scenario` gives one.

    Args:
        store: The store to work in. By default a temporary one, which `close()` or the end of a `with` block deletes.
        parameters: As for `lowlevel.build`.
        spark: As for `lowlevel.build`.
        profiles: As for `lowlevel.build`.
    """

    def __init__(
        self,
        store: Store | None = None,
        *,
        parameters: Mapping[str, Any] | None = None,
        spark: Mapping[str, Any] | None = None,
        profiles: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        self.parameters: dict[str, Any] = dict(parameters or {})
        """The parameters of every build. A test may change them between builds."""
        self.spark: dict[str, Any] = dict(spark or {})
        """The Spark settings of every build."""
        self.profiles: dict[str, Mapping[str, Any]] = dict(profiles or {})
        """The Spark profiles of every build, by name."""
        self._cleanup = ExitStack()
        if store is None:
            folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="lowlevel-scenario-"))
            store = self._cleanup.enter_context(Store.create(folder))
        self.store: Store = store
        """The store that holds the datasets."""

    def __enter__(self) -> Scenario:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Delete the temporary store. A store that was passed in stays open."""
        self._cleanup.close()

    def snapshot(self, dataset: str, data: Data) -> Transaction:
        """Replace all that a dataset holds, in one SNAPSHOT.

        Args:
            dataset: The dataset's path.
            data: The new rows or files.
        """
        return self._write(dataset, TransactionType.SNAPSHOT, data)

    def append(self, dataset: str, data: Data) -> Transaction:
        """Add rows or files, in one APPEND.

        Args:
            dataset: The dataset's path.
            data: The rows or files to add.
        """
        return self._write(dataset, TransactionType.APPEND, data)

    def update(self, dataset: str, data: Mapping[str, Frame | Sequence[Mapping[str, Any]] | bytes]) -> Transaction:
        """Replace or add files, in one UPDATE.

        Args:
            dataset: The dataset's path.
            data: Each file's new rows or bytes, by logical path.
        """
        return self._write(dataset, TransactionType.UPDATE, data)

    def replace_rows(
        self, dataset: str, data: Data, keys: Frame | Sequence[Mapping[str, Any]] | Sequence[str]
    ) -> Transaction:
        """Take out the rows that match some keys and add others, in one UPDATE.

        Args:
            dataset: The dataset's path.
            data: The rows to add. With `[]`, the matching rows are only deleted.
            keys: A list of dicts or a frame. Or column names, which stand for the keys of the rows that are added.
        """
        if isinstance(keys, list) and not any(isinstance(each, str) for each in keys):
            keys = self._frame(dataset, keys)
        return self._write(dataset, TransactionType.UPDATE, data or [] if isinstance(data, Mapping) else data, keys)

    def delete(self, dataset: str, *paths: str) -> Transaction:
        """Delete files, in one DELETE.

        Args:
            dataset: The dataset's path.
            *paths: The files' logical paths.
        """
        return self.store.dataset(dataset).delete_files(*paths)

    def apply(self, step: Step) -> None:
        """Internal: commit the changes of one step of a generated history."""
        for change in step.changes:
            if change.kind == "delete":
                self.delete(change.dataset, *change.files)
            elif change.kind == "correct":
                self.replace_rows(change.dataset, change.files, change.keys)
            else:
                self._write(change.dataset, TransactionType[change.kind.upper()], change.files)

    def buildable(self, chain: Chain) -> Iterator[Transform]:
        """Internal: a chain's transforms, each unless an earlier one has yet to write its input when its turn comes."""
        for transform in chain.transforms:
            if all(self.store.dataset(path).exists() for path in transform.input_paths if path in chain.output_paths):
                yield transform

    def build(self, transform: Transforms, *, force: bool = False, snapshot: bool = False) -> Built:
        """Build one transform. For a whole pipeline, call `lowlevel.build` with this scenario's store.

        Args:
            transform: One transform.
            force: Run it even if it is up to date.
            snapshot: Drop its baseline, so that every input is NEW_VIEW.
        """
        result = build(
            self.store,
            one_transform(transform),
            force=force,
            snapshot=snapshot,
            parameters=self.parameters,
            spark=self.spark,
            profiles=self.profiles,
        )
        return _summarise(result)

    def content(self, dataset: str) -> Content | None:
        """What a dataset holds now; None if nothing was ever written.

        Args:
            dataset: The dataset's path.
        """
        found = self.store.dataset(dataset)
        if not found.exists():
            return None
        return found.read() if found.head().table else {path: found.read_file(path) for path in found.files()}

    def rows(self, dataset: str) -> list[dict[str, Any]]:
        """A table's rows, as a list of dicts.

        Args:
            dataset: The dataset's path.
        """
        rows: list[dict[str, Any]] = self.store.dataset(dataset).read().to_pylist()
        return rows

    def assert_holds(
        self,
        dataset: str,
        expected: Sequence[Mapping[str, Any]] | Content | None,
        *,
        ignore_columns: Collection[str] = (),
        tolerance: float = TOLERANCE,
    ) -> None:
        """Assert that a dataset has exactly these rows, in any order, or exactly these files.

        Args:
            dataset: The dataset's path.
            expected: A list of dicts, a pyarrow Table, or `{logical path: bytes}`. None means empty.
            ignore_columns: Columns to leave out of the comparison.
            tolerance: How far floats may differ, as for `verify`.
        """
        __tracebackhide__ = True
        self.store.dataset(dataset).head()
        wanted = _table(expected) if isinstance(expected, list) else expected
        actual, unit = self.content(dataset), unit_of([wanted])
        if found := difference(actual, wanted, ignore_columns=ignore_columns, tolerance=tolerance, unit=unit):
            raise AssertionError(f"{dataset} has\n{found}")

    def assert_matches_fresh_build(
        self, transform: Transforms, *, ignore_columns: Collection[str] = (), tolerance: float = TOLERANCE
    ) -> None:
        """Assert that the outputs are what one build of the current inputs gives in a new store.

        Args:
            transform: One transform, or several that feed each other.
            ignore_columns: Columns to leave out of the comparison.
            tolerance: How far floats may differ, as for `verify`.
        """
        __tracebackhide__ = True
        chain = Chain.of(transform)
        with Scenario(parameters=self.parameters, spark=self.spark, profiles=self.profiles) as fresh:
            inputs = {path: self.content(path) for path in chain.input_paths}
            for path, content in inputs.items():
                if content is None:
                    raise NotFoundError(f"{chain.name} reads {path!r}, which was never written.")
                fresh.snapshot(path, content)
            unit = unit_of(inputs.values())
            for each in fresh.buildable(chain):
                fresh.build(each)
            for path in chain.output_paths:
                actual, wanted = self.content(path), fresh.content(path)
                if found := difference(actual, wanted, ignore_columns=ignore_columns, tolerance=tolerance, unit=unit):
                    raise AssertionError(f"Compared with a fresh build, {path} has\n{found}")

    def _write(self, dataset: str, kind: TransactionType, data: Data, keys: Any = None) -> Transaction:
        files: Mapping[Any, object] = data if isinstance(data, Mapping) else {None: data}
        with self.store.dataset(dataset).transaction(kind) as txn:
            for path, content in files.items():
                if isinstance(content, bytes):
                    txn.write_file(path, content)
                else:
                    txn.write_table(self._frame(dataset, content), path, replacing=keys)
        return txn.committed

    def _frame(self, dataset: str, rows: object) -> Frame:
        if isinstance(rows, list):
            rows = _table(rows) if rows else _no_rows(self.store.dataset(dataset))
        return cast(Frame, rows)


def one_transform(source: Transforms) -> Transform:
    """Bind it, and refuse a source that has none or several."""
    transforms = Pipeline(source).transforms
    if len(transforms) != 1:
        raise TransformTypeError(f"Expected one transform, but got {len(transforms)}. Pass each on its own.")
    return transforms[0]


def _table(rows: list[Any]) -> pa.Table:
    if not all(isinstance(row, dict) for row in rows):
        raise TransformTypeError("Rows are a list of dicts. For columns, pass pyarrow.table({...}).")
    return pa.Table.from_struct_array(pa.array(rows)) if rows else pa.table({})


def _no_rows(dataset: Dataset) -> pa.Table:
    if not dataset.exists() or (schema := dataset.schema()) is None:
        raise InvalidValueError(f"An empty list does not say what columns {dataset.path} has. Pass an empty table.")
    return schema.empty_table()


def _summarise(result: BuildResult) -> Built:
    """Under a `transaction_limit` a build is several jobs. The first one's types and modes stand for them all."""
    jobs = result.jobs
    names = {marker.path: name for name, marker in jobs[0].transform.outputs.items()}
    reads = [record for job in jobs for record in job.inputs]
    types = {record.parameter: record.type for record in jobs[0].inputs}
    ranges = {name: frozenset(p for read in reads if read.parameter == name for p in read.ranges) for name in types}
    modes = {names[out.dataset]: out.mode for job in reversed(jobs) for out in job.outputs if out.mode}
    used_spark = any(job.used_spark for job in jobs)
    status = cast(Literal["built", "skipped", "aborted"], jobs[-1].status.value)
    removed = {record.parameter: record.rows_removed for record in jobs[0].inputs}
    read_removed = frozenset(record.parameter for record in jobs[0].inputs if record.read_removed)
    replaced = {names[out.dataset]: out.rows_removed for out in jobs[0].outputs if out.rows_removed}
    return Built(status, types, ranges, modes, removed, read_removed, replaced, jobs[-1].called_abort, used_spark)
