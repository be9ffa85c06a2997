"""Sends SIGKILL to builds at random moments, and checks the store each time.

python -m tests.faults.kills --kills 200 --on-spark 20
"""

import random
import signal
import tempfile
import time
from collections import Counter
from datetime import timedelta
from pathlib import Path

import click
import psutil

from lowlevel import Store, build
from tests.faults.pipeline import assert_in_step, assert_no_garbage, assert_recomputed, pipeline
from tests.faults.processes import PATIENCE_SECONDS, context, is_running, wait_until
from tests.support import ids, ids_in

_KILLS_PER_STORE = 10


def _build_for_ever(location, engine, is_building, report):
    store, transforms = Store.open(location), pipeline()
    raw = store.dataset("/raw")
    while True:
        start = 2 * len(raw.log())
        raw.append(ids(start, start + 1))
        is_building.value, started = True, time.monotonic()
        build(store, transforms, parameters={"engine": engine})
        is_building.value = False
        report.send(time.monotonic() - started)


def kill_a_build(store, engine, chance):
    """Kill one, and check the store. Returns how far the build had got; None if the kill fell between two builds."""
    is_building = context.RawValue("b")
    reports, report = context.Pipe(duplex=False)
    victim = context.Process(target=_build_for_ever, args=(store.location, engine, is_building, report))
    victim.start()
    report.close()
    try:
        # The first build tells how long one takes on this machine, under this load.
        assert reports.poll(PATIENCE_SECONDS), "the first build did not end"
        seconds = reports.recv()
        helpers = psutil.Process(victim.pid).children(recursive=True)
        time.sleep(chance.uniform(0, seconds / 4 if engine == "spark" else 2 * seconds))
    finally:
        victim.kill()
        victim.join()
    assert victim.exitcode == -signal.SIGKILL
    assert bool(helpers) == (engine == "spark")

    # At once, while a JVM may still be writing.
    store.gc(older_than=timedelta(0))
    store.check()
    raw = store.dataset("/raw")
    numbers, done = ids_in(raw), assert_in_step(store)
    assert numbers == list(range(2 * len(raw.log())))
    assert done in (numbers, numbers[:-2])
    build(store, pipeline())
    assert_recomputed(store, numbers)

    wait_until(lambda: not any(map(is_running, helpers)), "the killed build's JVM has gone")
    store.gc(older_than=timedelta(0))
    assert_no_garbage(store)
    if is_building.value:
        return "after the three outputs' commit" if done == numbers else "before the three outputs' commit"
    return None


def kill_builds(folder, engine, kills, seed):
    """Go on until this many kills have hit a running build, and count where they hit."""
    chance, hits = random.Random(seed), Counter()
    while hits.total() < kills:
        goal = min(kills, hits.total() + _KILLS_PER_STORE)
        with Store.create(Path(folder, f"{engine}-{goal}")) as store:
            while hits.total() < goal:
                hits.update(filter(None, [kill_a_build(store, engine, chance)]))
    return hits


@click.command(help=__doc__.partition("\n")[0])
@click.option("--kills", default=200)
@click.option("--on-spark", default=20, help="How many of the kills hit a build that runs on Spark.")
@click.option("--seed", default=0)
def main(kills, on_spark, seed):
    with tempfile.TemporaryDirectory() as folder:
        for engine, share in (("arrow", kills - on_spark), ("spark", on_spark)):
            click.echo(f"{engine}: {share} kills, no failure: {dict(kill_builds(folder, engine, share, seed))}")


if __name__ == "__main__":
    main()
