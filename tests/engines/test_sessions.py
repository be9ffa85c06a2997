"""Each job has a Spark session of its own."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from pyspark.sql import SparkSession

from lowlevel import Store
from tests.engines import sessions
from tests.engines.sessions import ZONE, run
from tests.support import run_python


def test_nothing_reaches_the_next_job_or_the_caller(store, spark):
    sessions.nothing_reaches_the_next_job_or_the_caller(store, spark)


def test_the_callers_session_and_frames_work_in_a_job(store, spark):
    sessions.the_callers_session_and_frames_work_in_a_job(store, spark)


def test_two_threads_build_with_different_profiles_a_hundred_times(store, spark, tmp_path):
    with Store.create(tmp_path / "second") as second:
        sessions.two_threads_never_see_each_other([store, second], spark, rounds=100)


def test_what_sql_caches_and_global_views_end_with_the_job(store, spark):
    spark.range(2).createOrReplaceTempView("callers")

    def untidy(ctx):
        ctx.spark_session().sql("CACHE TABLE callers")
        ctx.spark_session().range(1).createGlobalTempView("everyones")
        ctx.spark_session().range(9).createOrReplaceTempView("callers")

    for _ in range(2):
        run(store, untidy)
    assert (spark.catalog.isCached("callers"), spark.table("callers").count()) == (False, 2)
    spark.catalog.dropTempView("callers")


def test_a_jobs_other_threads_get_its_session_from_the_context(store, spark):
    def body(ctx):
        with ThreadPoolExecutor(1) as threads:
            assert threads.submit(lambda: ctx.spark_session().conf.get(ZONE)).result() == "Asia/Tokyo"
        assert spark.sparkContext.parallelize([(1,)]).toDF().sparkSession.conf.get(ZONE) == "Asia/Tokyo"

    active = SparkSession.getActiveSession()
    run(store, body, profiles={"own": {ZONE: "Asia/Tokyo"}})
    assert SparkSession.getActiveSession() is active


@pytest.mark.slow
def test_a_job_that_starts_spark_itself_leaves_nothing_behind(tmp_path):
    script = """
from pyspark.sql import SparkSession
from lowlevel import Store
from tests.engines.sessions import run
store, start = Store.create("store"), SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
run(store, lambda _: start.getOrCreate().range(1).createTempView("left"))
run(store, lambda ctx: print(ctx.spark_session().catalog.tableExists("left")))
"""
    assert run_python(script, tmp_path).split() == ["False"]
