"""Each job has a Spark session of its own."""

import os
import threading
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


def test_the_threads_that_a_job_starts_get_its_session(store, spark):
    def body(ctx):
        with ThreadPoolExecutor(1) as threads:
            assert threads.submit(lambda: ctx.spark_session().conf.get(ZONE)).result() == "Asia/Tokyo"
            assert threads.submit(lambda: spark.conf.get(ZONE)).result() == "Asia/Tokyo"
        assert spark.sparkContext.parallelize([(1,)]).toDF().sparkSession.conf.get(ZONE) == "Asia/Tokyo"

    active = SparkSession.getActiveSession()
    run(store, body, profiles={"own": {ZONE: "Asia/Tokyo"}})
    assert SparkSession.getActiveSession() is active


def test_threads_are_routed_until_the_last_job_has_ended(store, spark, tmp_path):
    start, first_began, first_may_end = threading.Thread.start, threading.Event(), threading.Event()

    def first(_):
        first_began.set()
        assert first_may_end.wait(120)

    def second(_):
        first_may_end.set()
        first_build.result()
        with ThreadPoolExecutor(1) as threads:
            assert threads.submit(lambda: spark.conf.get(ZONE)).result() == "Asia/Tokyo"

    with Store.create(tmp_path / "other") as other, ThreadPoolExecutor(1) as background:
        first_build = background.submit(run, other, first)
        assert first_began.wait(120)
        run(store, second, profiles={"own": {ZONE: "Asia/Tokyo"}})
    assert threading.Thread.start is start


def test_a_job_starts_in_the_callers_catalog_and_with_its_variables(store, spark):
    settings = {
        "spark.sql.catalog.derby": "org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog",
        "spark.sql.catalog.derby.url": "jdbc:derby:memory:sessions;create=true",
    }
    spark._jvm.System.setProperty("derby.stream.error.file", os.devnull)
    queries = ["current_catalog()", "current_database()"]
    for key, value in settings.items():
        spark.conf.set(key, value)
    if not spark.version.startswith("3."):
        spark.sql("DECLARE VARIABLE bound INT DEFAULT 2")
        queries.append("bound")
    spark.sql("USE derby.APP")
    seen = []
    try:
        run(store, lambda ctx: seen.extend(ctx.spark_session().sql(f"SELECT {', '.join(queries)}").first()))
    finally:
        spark.sql("USE spark_catalog.default")
        for key in settings:
            spark.conf.unset(key)
    assert seen == ["derby", "APP", 2][: len(queries)]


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
