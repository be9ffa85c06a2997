"""gc frees exactly what no one can read, on branching histories and while others go back to old views."""

import itertools
import random
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lowlevel import (
    DamageError,
    IncrementalOptions,
    SweptError,
    TransactionType,
    TransformContext,
    WriteMode,
    build,
    compute,
    use_incremental_options,
)
from lowlevel.store.upkeep.sweeping import Sweep
from tests.support import In, Out, copier, delete, ids, ids_in, put, replace


def tracker(options, removed):
    @use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS, *options)
    @compute
    def track(data: In, out: Out, context: TransformContext):
        if removed is not None:
            removed.update(ids_in(data.as_arrow().read_removed()))
            context.abort_job()
        out.get_dataframe_writer(pa.table({"built": [True]})).write(WriteMode.SNAPSHOT)

    return track


def on_disk(store):
    return {
        number
        for file in Path(store.location).rglob("*.parquet")
        for number in pq.read_table(file).to_pydict().get("id", ())
    }


@pytest.mark.sqlite
@pytest.mark.parametrize("seed", range(12))
def test_the_rows_left_on_disk_are_those_of_some_head_or_of_read_removed(store, seed):
    chance, numbers = random.Random(seed), itertools.count()
    options = [IncrementalOptions.ALLOW_USER_DELETES] * (seed % 2)
    sides = [store.dataset("/in")]

    def write(side, paths, kind=TransactionType.UPDATE):
        put(side, {path: ids(*itertools.islice(numbers, 3)) for path in paths}, kind)

    write(sides[0], "abcde")
    for step in range(30):
        side = chance.choice(sides)
        match (
            "build" if step == 4 else chance.choice(["write", "delete", "trim"] * 4 + ["fork"] * 3 + ["back", "anew"])
        ):
            case "build":
                build(store, tracker(options, None))
            case "write":
                write(side, chance.choice("abcde"))
            case "delete":
                delete(side, *chance.sample(side.files(), min(1, len(side.files()))))
            case "trim":
                replace(side, ids(), ids(*chance.sample(range(20), 2)))
            case "fork":
                sides.append(side.create_branch(f"branch{step}"))
            case "back":
                side.rollback(side.log()[-2:][0].id)
            case "anew":
                write(side, "ab", TransactionType.SNAPSHOT)
    removed = set()
    for side in sides:
        build(store, tracker(options, removed), branch=side.branch, force=True)
    in_views = {number for side in sides for number in ids_in(side)}
    sides[0].compact()
    assert sum(store.gc(timedelta(0)).spared.values()) == len(removed - in_views)
    assert on_disk(store) == in_views | removed
    store.check()


@pytest.mark.parametrize("rival", ["rollback", "rollback and delete", "view", "compact"])
def test_what_happens_between_the_plan_and_the_sweep_counts(store, monkeypatch, blocks, rival):
    data, apply, seen = store.dataset("/in"), Sweep.apply, []
    first = put(data, {"a": ids(1, 2), "b": ids(3), "c": ids(4)})
    replace(data, ids(), ids(1, 3))

    def cut_in(sweep, lease):
        if rival == "view":
            seen.append(blocks.enter_context(data.view(first.id)))
        elif rival == "compact":
            data.compact()
        else:
            data.rollback(first.id)
            if "delete" in rival:
                delete(data, "b")
        apply(sweep, lease)

    monkeypatch.setattr(Sweep, "apply", cut_in)
    store.gc(timedelta(0))
    store.check()
    if rival == "compact":
        assert ids_in(data) == [2, 4]
        with pytest.raises(SweptError):
            data.read(first.id)
    else:
        assert ids_in(seen[0].as_arrow().read() if seen else data.read(first.id)) == [1, 2, 3, 4]


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("UPDATE files SET blob_key = NULL WHERE id = 2", "in the view of dev, but marked as swept"),
        ("DELETE FROM removals", "in the view of dev twice"),
    ],
)
def test_check_finds_a_damaged_view_on_any_branch(store, damage, problem):
    put(store.dataset("/in"), {"a": b"1"})
    put(store.dataset("/in", "dev"), {"a": b"2"})
    put(store.dataset("/in"), {"b": b"3"})
    with closing(sqlite3.connect(Path(store.location, "catalog.sqlite"))) as connection, connection:
        connection.execute(damage)
    with pytest.raises(DamageError, match=f"(?s)1 damaged file.*{problem}"):
        store.check()


def test_a_limit_holds_when_freed_rows_make_a_job_start_over(store):
    data = store.dataset("/in")
    for number in (1, 3, 5):
        data.append(ids(number, number + 1))
    build(store, copier(limit=1))
    replace(data, ids(), ids(1))
    store.gc(timedelta(0))
    result = build(store, copier(limit=1, options=[IncrementalOptions.TRACK_REMOVED_ROWS]))
    assert [job.inputs[0].rows_read for job in result.jobs] == [1, 2, 2]
    assert ids_in(store.dataset("/out")) == [2, 3, 4, 5, 6]
