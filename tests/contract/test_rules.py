"""Each rule of docs/contract.md, called directly and in the order of that page."""

from contextlib import nullcontext

import pytest
from attrs import evolve

from lowlevel import (
    ConflictError,
    ContractError,
    DatasetFormatSettings,
    IncrementalOptions,
    ModificationType,
    PathNotFoundError,
    ReadRange,
    Removal,
    SchemaMismatchError,
    SchemaModificationType,
    TransactionType,
    WriteMode,
)
from lowlevel.contract import (
    baselines,
    changes,
    consumers,
    inputs,
    jobs,
    replacements,
    schema,
    tables,
    transactions,
    writes,
)
from lowlevel.contract.baselines import Baseline, InputPosition, NoBaseline, OutputHistory, OutsideWrite
from lowlevel.contract.changes import Change, Delta, FileRemoval, RemovedFile, TrimmedFile
from lowlevel.contract.inputs import InputFacts, Removed, Window
from lowlevel.contract.jobs import Rebuild
from lowlevel.contract.schema import Decimal, List, Scalar, Schema
from lowlevel.contract.tables import TableSpec
from lowlevel.contract.writes import InputUse, OutputUse

UNCHANGED, APPENDED, UPDATED, NEW_VIEW = ModificationType
UNPROCESSED, PROCESSED, ENTIRE_VIEW = ReadRange
REPLACED, USER_DELETE, RETENTION, EMPTIED = Removal
SNAPSHOT, UPDATE = WriteMode
NONE = frozenset()
ANY_DELETE = frozenset({IncrementalOptions.IGNORE_INCREMENTAL_DELETES})
ON_RETENTION = frozenset({IncrementalOptions.ALLOW_RETENTION})
ON_USER_DELETE = frozenset({IncrementalOptions.ALLOW_USER_DELETES})
ON_SCHEMA = frozenset({IncrementalOptions.USE_SCHEMA_MODIFICATION_TYPE})

SEEN = InputPosition("data", "/in", "master", 5, 5)
BASELINE = Baseline(1, "code", "parameters", (SEEN,))
BUILT = OutputHistory("/out", has_commit=True, last_job=1, baseline=BASELINE)
REBUILD, ASKED_FOR = Rebuild("a SNAPSHOT came"), Rebuild("first build", asked_for=True)


def columns(**types):
    return Schema(tuple(types.items()))


IDS = columns(id=Scalar.INT64)
IDS_AND_NAMES = columns(id=Scalar.INT64, name=Scalar.STRING)


def refused(is_refused, error=ContractError):
    return pytest.raises(error) if is_refused else nullcontext()


def gone(cause):
    return RemovedFile("a", cause, 6)


def status(*written, lost=(), options=NONE, now=IDS, is_snapshot_input=False, **facts):
    known = InputFacts("/in", "master", 9, now, 9, SEEN, IDS, Delta(written, lost))
    return inputs.input_status("data", evolve(known, **facts), BASELINE, options, is_snapshot_input=is_snapshot_input)


# Datasets


@pytest.mark.parametrize("kind", TransactionType)
def test_only_a_snapshot_starts_a_view(kind):
    assert transactions.view_starts_after(kind, 7, 3) == (7 if kind is TransactionType.SNAPSHOT else 3)


@pytest.mark.parametrize("kind", TransactionType)
@pytest.mark.parametrize("deleting", [False, True])
def test_only_a_delete_deletes_and_it_writes_nothing(kind, deleting):
    with refused(deleting != (kind is TransactionType.DELETE)):
        transactions.check_action_allowed(kind, deleting=deleting)


@pytest.mark.parametrize(
    ("kind", "added", "deleted", "by_retention", "expected"),
    [
        ("APPEND", ["new"], [], False, {}),
        ("APPEND", ["a"], [], False, ContractError),
        ("UPDATE", ["a", "new"], [], False, {"a": REPLACED}),
        ("UPDATE", ["a"], ["b"], False, {"a": REPLACED, "b": USER_DELETE}),
        ("UPDATE", ["a"], ["a"], False, {"a": REPLACED}),
        ("DELETE", [], ["a"], False, {"a": USER_DELETE}),
        ("DELETE", [], ["a"], True, {"a": RETENTION}),
        ("DELETE", [], ["new"], False, PathNotFoundError),
    ],
)
def test_what_a_transaction_removes(kind, added, deleted, by_retention, expected):
    with refused(isinstance(expected, type), expected):
        choices = {"added": added, "deleted": deleted, "by_retention": by_retention}
        assert transactions.removed_paths("/d", TransactionType[kind], {"a", "b"}, **choices) == expected


def test_a_delete_is_retentions_or_a_users():
    assert [transactions.delete_cause(by_retention=flag) for flag in (True, False)] == [RETENTION, USER_DELETE]


@pytest.mark.parametrize(("is_table", "is_plain"), [(False, False), (False, True), (True, False), (True, True)])
def test_a_view_is_a_table_or_plain_files(is_table, is_plain):
    with refused(is_table and is_plain, SchemaMismatchError):
        transactions.check_table_or_files("/d", is_table=is_table, is_plain=is_plain)


# What an input reports


@pytest.mark.parametrize(
    ("options", "tolerated"),
    [
        (NONE, set()),
        (ON_SCHEMA, set()),
        (ON_RETENTION, {RETENTION}),
        (ON_USER_DELETE, {USER_DELETE}),
        (ANY_DELETE, {RETENTION, USER_DELETE}),
    ],
)
def test_what_each_option_tolerates(options, tolerated):
    assert {cause for cause in Removal if changes.tolerates(options, cause)} == tolerated
    assert consumers.tolerates_deletes(options) == bool(tolerated)


@pytest.mark.parametrize(
    ("removals", "is_back", "causes"),
    [
        ([(7, 6, USER_DELETE)], False, []),  # It came and went.
        ([(6, 5, USER_DELETE)], False, [USER_DELETE]),
        ([(6, 5, USER_DELETE)], True, [REPLACED]),
        ([(6, 5, REPLACED), (7, 6, RETENTION)], False, [RETENTION]),
        ([(6, 5, RETENTION), (8, 7, USER_DELETE)], False, [RETENTION]),
    ],
)
def test_the_net_effect_on_a_path(removals, is_back, causes):
    events = [FileRemoval(txn, "a", written_in, cause) for txn, written_in, cause in removals]
    lost = changes.paths_lost(events, taken_through=5)
    assert [file.cause for file in changes.net_removals(events, lost, {"a": 9} if is_back else {})] == causes


@pytest.mark.parametrize(
    ("written", "lost", "options", "expected"),
    [
        ((), (), NONE, UNCHANGED),
        ((6,), (), NONE, APPENDED),
        ((6,), (REPLACED,), ANY_DELETE, UPDATED),
        ((), (USER_DELETE,), ON_RETENTION, UPDATED),
        ((), (RETENTION,), ON_RETENTION, UNCHANGED),
        ((6,), (RETENTION, USER_DELETE), ANY_DELETE, APPENDED),
    ],
)
def test_the_type_of_files(written, lost, options, expected):
    assert changes.files_change(Delta(written, tuple(map(gone, lost))), options).type is expected


@pytest.mark.parametrize("files", ModificationType)
def test_a_new_schema_is_a_new_view_unless_declared(files):
    change = Change(files, "")
    assert changes.table_change(change, IDS, IDS, NONE).type is files
    assert changes.table_change(change, IDS, IDS_AND_NAMES, NONE).type is NEW_VIEW
    assert changes.table_change(change, IDS, IDS_AND_NAMES, ON_SCHEMA).type is files


@pytest.mark.parametrize(
    ("before", "is_new"),
    [(IDS_AND_NAMES, False), (columns(name=Scalar.STRING, id=Scalar.INT64), False), (IDS, True), (None, True)],
)
def test_column_order_is_no_schema_change(before, is_new):
    assert (changes.schema_change(before, IDS_AND_NAMES) is SchemaModificationType.NEW_SCHEMA) == is_new


@pytest.mark.parametrize("kind", ModificationType)
@pytest.mark.parametrize("is_snapshot_input", [False, True])
def test_one_boundary_splits_the_view(kind, is_snapshot_input):
    report = inputs.split_ranges(Change(kind, ""), taken_through=5, through=9, is_snapshot_input=is_snapshot_input)
    boundary = 0 if is_snapshot_input or kind is NEW_VIEW else 5
    assert list(map(report.window, ReadRange)) == [Window(boundary, 9), Window(0, boundary), Window(0, 9)]


def test_previous_is_wholly_processed():
    assert list(map(inputs.as_committed(9).window, ReadRange)) == [Window(9, 9), Window(0, 9), Window(0, 9)]


@pytest.mark.parametrize(
    ("told", "as_table", "as_files", "has_changed", "reason"),
    [
        (status(), UNCHANGED, UNCHANGED, False, "no new files"),
        (status(6, 7), APPENDED, APPENDED, True, "2 new files in transactions 6 to 7"),
        (status(lost=(gone(RETENTION),), options=ON_RETENTION), UNCHANGED, UNCHANGED, True, "1 delete tolerated"),
        (status(now=IDS_AND_NAMES), NEW_VIEW, UNCHANGED, True, "'name' added"),
        (status(6, is_snapshot_input=True), APPENDED, APPENDED, True, "1 new file"),
        (status(delta=None, snapshot=8), NEW_VIEW, NEW_VIEW, True, "transaction 8 is a SNAPSHOT"),
        (status(delta=None), NEW_VIEW, NEW_VIEW, True, "no longer in its history"),
        (status(delta=None, seen=None), NEW_VIEW, NEW_VIEW, True, "new to the transform"),
    ],
)
def test_all_that_an_input_reports(told, as_table, as_files, has_changed, reason):
    assert (told.type, told.as_files.change.type, told.has_changed) == (as_table, as_files, has_changed)
    assert reason in told.reason


@pytest.mark.parametrize(("is_in_history", "view_after", "taken"), [(True, 4, 3), (True, 5, 0), (False, 0, 0)])
def test_a_snapshot_or_a_rollback_ends_a_baseline(is_in_history, view_after, taken):
    seen = evolve(SEEN, through=3)
    assert baselines.processed_through(seen, is_in_history=is_in_history, view_after=view_after) == taken


@pytest.mark.parametrize(
    ("outputs", "version", "snapshot", "reason", "intended"),
    [
        ([OutputHistory("/out")], 1, False, "first build", True),
        ([BUILT], 2, False, "semantic_version", True),
        ([BUILT], 1, True, "asked for", True),
        ([BUILT, OutputHistory("/new")], 1, False, "never built", False),
        ([BUILT, evolve(BUILT, last_job=2)], 1, False, "different builds", False),
        ([evolve(BUILT, written_since=(OutsideWrite(7, None),))], 1, False, "outside a build", False),
    ],
)
def test_when_there_is_no_usable_baseline(outputs, version, snapshot, reason, intended):
    last = baselines.usable_baseline(outputs, version, ANY_DELETE, snapshot=snapshot)
    assert (reason in last.reason, last.intended) == (True, intended)


@pytest.mark.parametrize(("delete", "resets"), [(None, True), (USER_DELETE, True), (RETENTION, False)])
def test_only_a_tolerated_delete_on_an_output_keeps_the_baseline(delete, resets):
    assert baselines.resets_baseline(delete, ON_RETENTION) == resets
    output = evolve(BUILT, written_since=(OutsideWrite(7, delete),))
    assert (baselines.usable_baseline([output], 1, ON_RETENTION, snapshot=False) == BASELINE) != resets


@pytest.mark.parametrize(
    ("parameter", "dataset", "parameters", "expected"),
    [
        ("data", "/in", ["data"], SEEN),
        ("renamed", "/in", ["renamed"], SEEN),
        ("data", "/other", ["data"], None),
        ("second", "/in", ["data", "second"], None),
    ],
)
def test_which_input_a_baseline_has_seen(parameter, dataset, parameters, expected):
    assert BASELINE.seen_by(parameter, dataset, parameters) == expected


# What a write does


def test_no_mode_means_snapshot():
    assert list(map(writes.write_mode, [None, SNAPSHOT, UPDATE])) == [SNAPSHOT, SNAPSHOT, UPDATE]


@pytest.mark.parametrize(
    ("mode", "strict", "expected"),
    [(SNAPSHOT, True, "SNAPSHOT"), (UPDATE, False, "UPDATE"), (UPDATE, True, "APPEND"), (None, False, "UPDATE")],
)
def test_the_transaction_of_a_write(mode, strict, expected):
    assert writes.transaction_type(mode, strict_append=strict) is TransactionType[expected]


def test_a_job_that_writes_nothing_is_an_abort():
    assert writes.is_abort([OutputUse("/a", None), OutputUse("/b", None)])
    assert not writes.is_abort([OutputUse("/a", None), OutputUse("/b", UPDATE)])


@pytest.mark.parametrize(("expected", "current"), [(5, 5), (None, None), (5, 6), (None, 6), (5, None)])
def test_a_moved_head_is_a_conflict(expected, current):
    with refused(expected != current, ConflictError):
        transactions.check_head_unchanged("/out", "master", expected=expected, current=current)


# What is refused


def read(*parts, listed=(), has_earlier_files=True):
    return InputUse("/in", frozenset({*parts, *listed}), frozenset(parts), has_earlier_files)


@pytest.mark.parametrize(
    ("left_out", "used", "previous", "is_refused"),
    [
        (True, read(UNPROCESSED), read(), True),
        (False, read(UNPROCESSED), read(), False),
        (True, read(UNPROCESSED, has_earlier_files=False), read(), False),
        (True, read(UNPROCESSED, PROCESSED), read(), False),
        (True, read(UNPROCESSED), read(ENTIRE_VIEW), False),
        (True, read(UNPROCESSED, listed=[ENTIRE_VIEW]), read(listed=[ENTIRE_VIEW]), True),
        (True, read(listed=[UNPROCESSED]), read(), True),
        (True, read(listed=[UNPROCESSED]), read(listed=[ENTIRE_VIEW]), False),
    ],
)
def test_a_missing_mode(left_out, used, previous, is_refused):
    with refused(is_refused):
        writes.check_mode_stated(OutputUse("/out", SNAPSHOT, mode_left_out=left_out), [used], [previous])


@pytest.mark.parametrize("earlier", [None, SNAPSHOT, UPDATE])
def test_two_modes(earlier):
    with refused(earlier is SNAPSHOT):
        writes.check_one_mode("/out", earlier, UPDATE)


@pytest.mark.parametrize("earlier", [[], ["a"], ["b"]])
def test_one_path_twice(earlier):
    with refused(earlier == ["a"]):
        writes.check_path_unused("/out", "a", earlier)


@pytest.mark.parametrize("idle", [0, 1])
def test_an_idle_writer(idle):
    with refused(idle):
        writes.check_writers_used(OutputUse("/out", UPDATE, idle_writers=idle))


@pytest.mark.parametrize(("mode", "has_files", "is_refused"), [(None, 1, 1), (None, 0, 0), (UPDATE, 1, 0)])
def test_an_output_left_behind(mode, has_files, is_refused):
    with refused(is_refused):
        writes.check_not_left_behind(OutputUse("/out", mode), REBUILD, has_files=has_files)


@pytest.mark.parametrize(
    ("mode", "merged", "read_whole", "is_refused"),
    [
        (SNAPSHOT, True, [True, True], True),
        (SNAPSHOT, True, [True, False], False),
        (SNAPSHOT, True, [], False),
        (SNAPSHOT, False, [True], False),
        (UPDATE, True, [True], False),
    ],
)
def test_previous_in_a_rebuild(mode, merged, read_whole, is_refused):
    with refused(is_refused):
        writes.check_previous_not_merged(OutputUse("/out", mode, merged_previous=merged), REBUILD, read_whole)


@pytest.mark.parametrize(
    ("use", "rebuild", "keeps_deleted", "is_refused"),
    [
        (OutputUse("/out", SNAPSHOT), REBUILD, True, True),
        (OutputUse("/out", SNAPSHOT), REBUILD, False, False),
        (OutputUse("/out", SNAPSHOT), ASKED_FOR, True, False),
        (OutputUse("/out", SNAPSHOT, read_previous=True), REBUILD, True, False),
        (OutputUse("/out", UPDATE), REBUILD, True, False),
    ],
)
def test_a_snapshot_over_an_archive(use, rebuild, keeps_deleted, is_refused):
    with refused(is_refused):
        writes.check_kept_results_stay(use, rebuild, keeps_deleted=keeps_deleted)


@pytest.mark.parametrize(
    ("cause", "kept_before", "replaced_since", "expected"),
    [(RETENTION, 0, 0, True), (USER_DELETE, 0, 0, False), (USER_DELETE, 1, 0, True), (RETENTION, 1, 1, False)],
)
def test_which_output_is_an_archive(cause, kept_before, replaced_since, expected):
    facts = {"kept_before": kept_before, "replaced_since": replaced_since}
    assert consumers.keeps_deleted_results(ON_RETENTION, [gone(cause)], **facts) == expected


@pytest.mark.parametrize("waiting", [[], ["/in"]])
def test_an_abort_in_front_of_a_backlog(waiting):
    with refused(waiting):
        writes.check_backlog_moves("copy", waiting)


@pytest.mark.parametrize(
    ("deleted", "options", "is_refused"),
    [(1, NONE, True), (1, None, True), (1, ON_USER_DELETE, True), (1, ON_RETENTION, False), (0, NONE, False)],
)
def test_retention_for_a_consumer_that_does_not_tolerate_it(deleted, options, is_refused):
    with refused(is_refused):
        consumers.check_retention_tolerated("/in", deleted, [("copy", options)])


@pytest.mark.parametrize(("progress", "expected"), [([], True), ([5, 9], True), ([4, 9], False)])
def test_retention_spares_what_a_consumer_has_not_processed(progress, expected):
    assert consumers.retention_may_delete(5, progress) == expected


@pytest.mark.parametrize(
    ("cause", "options", "keeps_deleted", "is_refused"),
    [
        (RETENTION, ON_RETENTION, False, True),
        (RETENTION, NONE, False, False),
        (USER_DELETE, ANY_DELETE, False, False),
        (USER_DELETE, ANY_DELETE, True, True),
        (REPLACED, ANY_DELETE, True, False),
    ],
)
def test_a_rollback_that_could_not_be_rebuilt(cause, options, keeps_deleted, is_refused):
    with refused(is_refused):
        consumers.check_rollback_loses_nothing("/out", "/in", [gone(cause)], options, keeps_deleted=keeps_deleted)


# Adding rows to a table


@pytest.mark.parametrize(
    ("offered", "expected"),
    [
        (columns(name=Scalar.STRING, id=Scalar.INT32), IDS_AND_NAMES),
        (columns(name=Scalar.STRING), None),
        (columns(id=Scalar.INT64, ID=Scalar.INT64), None),
        (columns(id=Scalar.INT64, **{"${env.HOME}": Scalar.INT64}), None),
    ],
)
def test_columns_match_by_name(offered, expected):
    with refused(expected is None, SchemaMismatchError):
        assert tables.extend(TableSpec(IDS), offered).schema == expected


@pytest.mark.parametrize(
    ("offered", "stored", "fits"),
    [
        (Scalar.NULL, Scalar.DATE, True),
        (Scalar.INT32, Scalar.DOUBLE, True),
        (Scalar.INT64, Scalar.DOUBLE, False),
        (Scalar.INT64, Scalar.INT32, False),
        (Scalar.INT16, Decimal(7, 2), True),
        (Decimal(5, 2), Decimal(5, 3), False),
        (Scalar.ZONELESS, Scalar.INSTANT, False),
        (List(Scalar.FLOAT), List(Scalar.DOUBLE), True),
    ],
)
def test_a_column_takes_what_it_can_hold_without_loss(offered, stored, fits):
    assert schema.widens(offered, stored) == fits
    with refused(not fits, SchemaMismatchError):
        tables.check_types_fit(columns(a=offered), columns(a=stored))


@pytest.mark.parametrize("settings", [None, DatasetFormatSettings(), DatasetFormatSettings("csv")])
def test_an_update_keeps_the_format_settings(settings):
    with refused(settings and settings.format == "csv"):
        tables.check_settings_kept("/out", TableSpec(IDS), settings)


@pytest.mark.parametrize(
    ("table", "wanted", "expected"),
    [(IDS, None, IDS), (None, IDS, IDS), (IDS, IDS_AND_NAMES, IDS_AND_NAMES), (None, None, None)],
)
def test_the_schema_of_a_read(table, wanted, expected):
    with refused(expected is None):
        assert tables.schema_to_read("/d", table and TableSpec(table), wanted, is_plain=False) == expected


# Declared guards


@pytest.mark.parametrize(
    ("last", "told", "is_incremental"),
    [
        (BASELINE, [status(), status(6)], True),
        (BASELINE, [status(), status(lost=(gone(REPLACED),))], False),
        (BASELINE, [status(delta=None, is_snapshot_input=True)], True),
        (NoBaseline("first build"), [], False),
    ],
)
def test_is_incremental(last, told, is_incremental):
    assert (jobs.rebuild_cause(last, told, NONE) is None) == is_incremental


@pytest.mark.parametrize("rebuild", [None, ASKED_FOR, REBUILD])
def test_require_incremental_fails_only_a_rebuild_that_no_one_asked_for(rebuild):
    assert isinstance(jobs.require_incremental_error("copy", rebuild), ContractError) == (rebuild is REBUILD)


@pytest.mark.parametrize(("waiting", "through"), [([], 9), ([6, 7], 9), ([6, 7, 8], 7)])
def test_a_limit_ends_the_view_and_the_baseline(waiting, through):
    assert inputs.limited_through(9, waiting, 2) == through
    limited = status(*waiting, through=through)
    assert (limited.has_backlog, inputs.position_after(limited).through) == (through < 9, through)


# When a job runs


@pytest.mark.parametrize(
    ("last", "told", "force", "always_run", "expected"),
    [
        (BASELINE, status(), False, False, None),
        (NoBaseline("first build"), status(), False, False, "first build"),
        (BASELINE, status(6), False, False, "/in changed"),
        (evolve(BASELINE, code="old"), status(), False, False, "its code changed"),
        (evolve(BASELINE, parameters="old"), status(), True, False, "its parameters changed"),
        (BASELINE, status(), True, False, "forced"),
        (BASELINE, status(), False, True, "it always runs"),
    ],
)
def test_why_a_job_runs(last, told, force, always_run, expected):
    assert jobs.stale_because(last, BASELINE, [told], force=force, always_run=always_run) == expected


def test_only_a_job_with_a_baseline_can_have_new_logic():
    assert jobs.logic_change(NoBaseline("first build"), BASELINE) is None
    assert jobs.logic_change(evolve(BASELINE, code="old"), BASELINE) == "its code changed"


@pytest.mark.parametrize(("existing", "expected"), [({"dev", "master"}, "dev"), ({"master"}, "master"), ({"x"}, None)])
def test_a_build_reads_its_branch_or_the_first_fallback(existing, expected):
    assert consumers.branch_read(["dev", "staging", "master"], existing) == expected


def test_a_job_whose_input_was_undone_commits_nothing():
    transactions.check_input_not_undone("/in", 5, is_undone=False)
    with pytest.raises(ConflictError, match="Transaction 5 of /in was undone"):
        transactions.check_input_not_undone("/in", 5, is_undone=True)


# Replacing rows

TRIMMED = (TrimmedFile(1, "a", 6, 2),)


def lost(cause):
    return (RemovedFile("a", cause, 7, file=1, rows=5),)


@pytest.mark.parametrize(
    ("delta", "as_rows", "as_files", "removed"),
    [
        (Delta((6,), ()), APPENDED, APPENDED, Removed(5)),
        (Delta((), (), TRIMMED), UPDATED, UPDATED, Removed(5, (), (1,), 2)),
        (Delta((), lost(EMPTIED), TRIMMED), UPDATED, UPDATED, Removed(5, (1,), (), 5, ("a",))),
        (Delta((7,), lost(REPLACED)), UPDATED, UPDATED, Removed(5, (1,), (), 5)),
        (Delta((), lost(RETENTION)), UNCHANGED, UNCHANGED, Removed(5)),
        (Delta((), lost(RETENTION), TRIMMED), UPDATED, UNCHANGED, Removed(5, (), (1,), 2)),
    ],
)
def test_replaced_rows_count_even_where_all_deletes_are_tolerated(delta, as_rows, as_files, removed):
    assert changes.rows_change(delta, ANY_DELETE).type is as_rows
    assert changes.files_change(delta, ANY_DELETE).type is as_files
    assert inputs.removed_since(delta, ANY_DELETE, since=5, through=9) == removed


def test_a_path_whose_new_file_waits_behind_a_limit_is_removed_for_now():
    assert inputs.removed_since(Delta((), lost(REPLACED)), NONE, since=5, through=6).paths == ("a",)


@pytest.mark.parametrize(
    ("offered", "stored", "is_refused"),
    [
        (Scalar.INT32, Scalar.INT64, False),
        (Scalar.STRING, Scalar.DATE, False),
        (Scalar.DATE, Scalar.ZONELESS, False),
        (Scalar.INT32, Scalar.DATE, True),
        (Scalar.INT8, Scalar.BOOL, True),
        (Scalar.ZONELESS, Scalar.INSTANT, True),
    ],
)
def test_keys_take_their_columns_types_if_that_keeps_their_meaning(offered, stored, is_refused):
    with refused(is_refused, SchemaMismatchError):
        assert replacements.key_schema("/d", columns(id=offered), columns(id=stored)) == columns(id=stored)
    assert "'id'" in str(replacements.lossy_key("id", offered, stored))


@pytest.mark.parametrize("kind", [TransactionType.APPEND, TransactionType.UPDATE, TransactionType.SNAPSHOT])
@pytest.mark.parametrize("mode_left_out", [False, True])
def test_removing_needs_a_stated_mode_that_may_remove(kind, mode_left_out):
    with refused(mode_left_out or kind is TransactionType.APPEND):
        replacements.check_may_remove("/d", kind, mode_left_out=mode_left_out)


@pytest.mark.parametrize("matching", [2, 3])
def test_every_written_row_must_match_a_key(matching):
    with refused(matching < 3):
        replacements.check_rows_match_keys("/d", written=3, matching=matching)


@pytest.mark.parametrize("is_tracked", [False, True])
def test_removed_rows_need_their_option(is_tracked):
    with refused(not is_tracked):
        replacements.check_tracks_removed_rows("/d", is_tracked=is_tracked)
