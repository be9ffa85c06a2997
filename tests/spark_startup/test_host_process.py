"""The library leaves its process as it was. Only the command line silences PySpark."""

from tests.spark_startup.projects import CHECKOUT
from tests.support import ids


def test_a_build_leaves_the_process_as_it_was_and_logs_which_spark_it_used(project):
    project.environment["PYTHONPATH"] = str(CHECKOUT)
    project.store.dataset("/in").append(ids(1))

    done = project.python("""
        import gc, logging, sys
        from pyspark.sql import SparkSession
        from lowlevel import Store, build
        from lowlevel.engines.spark.startup import launch
        from tests.spark_startup.host_state import host_state
        from tests.support import copier

        logger = logging.getLogger("lowlevel.engines.spark")
        logger.setLevel(logging.DEBUG)
        logger.addHandler(logging.StreamHandler(sys.stdout))
        before = host_state()
        build(Store.open(".lowlevel"), copier(engine="dataframe"), spark={"spark.hadoop.secret": "hunter2"})
        assert host_state() == before, (host_state(), before)
        kept = SparkSession.active().range(1)
        launch.stop()
        del kept
        gc.collect()
        assert host_state() == before, (host_state(), before)
    """)

    assert project.output() == [1]
    assert "Started a new Spark" in done.stdout
    assert "hunter2" not in done.stdout
    assert "Traceback" not in done.stderr


def test_the_command_line_prints_none_of_pysparks_logs_and_warnings(project):
    project.write_transforms("""
        from contextlib import suppress
        from pyspark.errors import PySparkException
        from pyspark.sql import functions as F

        @compute
        def recover(out: Out, context: TransformContext):
            spark = context.spark_session()
            with suppress(PySparkException):
                spark.sql("select nothing")
            with suppress(PySparkException):
                spark.range(1).select(F.col("nothing"))
            out.get_dataframe_writer(spark.range(1)).write()
    """)

    done = project.lowlevel("build")

    assert project.output() == [0]
    assert done.stderr == ""
