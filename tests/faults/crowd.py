"""Eight processes mix appends, builds, reads, compaction and gc without a grace period on one store.

python -m tests.faults.crowd --seconds 60
"""

import itertools
import random
import tempfile
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

import click

from lowlevel import Store, build
from tests.faults.pipeline import DATASETS, assert_in_step, assert_no_garbage, assert_recomputed, pipeline
from tests.faults.processes import together
from tests.support import ids, ids_in

PROCESSES = 8


class _Worker:
    def __init__(self, location, number, seed):
        self.sent = []
        self.done = Counter()
        self._store = Store.open(location)
        self._random = random.Random(f"{seed}-{number}")
        self._numbers = itertools.count(number, PROCESSES)
        self._pipeline = pipeline(limit=5 if number % 2 else None)

    def take_a_round(self):
        steps = [self._append, self._append, self._build, self._compact, self._gc, self._read]
        for step in self._random.sample(steps, len(steps)):
            step()

    def _append(self):
        numbers = list(itertools.islice(self._numbers, 2))
        self._store.dataset("/raw").append(ids(*numbers))
        self.sent += numbers
        self.done["appends"] += 1

    def _build(self):
        build(self._store, self._pipeline)
        self.done["builds"] += 1

    def _compact(self):
        self.done["files merged"] += self._store.dataset(self._random.choice(DATASETS[:3])).compact().merged

    def _gc(self):
        self.done["files freed"] += self._store.gc(older_than=timedelta(0)).files

    def _read(self):
        path = self._random.choice(DATASETS[:3])
        found = ids_in(self._store.dataset(path))
        assert len(found) == len(set(found)), f"{path} holds a row twice"
        assert path != "/raw" or set(self.sent) <= set(found), "an append is missing"
        self.done["reads"] += 1


def _work(location, number, seed, seconds):
    worker, end = _Worker(location, number, seed), time.monotonic() + seconds
    worker.take_a_round()
    while time.monotonic() < end:
        worker.take_a_round()
    return worker.sent, worker.done


def crowd(store, seconds, seed):
    """Let them loose, check the result, and count what they did."""
    store.dataset("/raw").append(ids(-1))
    build(store, pipeline())
    results = together(_work, [(store.location, number, seed, seconds) for number in range(PROCESSES)])
    sent = sorted([-1, *(number for numbers, _ in results for number in numbers)])
    store.check()
    assert ids_in(store.dataset("/raw")) == sent
    assert set(assert_in_step(store)) <= set(sent)
    build(store, pipeline())
    store.gc(older_than=timedelta(0))
    assert_recomputed(store, sent)
    assert_no_garbage(store)
    return sum((done for _, done in results), Counter())


@click.command(help=__doc__.partition("\n")[0])
@click.option("--seconds", default=60.0)
@click.option("--seed", default=0)
def main(seconds, seed):
    with tempfile.TemporaryDirectory() as folder, Store.create(Path(folder, "store")) as store:
        click.echo(f"No failure: {dict(crowd(store, seconds, seed))}")


if __name__ == "__main__":
    main()
