"""Samples hold the keys that a dataset corrects, and histories deal the versions into different builds."""

import random
from collections import Counter
from typing import Annotated

import numpy as np
import pyarrow as pa
import pytest

from lowlevel import FoundryInput, FoundryOutput, Input, Output, ReadRange, TransformContext, WriteMode, compute
from lowlevel.testing import NondeterministicError, VerificationError, verify
from lowlevel.testing.histories import generate
from lowlevel.testing.sampling import sample

KEYS = {
    "number": lambda n: {"id": n},
    "text": lambda n: {"id": f"customer-{n:x}"},
    "two columns": lambda n: {"shop": f"s{n % 200}", "item": n // 200},
    "three columns": lambda n: {"shop": n % 25, "item": f"i{n // 25 % 20}", "day": n // 500},
    "many values and few": lambda n: {"sensor": n % 5000, "day": n // 5000},
}


def rows(key, numbers, version):
    chance = random.Random(version)
    noise = ({"colour": chance.choice("rgb"), "size": chance.randrange(90), "price": chance.random()} for _ in numbers)
    return pa.Table.from_pylist(
        [{**more, **key(n), "version": version} for n, more in zip(numbers, noise, strict=True)]
    )


def load(store, key, *corrections):
    """20,000 keys, and then a file for each list of numbers."""
    for version, numbers in enumerate([range(20_000), *corrections]):
        store.dataset("/in").append(rows(key, numbers, version))
    return store.dataset("/in")


def some(amount):
    return random.Random(1).sample(range(20_000), amount)


def versions(table, names):
    """How many keys the table holds once, twice and so on."""
    return Counter(Counter(zip(*table.select(names).to_pydict().values(), strict=True)).values())


def upsert(key, *, takes=lambda old, new: new["version"] > old["version"]):
    names = list(key(0))

    @compute
    def latest(
        source: Annotated[FoundryInput, Input("/in")],
        out: Annotated[FoundryOutput, Output("/out")],
        context: TransformContext,
    ):
        def by_key(table):
            return {tuple(row[name] for name in names): row for row in table.sort_by("version").to_pylist()}

        new = source.as_arrow().read_for_range(
            ReadRange.UNPROCESSED if context.is_incremental else ReadRange.ENTIRE_VIEW
        )
        held = by_key(out.previous().as_arrow().read()) if context.is_incremental else {}
        held |= {name: row for name, row in by_key(new).items() if name not in held or takes(held[name], row)}
        out.get_dataframe_writer(pa.Table.from_pylist(list(held.values()), new.schema)).write(WriteMode.SNAPSHOT)

    return latest


def assert_caught(transform, table, **options):
    with pytest.raises(VerificationError) as caught:
        verify(transform, {"/in": table}, shrink_seconds=0, **options)
    assert not isinstance(caught.value, NondeterministicError)


@pytest.mark.parametrize("name", KEYS)
def test_an_upsert_that_ignores_corrections_fails_in_one_history(store, name):
    table = sample(load(store, KEYS[name], some(400)), 300, seed=0)
    assert len(table) == 300
    assert_caught(upsert(KEYS[name], takes=lambda old, new: False), table, rounds=1)


def test_a_sound_upsert_passes_and_one_that_trusts_the_order_of_arrival_does_not(store):
    key = KEYS["two columns"]
    table = sample(load(store, key, some(400), some(100)), 300, seed=0)
    assert verify(upsert(key), {"/in": table}, rounds=2).histories == 2
    assert_caught(upsert(key, takes=lambda old, new: True), table, rounds=1)


@pytest.mark.parametrize("changes", [["append"], ["late"]])
def test_one_correction_of_the_newest_key_among_new_keys_is_enough(store, changes):
    key = KEYS["text"]
    table = sample(load(store, key, range(19_999, 25_000)), 300, seed=0)
    assert_caught(upsert(key, takes=lambda old, new: False), table, rounds=1, changes=changes)


def test_keys_with_several_corrections_are_favoured(store):
    table = sample(load(store, KEYS["number"], some(5000), some(3)), 300, seed=0)
    assert versions(table, ["id"])[3] == 3


def test_a_changed_row_is_favoured_over_mere_copies(store):
    for changed in (None, 7777):
        store.dataset("/in").append(pa.table({"id": range(20_000), "flag": [n == changed for n in range(20_000)]}))
    assert sample(store.dataset("/in"), 300, seed=0)["id"].to_pylist().count(7777) == 2


def test_repeats_are_found_within_one_file_and_after_compaction(store):
    key = KEYS["number"]
    store.dataset("/one").append(pa.concat_tables([rows(key, range(20_000), 0), rows(key, some(5), 1)]))
    load(store, key, some(5)).compact()
    for path in ("/one", "/in"):
        table = sample(store.dataset(path), 300, seed=0)
        assert versions(table, ["id"])[2] == 5
        assert table["version"].to_pylist() == [0] * 295 + [1] * 5


def test_repeats_are_found_in_a_table_too_large_to_search_whole(store):
    store.dataset("/in").append(pa.table({"id": np.arange(4_200_000)}))
    store.dataset("/in").append(pa.table({"id": range(4_100_000, 4_100_020)}))
    assert versions(sample(store.dataset("/in"), 300, seed=0), ["id"])[2] == 20


@pytest.mark.parametrize("key", [lambda n: {"id": {"of": n}}, lambda n: {"id": f"{n:0300}"}], ids=["struct", "long"])
def test_a_key_may_be_nested_or_long(store, key):
    table = sample(load(store, key, some(10)), 300, seed=0)
    assert Counter(Counter(map(str, table["id"].to_pylist())).values())[2] == 10


def test_a_table_with_no_column_fit_for_a_key_is_sampled_too(store):
    store.dataset("/in").append(pa.table({"parts": [[n] for n in range(50)]}))
    assert len(sample(store.dataset("/in"), 10, seed=0)) == 10


@pytest.mark.parametrize("changes", [["append"], ["late"]])
@pytest.mark.parametrize("at", [0, 20, 38])
def test_every_history_parts_two_neighbours_that_share_a_key(changes, at):
    table = pa.table({"id": sorted([*range(39), at]), "n": range(40)})
    for seed in range(20):
        history = generate({"/in": table}, seed=seed, changes=changes)
        builds = [[n for c in step.changes for t in c.files.values() for n in t["n"].to_pylist()] for step in history]
        assert [[n for n in build if n in (at, at + 1)] for build in builds if {at, at + 1} & {*build}] == [
            [at],
            [at + 1],
        ]
        assert sorted(n for build in builds for n in build) == list(range(40))
