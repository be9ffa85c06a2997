"""`@max_allowed_duration`. Each piece of work would take hours, so a test that ends has stopped it."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import polars as pl
import pytest

from lowlevel import InvalidValueError, JobTimeoutError, TransformContext, build, compute, max_allowed_duration
from tests.support import Out, ids


def spin(ctx):
    while True:
        with suppress(Exception):
            sum(range(1000))


def polars_query(ctx):
    numbers = pl.LazyFrame({"n": range(300_000)})
    numbers.join(numbers, how="cross").select((pl.col("n") * pl.col("n_right")).hash().max()).collect()


WORK = {
    "sleep": lambda ctx: time.sleep(10_000),
    "loop": spin,
    "duckdb": lambda ctx: ctx.duckdb().sql("SELECT max(hash(range)) FROM range(10000000000000)").fetchall(),
    "polars": polars_query,
    "spark": lambda ctx: ctx.spark_session().range(10**14).selectExpr("max(hash(id))").collect(),
}


def limited(work, duration="PT0.7S"):
    @max_allowed_duration(duration)
    @compute
    def job(ctx: TransformContext, out: Out):
        out.get_dataframe_writer(ids(1)).write()
        work(ctx)

    return job


@pytest.mark.parametrize("name", WORK)
def test_a_job_is_stopped_and_commits_nothing(store, spark, name):
    with pytest.raises(JobTimeoutError, match="maximum duration"):
        build(store, limited(WORK[name]))
    assert store.datasets() == store.storage.list("data") == []
    assert spark.range(3).count() == 3


def test_a_job_outside_the_main_thread_is_stopped(store):
    with ThreadPoolExecutor() as pool, pytest.raises(JobTimeoutError):
        pool.submit(build, store, limited(spin)).result()


def test_a_job_within_its_time_commits(store):
    assert build(store, limited(lambda ctx: None, "P1DT2H")).built


@pytest.mark.parametrize("duration", ["2h", "P1M", "PT0S", "-PT1H", 60])
def test_a_bad_duration_is_refused(duration):
    with pytest.raises(InvalidValueError, match="ISO 8601"):
        max_allowed_duration(duration)
