"""A PySpark that lacks a private attribute is started and stopped through its public API."""

import json
import signal

import psutil
import pyspark
import pytest

from tests.spark_startup.projects import CHECKOUT, ENDLESS, UDFS, Project, eventually, have_ended
from tests.support import ids

SECRET = "hunter2 \\ #é=:\nx"
REPORT = f"""
    import json, logging, sys, psutil
    from pyspark.sql import functions as F
    from lowlevel import Store, build
    from lowlevel.engines.spark.startup import launch
    from tests.spark_startup.projects import have_ended, listening_addresses
    from tests.support import copier

    def jvms():
        return [child for child in psutil.Process().children() if child.name() == "java" and not have_ended([child])]

    logging.basicConfig(filename="log")
    logging.getLogger("lowlevel").setLevel(logging.DEBUG)
    settings = {{"spark.driver.memory": "800m", "spark.hadoop.secret": {SECRET!r}, "own.key": "1"}}
    spark = launch.get_session(settings)
    build(Store.open(".lowlevel"), copier(engine="dataframe"))
    jvm = jvms()[-1]
    found = {{
        "settings": {{row.key: row.value for row in spark.sql("SET").collect()}},
        "secret": [spark.sparkContext.getConf().get("spark.hadoop.secret"), "hunter2" in str(jvm.cmdline())],
        "options": [option for option in jvm.cmdline() if option.startswith(("-Xmx", "-XX:+Use"))],
        "addresses": sorted(listening_addresses(jvm)),
        "worker": spark.range(1).select(F.udf(lambda _: sys.prefix, useArrow=False)("id")).first()[0],
    }}
    launch.stop()
    assert launch.get_session(settings).range(3).count() == 3
    started = {{jvm.pid, *(each.pid for each in jvms())}}
    launch.stop()
    print(json.dumps([found, len(jvms()), sorted(started)]))
"""
# These differ from one start to the next, or say how the settings were passed.
VARYING = (
    "spark.app.id",
    "spark.app.startTime",
    "spark.app.submitTime",
    "spark.driver.port",
    "spark.sql.warehouse.dir",
)


def project_without(root, name):
    """A project in whose Python processes PySpark has no attribute of this name."""
    project = Project(root, SPARK_CONF_DIR=str(root), LOWLEVEL_SPARK_STATE=str(root / "state"))
    (root / "spark-defaults.conf").write_text("spark.sql.files.openCostInBytes 7m\nown.key 0\nspark.hadoop.secret no")
    project.environment["PYTHONPATH"] = f"{root}:{CHECKOUT}"
    if name:
        renamed = (CHECKOUT / "tests/spark_startup/renamed.py").read_text()
        (root / "sitecustomize.py").write_text(f"{renamed}\nrename_in_pyspark({name!r})\n")
    project.store.dataset("/in").append(ids(1))
    return project


def report(project):
    found, running, started = json.loads(project.python(REPORT).stdout)
    for key in VARYING:
        found["settings"].pop(key, None)
    return found, running, started


@pytest.fixture(scope="module")
def fast_start(tmp_path_factory):
    project = project_without(tmp_path_factory.mktemp("fast"), None)
    found, _, _ = report(project)
    assert "stock" not in (project.folder / "log").read_text()
    return found


@pytest.mark.slow
@pytest.mark.parametrize("name", ["_ensure_initialized", "_find_spark_home", "_accumulatorServer", "proc", "_gateway"])
def test_spark_has_the_same_settings_and_no_jvm_is_left(tmp_path, fast_start, name):
    project = project_without(tmp_path, name)

    found, running, started = report(project)

    log = (project.folder / "log").read_text()
    assert "Using the stock SparkSession.builder" in log
    assert "hunter2" not in log
    assert found == fast_start
    assert found["secret"] == [SECRET, False]
    assert found["settings"]["spark.sql.files.openCostInBytes"] == "7m"
    assert project.output() == [1]
    if name not in ("proc", "_gateway"):  # Without these, lowlevel cannot wait for the JVM to exit.
        assert running == 0
    eventually(lambda: not any(psutil.pid_exists(pid) and not have_ended([psutil.Process(pid)]) for pid in started))


def test_nothing_outlives_an_interrupted_build(tmp_path):
    project = project_without(tmp_path, "_ensure_initialized")
    project.write_transforms(ENDLESS)

    with project.started("build") as build:
        build.wait_for(project.folder / "started")
        processes = build.spark_processes()
        assert "--properties-file" in processes[0].cmdline()
        build.process.send_signal(signal.SIGINT)
        assert "Interrupted" in build.read_until(None)

    eventually(lambda: have_ended(processes))
    assert not list(project.temp.iterdir())


@pytest.mark.slow
@pytest.mark.skipif(pyspark.__version__.startswith("3."), reason="pyspark 3.5 ships no Connect server")
def test_the_warm_server_runs_udfs(tmp_path):
    project = project_without(tmp_path, "_ensure_initialized")
    project.write_transforms(UDFS)
    project.write("early.py", "STEP = 10")
    project.write("late.py", "STEP = 100")

    try:
        project.lowlevel("spark", "start", "--idle-minutes", "5")
        project.environment["JAVA_HOME"] = str(tmp_path)  # No other Spark can start.
        project.lowlevel("build")
    finally:
        stopped = project.lowlevel("spark", "stop")

    assert project.output() == [111]
    assert "Stopped" in stopped.stdout
    assert not list(project.temp.iterdir())
