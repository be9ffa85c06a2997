import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyspark
import pytest

from lowlevel import TransactionType
from lowlevel.engines.spark.startup import defaults, launch
from tests.spark_startup.projects import CHECKOUT, ENDLESS, eventually, have_ended
from tests.support import ids, ids_in


def test_a_running_session_is_used_untouched_from_any_thread(spark):
    settings = {"spark.master": "spark://127.0.0.1:1", "spark.sql.shuffle.partitions": "977"}
    with ThreadPoolExecutor() as other_thread:
        found = [launch.get_session(settings), other_thread.submit(launch.get_session, settings).result()]

    for session in found:
        assert session._jsparkSession.equals(spark._jsparkSession)
    assert spark.conf.get("spark.sql.shuffle.partitions") != "977"


def test_a_collector_that_the_user_chose_is_the_only_one():
    assert "-XX:+UseParallelGC" in defaults.jvm_options("-Xss4m")
    assert "-XX:+UseParallelGC" not in defaults.jvm_options("-Xss4m -XX:+UseG1GC")


def test_a_new_spark_is_quiet_private_and_leaves_nothing(project, tmp_path):
    project.temp = tmp_path / 'temp "of" mine'
    project.temp.mkdir()
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/spark-defaults.conf").write_text("spark.sql.shuffle.partitions 7\nspark.driver.memory 900m\n")
    project.environment |= {
        "TMPDIR": str(project.temp),
        "SPARK_CONF_DIR": str(tmp_path / "conf"),
        "PYSPARK_PYTHON": "/no/such/python",
        "PYTHONPATH": str(CHECKOUT),
    }
    project.write(
        "script.py",
        """
        import json, sys, psutil
        from pyspark.sql import functions as F
        from lowlevel.cli.process import silence_pyspark
        from lowlevel.engines.spark.startup import launch
        from tests.spark_startup.projects import listening_addresses

        silence_pyspark()  # What is left on stderr would be the JVM's.
        spark = launch.get_session({"spark.driver.memory": "800m", "spark.hadoop.fs.s3a.secret.key": "hunter2"})
        [jvm] = [child for child in psutil.Process().children() if child.name() == "java"]
        where = F.udf(lambda _: __import__("lowlevel").__name__ + " in " + sys.prefix, useArrow=False)
        failures = 0
        for broken in (lambda: spark.sql("select nothing"), spark.range(1).select(F.raise_error("no")).collect):
            try:
                broken()
            except Exception:
                failures += 1
        spark.sql("show tables").collect()
        found = {
            "worker": spark.range(1).select(where("id")).first()[0] == "lowlevel in " + sys.prefix,
            "failures": failures,
            "addresses": sorted(listening_addresses(jvm)),
            "heap": "-Xmx800m" in jvm.cmdline(),
            "secret": [spark.conf.get("spark.hadoop.fs.s3a.secret.key"), "hunter2" in str(jvm.cmdline())],
            "partitions": spark.conf.get("spark.sql.shuffle.partitions"),
            "zone": spark.conf.get("spark.sql.session.timeZone"),
        }
        launch.stop()
        print(json.dumps(found | {"running": jvm.is_running()}))
    """,
    )

    done = project.run(sys.executable, "script.py")

    assert done.stderr == ""
    assert json.loads(done.stdout) == {
        "worker": True,
        "failures": 2,
        "addresses": ["127.0.0.1"],
        "heap": True,
        "secret": ["hunter2", False],
        "partitions": "7",
        "zone": "UTC",
        "running": False,
    }
    assert {path.name for path in project.folder.iterdir()} == {".lowlevel", "lowlevel.toml", "script.py"}
    assert not list(project.temp.iterdir())


@pytest.mark.slow
def test_many_small_files_are_not_passed_on_as_many_small_files(project):
    with project.store.dataset("/small").transaction(TransactionType.APPEND) as txn:
        for number in range(200):
            txn.write_table(ids(number))
    project.environment["PYTHONPATH"] = str(CHECKOUT)
    project.write(
        "script.py",
        """
        from lowlevel import Store, build
        from tests.support import copier

        build(Store.open(".lowlevel"), copier("/small", engine="dataframe"), spark={"spark.master": "local[2]"})
    """,
    )

    project.run(sys.executable, "script.py")

    assert ids_in(project.store.dataset("/out")) == list(range(200))
    assert len(project.store.dataset("/out").files()) <= 3


def test_a_stopped_jvm_is_not_asked_to_free_objects(project):
    script = """
        import logging, time
        from lowlevel.engines.spark.startup import launch

        frame = launch.get_session({}).range(1)
        waiting = frame._jdf._gateway_client.finalizer_deque
        launch.stop()
        logging.basicConfig(level=logging.DEBUG)
        del frame
        while waiting:
            time.sleep(0.05)
        time.sleep(0.2)
    """

    assert "Traceback" not in project.python(script).stderr


def test_a_jvm_that_cannot_start_says_why(project):
    script = "from lowlevel.engines.spark.startup import launch; launch.get_session({'spark.driver.memory': 'plenty'})"

    done = project.python(script, status=1)

    assert "SetupError: Spark" in done.stderr
    assert "-Xmxplenty" in done.stderr
    assert not list(project.temp.iterdir())


@pytest.mark.parametrize(
    "how", [signal.SIGINT, *(pytest.param(each, marks=pytest.mark.slow) for each in (signal.SIGTERM, signal.SIGKILL))]
)
def test_nothing_outlives_a_build_that_is_ended(project, how):
    project.write_transforms(ENDLESS)
    project.store.dataset("/in").append(ids(1))

    with project.started("build") as build:
        build.wait_for(project.folder / "started")
        processes = build.spark_processes()
        build.process.send_signal(how)
        printed = build.read_until(None)
        status = build.process.wait()

    assert len(processes) >= 3
    eventually(lambda: have_ended(processes))
    assert not list(project.temp.iterdir())
    assert not project.store.dataset("/out").exists()
    assert "Traceback" not in printed
    if how != signal.SIGKILL:
        assert status == 128 + how
        assert "Interrupted" in printed


@pytest.mark.slow
def test_under_spark_submit_its_master_holds_and_its_session_is_not_stopped(project):
    project.write(
        "job.py",
        """
        from lowlevel.engines.spark.startup import launch

        spark = launch.get_session({"spark.master": "local[3]", "spark.sql.shuffle.partitions": "5"})
        launch.stop()
        print("found", spark.sparkContext.master, spark.conf.get("spark.sql.shuffle.partitions"))
    """,
    )
    home = Path(pyspark.__file__).parent
    project.environment |= {"SPARK_HOME": str(home), "PYSPARK_PYTHON": sys.executable}

    done = project.run(home / "bin" / "spark-submit", "--master", "local[1]", "-c", "spark.ui.enabled=false", "job.py")

    assert "found local[1] 5" in done.stdout
