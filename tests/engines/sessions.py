"""What must hold of jobs' Spark sessions, on a JVM and over Spark Connect alike."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as f

from lowlevel import TransformContext, WriteMode, build, compute, transform_profiles
from tests.support import In, Out, ids, ids_in

ZONE = "spark.sql.session.timeZone"


def run(store, body, **options):
    @transform_profiles(*options.get("profiles", ()))
    @compute
    def job(out: Out, ctx: TransformContext):
        body(ctx)
        out.get_file_system(WriteMode.SNAPSHOT)

    build(store, job, force=True, **options)


def state_of(spark):
    functions = {row.function for row in spark.sql("SHOW USER FUNCTIONS").collect()}
    return {
        "settings": (spark.conf.get(ZONE), spark.conf.get("own.setting", None)),
        "database": spark.catalog.currentDatabase(),
        "views": {row.tableName for row in spark.sql("SHOW TABLES").collect()},
        "functions": functions,
        "cached": [spark.range(size).storageLevel.useMemory for size in (771, 772)],
    }


def nothing_reaches_the_next_job_or_the_caller(store, spark):
    spark.sql("CREATE DATABASE IF NOT EXISTS staging")
    spark.range(3).createOrReplaceTempView("callers")
    spark.udf.register("callers_plus", lambda n: n + 1, "long")
    kept = spark.range(771).cache()
    before = state_of(spark)

    def untidy(session):
        assert session.sql("SELECT sum(callers_plus(id)) FROM callers").first()[0] == 6
        session.conf.set(ZONE, "America/Lima")
        session.conf.set("own.setting", "1")
        session.range(771).cache()
        session.range(772).cache().createOrReplaceTempView("left")
        session.udf.register("left_behind", lambda: 1, "long")
        session.sql("USE staging")

    def same(ctx):
        assert state_of(ctx.spark_session()) == before

    run(store, lambda ctx: untidy(ctx.spark_session()))
    run(store, same)
    run(store, lambda _: untidy(type(spark).builder.getOrCreate()))
    run(store, same)
    with pytest.raises(ZeroDivisionError):
        run(store, lambda _: untidy(spark) or 1 / 0)
    assert state_of(spark) == before
    kept.unpersist()
    spark.catalog.dropTempView("callers")
    spark.sql("DROP TEMPORARY FUNCTION callers_plus")
    spark.sql("DROP DATABASE staging")


def the_callers_session_and_frames_work_in_a_job(store, spark):
    lookup = spark.range(1, 3).withColumn("at", f.lit(datetime(2500, 1, 1, tzinfo=timezone.utc)))
    kept = []

    @transform_profiles("tokyo")
    @compute
    def job(data: In, out: Out, ctx: TransformContext):
        rows = data.as_dataframe().read()
        rows.createOrReplaceTempView("rows")
        lookup.createOrReplaceTempView("lookup")
        for session in (spark, SparkSession.getActiveSession(), ctx.spark_session()):
            assert session.sql("SELECT * FROM rows JOIN lookup USING (id)").count() == 1
        kept.extend([ctx.spark_session(), spark.range(5)])
        joined = lookup.join(rows, lookup["id"] == rows["id"]).drop(rows["id"]).withColumn("hour", f.hour("at"))
        out.get_dataframe_writer(joined).write(WriteMode.SNAPSHOT)

    store.dataset("/in").append(ids(2, 3))
    build(store, job, profiles={"tokyo": {ZONE: "Asia/Tokyo"}})
    assert ids_in(store.dataset("/out")) == [2]
    assert store.dataset("/out").read()["hour"].to_pylist() == [9]
    assert not spark.catalog.tableExists("lookup")
    assert (kept[0].conf.get(ZONE), kept[1].count()) == (spark.conf.get(ZONE), 5)


def two_threads_never_see_each_other(stores, spark, rounds, *, at_once=True):
    both = threading.Barrier(2 if at_once else 1, timeout=120)

    def builds(store, zone, view):
        def body(ctx):
            session = ctx.spark_session()
            session.createDataFrame([(1,)], "id long").createTempView(view)
            both.wait()
            for each in (session, spark, SparkSession.active()):
                assert each.conf.get(ZONE) == zone
                assert [each.catalog.tableExists(name) for name in views] == [name == view for name in views]
            both.wait()

        try:
            for _ in range(rounds):
                run(store, body, profiles={"own": {ZONE: zone}})
        except BaseException:
            both.abort()
            raise

    views, before = ["of_lima", "of_tokyo"], spark.conf.get(ZONE)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(builds, stores, ["America/Lima", "Asia/Tokyo"], views))
    assert spark.conf.get(ZONE) == before
