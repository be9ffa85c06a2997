"""Random histories through the public API, checked against the model beside this file."""

import itertools
import weakref
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from lowlevel import (
    ContractError,
    FoundryInput,
    IncrementalOptions,
    Input,
    Listener,
    ReadRange,
    Store,
    SweptError,
    TransactionType,
    TransformContext,
    WriteMode,
    build,
    compute,
    use_incremental_options,
)
from tests.contract import model
from tests.contract.branch_moves import BRANCHES, OUTPUTS, BranchMoves
from tests.contract.model import Build, Config, File, Node
from tests.support import Out, Out2, delete, ids, ids_in, put

PATHS = st.sampled_from(["a", "b", "c", "d/e"])
RARELY = st.sampled_from([False] * 5 + [True])
OPTIONS = st.frozensets(st.sampled_from([option.name for option in IncrementalOptions]), max_size=2)
CONFIGS = st.builds(
    Config,
    options=OPTIONS | OPTIONS.map(lambda options: options | {"TRACK_REMOVED_ROWS"}),
    limit=st.sampled_from([None, None, 1, 2]),
    semantic_version=st.sampled_from([1, 1, 1, 2]),
    is_snapshot_input=RARELY,
    require_incremental=RARELY,
    strict_append=RARELY,
).map(lambda config: replace(config, limit=None) if config.is_snapshot_input else config)


class Probe(Listener):
    """Notes what each job is told, and makes one of them go wrong."""

    def __init__(self, mishap, at_job):
        self.told, self.jobs = [], []
        self.mishap, self.at_job = mishap, at_job

    def job_finished(self, result):
        self.jobs.append(result)


def probing_copy(config, get_probe):
    """What a transform captures is part of its code, so it holds the probe only by reference."""

    @use_incremental_options(*(IncrementalOptions[name] for name in config.options))
    @compute(
        semantic_version=config.semantic_version,
        snapshot_inputs=["data"] * config.is_snapshot_input,
        require_incremental=config.require_incremental,
        strict_append=config.strict_append,
    )
    def copy(data: Annotated[FoundryInput, Input("/in", config.limit)], out: Out, out2: Out2, ctx: TransformContext):
        probe, table, files = get_probe(), data.as_arrow(), data.as_files()
        new, old = table.read_for_range(ReadRange.UNPROCESSED), table.read_for_range(ReadRange.PROCESSED)
        assert new.schema == old.schema
        assert sorted(ids_in(new) + ids_in(old)) == ids_in(table.read())
        types = (files.modification_type(), table.modification_type(), table.schema_modification_type())
        paths = files.get_file_system(ReadRange.UNPROCESSED).list_all_files()
        removed = ids_in(table.read_removed()) if config.tracks else None
        probe.told.append(
            model.Told(
                *map(str, types), ctx.is_incremental, ids_in(new), ids_in(old), paths, removed, files.removed_paths()
            )
        )
        some = [*ids_in(table.read())[::2], *(removed or ())]
        for part, whole in ((ReadRange.UNPROCESSED, new), (ReadRange.PROCESSED, old)):
            assert ids_in(table.read_for_range(part, matching=ids(*some))) == [n for n in ids_in(whole) if n in some]
        adds = ctx.is_incremental and not config.is_snapshot_input
        for output in (out, out2):
            writer = output.get_dataframe_writer((new if adds else table.read()).select(["id"]))
            if adds and removed:
                writer = writer.replacing(ids(*removed, *ids_in(new)))
            writer.write(WriteMode.UPDATE if adds else WriteMode.SNAPSHOT)
            if len(probe.told) == probe.at_job and probe.mishap == "fail":
                raise ZeroDivisionError
        if len(probe.told) == probe.at_job and probe.mishap == "abort":
            ctx.abort_job()

    return copy


def table_of(numbers, columns):
    return pa.table({name: pa.array(numbers, pa.int64()) for name in sorted(columns)})


class Machine(BranchMoves, RuleBasedStateMachine):
    def __init__(self, store):
        super().__init__()
        self.store = store
        self.heads = {}
        self.visited = {}
        self.swept = set()
        self.numbers = itertools.count()

    def head(self, dataset, branch):
        return self.heads.get((dataset, branch)) or self.heads.get((dataset, "master"))

    def move(self, dataset, branch, node):
        self.heads[dataset, branch] = node
        visited = self.visited.setdefault((dataset, branch), [])
        visited += [each for each in node.history() if each not in visited]

    def commit(self, txn, added=(), removed=(), columns=None, keys=(), **facts):
        parent = self.head(txn.dataset, txn.branch)
        gone = {*removed, *dict(added)}
        before = parent.files if parent and txn.type is not TransactionType.SNAPSHOT else frozenset()
        kept = {file for file in before if file.path not in gone}
        files = model.without(kept, keys) | {File(txn.id, *entry) for entry in added}
        columns = frozenset(columns or (parent.columns if parent else ["id"]))
        replaced = frozenset(model.rows_of(kept) - model.rows_of(files))
        assert txn.rows_removed == len(model.rows_of(before) - model.rows_of(files))
        node = Node(txn.id, parent, txn.type.name, frozenset(files), columns, replaced=replaced, **facts)
        self.move(txn.dataset, txn.branch, node)

    def new_ids(self, count=3):
        return tuple(itertools.islice(self.numbers, count))

    def write_input(self, branch, kind, paths, columns):
        added = [(path, self.new_ids()) for path in paths]
        tables = {path: table_of(numbers, columns) for path, numbers in added}
        self.commit(put(self.store.dataset("/in", branch), tables, kind), added, columns=columns)

    @initialize(config=CONFIGS)
    def start(self, config):
        self.config = config
        self.write_input("master", TransactionType.APPEND, ["a", "b"], {"id", "x"})

    @rule(config=CONFIGS)
    def edit_transform(self, config):
        self.config = config

    @rule(branch=BRANCHES, count=st.integers(1, 3))
    def append(self, branch, count):
        for _ in range(count):
            columns = self.head("/in", branch).columns
            self.write_input(branch, TransactionType.APPEND, [f"new{next(self.numbers)}"], columns)

    @rule(branch=BRANCHES, kind=st.sampled_from(["APPEND", "UPDATE"]), paths=st.sets(PATHS, max_size=2), wider=RARELY)
    def write(self, branch, kind, paths, wider):
        head = self.head("/in", branch)
        columns = head.columns | {f"c{next(self.numbers)}"} if wider and paths else head.columns
        if kind == "APPEND" and paths & {file.path for file in head.files}:
            with pytest.raises(ContractError, match="APPEND cannot replace"):
                self.write_input(branch, TransactionType.APPEND, sorted(paths), columns)
        else:
            self.write_input(branch, TransactionType[kind], sorted(paths), columns)

    @rule(branch=BRANCHES, picks=st.sets(st.integers(0, 30), max_size=3), whole_file=RARELY, count=st.integers(0, 2))
    def replace_rows(self, branch, picks, whole_file, count):
        head, numbers = self.head("/in", branch), self.new_ids(count)
        there = model.ids_of(head.files) or [-1]
        keys = {there[pick % len(there)] for pick in picks}
        keys |= {number for file in head.files if whole_file and keys & set(file.ids) for number in file.ids}
        path = f"new{next(self.numbers)}" if numbers else None
        with self.store.dataset("/in", branch).transaction(TransactionType.UPDATE) as txn:
            txn.write_table(table_of(numbers, head.columns), path, replacing=ids(*keys, *numbers))
        self.commit(txn.committed, [(path, numbers)] if numbers else [], keys=keys)

    @rule(branch=BRANCHES, picks=st.sets(st.integers(0, 30), min_size=1, max_size=2), collects=st.booleans())
    def correct_and_build(self, branch, picks, collects):
        self.replace_rows(branch, picks, whole_file=False, count=1)
        if collects:
            self.gc(has_grace=False)
        self.build_plainly(branch)

    @rule(branch=BRANCHES, paths=st.sets(PATHS, min_size=1, max_size=2))
    def snapshot(self, branch, paths):
        self.write_input(branch, TransactionType.SNAPSHOT, sorted(paths), {"id", "x"})

    @rule(branch=BRANCHES, pick=st.integers(0, 20))
    def delete(self, branch, pick):
        paths = sorted(file.path for file in self.head("/in", branch).files)
        chosen = [paths[pick % len(paths)]] if paths else []
        self.commit(delete(self.store.dataset("/in", branch), *chosen), removed=chosen, delete_cause="user")

    @rule(branch=BRANCHES, change=st.sampled_from(["add", "drop", "reorder"]))
    def set_schema(self, branch, change):
        names = sorted(self.head("/in", branch).columns, reverse=True)
        names = {"add": [*names, f"c{next(self.numbers)}"], "drop": ["id"], "reorder": names}[change]
        schema = pa.schema([(name, pa.int64()) for name in names])
        self.commit(self.store.dataset("/in", branch).set_schema(schema), columns=names)

    @rule(branch=BRANCHES, dataset=st.sampled_from(OUTPUTS), empties=st.booleans())
    def write_to_output_from_outside(self, branch, dataset, empties):
        output = self.store.dataset(dataset, branch)
        if empties and output.exists():
            paths = [file.path for file in self.heads[dataset, branch].files]
            self.commit(delete(output, *output.files()), removed=paths, delete_cause="user")
        else:
            self.commit(output.append(ids()))

    @rule(dataset=st.sampled_from(["/in", *OUTPUTS]))
    def create_branch(self, dataset):
        if (dataset, "master") in self.heads and (dataset, "dev") not in self.heads:
            self.store.dataset(dataset).create_branch("dev")
            self.move(dataset, "dev", self.heads[dataset, "master"])

    @rule(pick=st.integers(0, 20), back=st.integers(1, 4), together=st.booleans())
    def rollback(self, pick, back, together):
        dataset, branch = sorted(self.heads)[pick % len(self.heads)]
        target = self.visited[dataset, branch][-back:][0]
        targets = {dataset: target}
        for other in OUTPUTS if together and target.build else ():
            targets[other] = next((n for n in self.visited.get((other, branch), []) if n.build is target.build), None)
        if None in targets.values() or not all((path, branch) in self.heads for path in targets):
            return
        roll = self.store.dataset(dataset, branch).rollback
        if any(model.rows_of(node.files) & self.swept for node in targets.values()):
            with pytest.raises(SweptError):
                roll(target.id, together=len(targets) > 1)
        else:
            try:
                roll(target.id, together=len(targets) > 1)
            except ContractError:
                assert dataset != "/in" and any(node.delete_cause for each in self.visited.values() for node in each)
                roll(target.id, together=len(targets) > 1, force=True)
            for path, node in targets.items():
                self.move(path, branch, node)

    @rule(branch=BRANCHES, keep=st.integers(0, 2))
    def retain(self, branch, keep):
        if not (head := self.heads.get(("/in", branch))):
            return
        writes = [node.id for node in head.history() if any(file.transaction == node.id for file in node.files)]
        old = {file.path for file in head.files if file.transaction not in writes[::-1][:keep]}
        consumer = self.head("/out", branch) and self.head("/out", branch).last_built()
        try:
            outcome = self.store.dataset("/in", branch).retain(transactions=keep)
        except ContractError:
            builds = [node.last_built().build for node in self.heads.values() if node.last_built()]
            assert old and not all(model.TOLERATED_BY["retention"] & each.config.options for each in builds)
            return
        assert {*outcome.deleted, *outcome.spared} == old
        if consumer and outcome.deleted:
            assert set(outcome.deleted) <= {file.path for file in consumer.build.took & head.files}
            assert model.TOLERATED_BY["retention"] & consumer.build.config.options
        if not any(node.last_built() for node in self.heads.values()):
            assert not outcome.spared
        if outcome.transaction:
            self.commit(outcome.transaction, removed=outcome.deleted, delete_cause="retention")

    @rule(target_bytes=st.sampled_from([2500, 2**20]))
    def compact(self, target_bytes):
        for dataset, branch in self.heads:
            self.store.dataset(dataset, branch).compact(target_bytes)

    @rule(has_grace=RARELY)
    def gc(self, has_grace):
        self.store.gc(timedelta(days=has_grace))
        if not has_grace:
            ever = model.rows_of(file for nodes in self.visited.values() for node in nodes for file in node.files)
            held = model.rows_of(file for node in self.heads.values() for file in node.files)
            self.swept |= ever - held - self.tracked_rows()
            assert self.rows_on_disk() == len(ever - self.swept)

    def tracked_rows(self):
        """The rows that `read_removed()` may yet give."""
        inputs = [node for (path, _), node in self.heads.items() if path == "/in"]
        builds = {node.last_built().build for node in self.heads.values() if node.last_built()}
        return {
            row
            for head, last in itertools.product(inputs, builds)
            if last.config.tracks and model.continues(head, last)
            for row in model.removed_rows(head, last, last.config.options)
        }

    def rows_on_disk(self):
        return sum(pq.read_metadata(path).num_rows for path in Path(self.store.location, "data").glob("*/*"))

    @rule(branch=BRANCHES)
    def build_plainly(self, branch):
        self.build(branch, force=False, snapshot=False, mishap=None, at_job=0)

    @rule(
        branch=BRANCHES,
        force=st.booleans(),
        snapshot=RARELY,
        mishap=st.sampled_from([None, None, "fail", "abort"]),
        at_job=st.integers(1, 2),
    )
    def build(self, branch, force, snapshot, mishap, at_job):
        probe = Probe(mishap, at_job)
        try:
            transform = probing_copy(self.config, weakref.ref(probe))
            build(self.store, transform, branch=branch, force=force, snapshot=snapshot, listener=probe)
        except (ContractError, ZeroDivisionError) as error:
            assert probe.jobs[-1].error is error
        for number, job in enumerate(probe.jobs, start=1):
            is_first = number == 1
            goes_on = self.check_job(job, branch, force and is_first, snapshot and is_first, probe, number)
            assert goes_on == (number < len(probe.jobs))

    def check_job(self, job, branch, force, snapshot, probe, number):
        """Compare one job with the model, bring the model up to date, and tell whether another job must follow."""
        config, head = self.config, self.head("/in", branch)
        outputs = [self.head(path, branch) for path in OUTPUTS]
        last = model.baseline(outputs, config, snapshot)
        if model.is_fresh(head, last, config) and not force:
            assert job.status.value == "skipped"
            for path, node in zip(OUTPUTS, outputs, strict=True):
                self.move(path, branch, node)
            return False
        expected = model.told(head, last, config, self.swept)
        if config.require_incremental and not (expected.is_incremental or model.may_rebuild(outputs, config, snapshot)):
            assert "require_incremental" in str(job.error)
            assert len(probe.told) < number
            return False
        assert probe.told[number - 1 :][:1] == [expected], job.error
        self.check_identity(probe.told[number - 1], head, last)
        adds = expected.is_incremental and not config.is_snapshot_input
        keys = {*expected.removed, *expected.unprocessed} if adds and expected.removed else set()
        if keys and config.strict_append:
            assert "strict_append" in str(job.error)
            return False
        if probe.mishap and number == probe.at_job:
            if probe.mishap == "abort" and expected.entire != head.files:
                assert "transaction_limit" in str(job.error)
            else:
                assert job.status.value == {"fail": "failed", "abort": "aborted"}[probe.mishap]
            return False
        keeping = {
            path: node
            for path, node in zip(OUTPUTS, outputs, strict=True)
            if model.keeps_deleted(path, node, head, config)
        }
        is_unasked = not (expected.is_incremental or model.may_rebuild(outputs, config, snapshot))
        if is_unasked and any(node.files for node in keeping.values()):
            assert "have since been deleted" in str(job.error)
            return False
        kind = "SNAPSHOT" if not adds else "APPEND" if config.strict_append else "UPDATE"
        assert [txn.type.name for txn in job.transactions] == [kind, kind], job.error
        written = tuple(expected.unprocessed if adds else model.ids_of(expected.entire))
        record = Build(config, head, expected.entire, frozenset(keeping if adds else ()))
        for txn in job.transactions:
            self.commit(txn, [(f"part{txn.id}", written)] if written else [], keys=keys, build=record)
        return expected.entire != head.files

    def check_identity(self, told, head, last):
        """The baseline's rows, less the removed ones, are PROCESSED; tolerated deletes aside."""
        if told.removed is None or told.table_type == "NEW_VIEW" or self.config.is_snapshot_input:
            return
        assert set(told.removed) <= set(model.ids_of(last.took)) - set(told.processed)
        missing = set(model.ids_of(last.took)) - {*told.removed, *told.processed}
        causes = {node.delete_cause for node in head.since(last.saw)} - {None}
        assert not missing or any(model.TOLERATED_BY[cause] & self.config.options for cause in causes)

    @invariant()
    def every_view_agrees(self):
        for (path, branch), node in self.heads.items():
            dataset = self.store.dataset(path, branch)
            table = dataset.read()
            assert (ids_in(table), set(table.column_names)) == (model.ids_of(node.files), node.columns)
            assert [txn.id for txn in dataset.log()] == [each.id for each in node.history()]

    def teardown(self):
        self.store.check()
        self.store.close()


def test_random_histories_agree_with_the_model(tmp_path):
    stores = (Store.create(tmp_path / str(number)) for number in itertools.count())
    run_state_machine_as_test(lambda: Machine(next(stores)), settings=settings(stateful_step_count=40))
