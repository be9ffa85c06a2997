"""Races without luck: a rival runs from start to end between two calls of an operation, for each such gap."""

import itertools
import shutil
from contextlib import suppress
from datetime import timedelta

import pytest

from lowlevel import ConflictError, Store, TransactionType, build
from tests.faults.machine import Machine
from tests.faults.pipeline import DATASETS, assert_in_step, assert_no_garbage, assert_recomputed, pipeline
from tests.support import delete, ids, ids_in, put, replace

pytestmark = pytest.mark.sqlite

PIPELINE = pipeline()
AT_THE_START = [2, 3, 4, 5]


def prepare(store):
    """A merged file with a deleted and a replaced row, a consumer in the middle of it, and small files after it."""
    raw = store.dataset("/raw")
    put(raw, {"1": ids(1), "2": ids(2, 9)})
    build(store, PIPELINE)
    put(raw, {"3": ids(3)})
    raw.compact()
    replace(raw, ids(), ids(9))
    put(raw, {"4": ids(4), "5": ids(5)})
    delete(raw, "1")


def gc(store):
    store.gc(older_than=timedelta(0))


def build_or_lose(store):
    with suppress(ConflictError):
        build(store, PIPELINE)


def read(store):
    assert ids_in(store.dataset("/raw")) in (AT_THE_START, [3, 4, 5, 20, 30])


def tidy_up(store):
    for path in DATASETS[:3]:
        store.dataset(path).compact()
    gc(store)


def replace_append_build_and_tidy_up(store):
    put(store.dataset("/raw"), {"2": ids(20), "30": ids(30)})
    build(store, PIPELINE)
    tidy_up(store)


OPERATIONS = {
    "append": lambda store: put(store.dataset("/raw"), {"6": ids(6), "7": ids(7)}, TransactionType.APPEND),
    "replace": lambda store: replace(store.dataset("/raw"), ids(3, 8), ids(3, 5, 8, 30)),
    "build": build_or_lose,
    "compact": lambda store: store.dataset("/raw").compact(),
    "gc": gc,
    "read": read,
    "check": Store.check,
}


def race(original, copy, operation, rival, turn):
    """False if the operation has no such turn."""
    shutil.copytree(original, copy)
    ran = []
    with Machine(copy).installed() as machine, Store.open(copy) as store, Store.open(copy) as other:
        with machine.interleaved(turn, lambda: ran.append(rival(other))):
            OPERATIONS[operation](store)
        if not ran:
            return False
        expected = AT_THE_START if rival is tidy_up else [3, 4, 5, 20, 30]
        if operation == "append":
            expected = sorted([*expected, 6, 7])
        if operation == "replace":
            # 30 stays only if the rival came after the commit.
            is_rival_last = store.dataset("/raw").head().rows_removed == 1
            expected = sorted({*expected, 8} - ({5} if is_rival_last else {5, 30}))
        store.check()
        assert ids_in(store.dataset("/raw")) == expected
        assert_in_step(store)
        build(store, PIPELINE)
        gc(store)
        assert_recomputed(store, expected)
        assert_no_garbage(store)
    return True


@pytest.mark.parametrize("stride", [17, pytest.param(1, marks=pytest.mark.slow)], ids=["some", "all"])
@pytest.mark.parametrize("rival", [tidy_up, replace_append_build_and_tidy_up])
@pytest.mark.parametrize("operation", OPERATIONS)
def test_each_row_is_there_once_wherever_a_rival_cuts_in(store, tmp_path, operation, rival, stride):
    prepare(store)
    store.close()
    for turn in itertools.count(stride // 4, stride):
        if not race(store.location, tmp_path / f"turn-{turn}", operation, rival, turn):
            break
    assert turn > stride // 4
