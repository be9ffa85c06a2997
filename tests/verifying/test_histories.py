from collections import Counter

import pyarrow as pa
import pytest

from lowlevel.contract.errors import InvalidValueError
from lowlevel.testing.histories import generate, views

ROWS = pa.table({"n": range(20)})
FILES = {f"{name}.txt": name.encode() for name in "abcde"}


def told(history):
    return [(step.force, [(c.dataset, c.kind, dict(c.files)) for c in step.changes]) for step in history]


def numbers(files):
    return [n for table in files.values() for n in table["n"].to_pylist()]


def test_a_seed_gives_one_history():
    assert told(generate({"/a": ROWS}, seed=1)) == told(generate({"/a": ROWS}, seed=1))
    assert told(generate({"/a": ROWS}, seed=1)) != told(generate({"/a": ROWS}, seed=2))


@pytest.mark.parametrize("seed", range(10))
def test_every_input_meets_every_change_on_its_own(seed):
    history = generate({"/a": ROWS, "/b": FILES, "/c": ROWS.slice(0, 1)}, seed=seed)
    alone = {(step.changes[0].dataset, step.changes[0].kind) for step in history if len(step.changes) == 1}
    assert alone == {(path, kind) for path in ("/a", "/b", "/c") for kind in ("append", "update", "delete", "snapshot")}
    assert any(step.force and not step.changes for step in history)


@pytest.mark.parametrize("delete_last", [False, True])
@pytest.mark.parametrize("size", [0, 1, 2, 5])
def test_a_history_touches_only_paths_that_it_may(size, delete_last):
    for seed in range(30):
        inputs = {"/a": ROWS.slice(0, size), "/b": dict(list(FILES.items())[:size])}
        history = generate(inputs, seed=seed, delete_last=delete_last)
        for index, step in enumerate(history[1:], 1):
            for change in step.changes:
                present = [path in views(history[:index])[change.dataset] for path in change.files]
                assert {"append": not any(present), "snapshot": True}.get(change.kind, all(present))


def test_a_replaced_file_has_others_beside_it_and_a_forced_build_has_rows():
    for seed in range(100):
        history = generate({"/a": ROWS}, seed=seed)
        for index, step in enumerate(history):
            if step.force or step.changes[0].kind == "update":
                sizes = sorted(map(len, views(history[:index])["/a"].values()))
                assert sum(sizes[:-1]) >= 4


def test_appends_alone_bring_each_row_once_and_in_order():
    history = generate({"/a": ROWS}, changes=["append"])
    assert len(history) > 2
    assert numbers(views(history)["/a"]) == list(range(20))


def test_late_rows_come_out_of_order_and_resent_rows_twice():
    late = numbers(views(generate({"/a": ROWS}, changes=["late"]))["/a"])
    assert late != sorted(late) == list(range(20))
    resent = Counter(numbers(views(generate({"/a": ROWS}, changes=["append", "resend"]))["/a"]))
    assert set(resent.values()) == {1, 2}


def test_a_fixed_input_is_whole_at_every_step():
    history = generate({"/a": ROWS, "/b": ROWS}, fixed=["/b"])
    assert all(numbers(views(history[: n + 1])["/b"]) == list(range(20)) for n in range(len(history)))


def test_an_unknown_kind_is_named():
    with pytest.raises(InvalidValueError, match="'apend' is not a kind of change"):
        generate({"/a": ROWS}, changes=["apend"])
