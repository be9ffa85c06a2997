"""Commits per second with eight writers, on PostgreSQL and S3: `python -m tests.deployment.commits`."""

import multiprocessing
import os
import time

import pytest

from lowlevel import Store
from tests.deployment import servers
from tests.deployment.stack import use_s3
from tests.support import ids

WRITERS = 8
SECONDS = 8


def write(location, catalog, paths, start, counts):
    with Store.open(location, catalog) as store:
        for path in paths:
            dataset, appended = store.dataset(path), 0
            dataset.append(ids(0))
            start.wait()
            began = time.monotonic()
            while time.monotonic() - began < SECONDS:
                dataset.append(ids(1))
                appended += 1
            counts.put((appended, time.monotonic() - began))


def main():
    use_s3(pytest.MonkeyPatch())
    location, catalog = servers.s3().new_location(), servers.postgres().new_catalog()
    context = multiprocessing.get_context("spawn")
    start, counts = context.Barrier(WRITERS), context.Queue()
    with Store.create(location, catalog) as store:
        for number in range(WRITERS):
            arguments = (location, catalog, [f"/own/{number}", "/shared"], start, counts)
            context.Process(target=write, args=arguments, daemon=True).start()
        total = 0
        for case in ("each on a dataset of its own", "all on one dataset"):
            appended, seconds = zip(*(counts.get(timeout=300) for _ in range(WRITERS)), strict=True)
            total += sum(appended) + WRITERS
            print(f"{WRITERS} writers, {case}: {sum(appended) / max(seconds):.0f} commits/s on {os.cpu_count()} cores")
        assert sum(len(store.dataset(path).log()) for path in store.datasets()) == total


if __name__ == "__main__":
    main()
