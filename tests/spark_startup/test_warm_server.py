import hashlib
import json
import os
import stat
import sys
import time

import attrs
import psutil
import pyspark
import pytest

from lowlevel.engines.spark.startup import warm
from tests.spark_startup.projects import CHECKOUT, ENDLESS, UDFS, Project, eventually, have_ended, listening_addresses
from tests.support import ids, put

needs_server = pytest.mark.skipif(pyspark.__version__.startswith("3."), reason="pyspark 3.5 ships no Connect server")

UDF_OUTSIDE_A_JOB = """
import logging, sys
from pyspark.sql import functions as F, types
from lowlevel.engines.spark.startup import launch

logging.basicConfig(stream=sys.stdout, level=logging.INFO)
double = F.udf(lambda n: 2 * n, types.LongType(), useArrow=False)
assert launch.get_session({}).range(4, 5).select(double("id")).first()[0] == 8
"""


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    """The folder of a running server."""
    root = tmp_path_factory.mktemp("server")
    starter = Project(root, LOWLEVEL_SPARK_STATE=str(root / "state"))
    assert "The warm server is running" in starter.lowlevel("spark", "start", "--idle-minutes", "10").stdout
    processes = [server := psutil.Process(record_in(root / "state")["pid"]), *server.children()]
    jvms = [process for process in processes if process.name() == "java"]
    yield root / "state"
    assert "Stopped" in starter.lowlevel("spark", "stop").stdout
    assert have_ended(jvms)
    assert not list(starter.temp.iterdir())
    starter.lowlevel("spark", "status", status=1)


@pytest.fixture
def client(tmp_path, state):
    """A project that has no Java, and so no Spark but the server."""
    return Project(tmp_path, LOWLEVEL_SPARK_STATE=str(state), JAVA_HOME=str(tmp_path))


def record_in(state):
    return json.loads((state / warm.RECORD).read_text())


def jvm_of(state):
    [jvm] = [child for child in psutil.Process(record_in(state)["pid"]).children() if child.name() == "java"]
    return jvm


def test_the_record_of_a_dead_server_is_not_believed(project, tmp_path):
    project.environment["LOWLEVEL_SPARK_STATE"] = str(tmp_path)
    stale = warm.Server(os.getpid(), 1, "token", 60, "python", "4.0.0", "digest")
    (tmp_path / warm.RECORD).write_text(json.dumps(attrs.asdict(stale)))

    assert "No warm server" in project.lowlevel("spark", "status", status=1).stdout
    assert "No warm server" in project.lowlevel("spark", "stop").stdout


def test_a_server_from_before_the_worker_daemon_moved_is_found_but_not_used(project, tmp_path, monkeypatch):
    project.environment["LOWLEVEL_SPARK_STATE"] = str(tmp_path)
    monkeypatch.setenv("LOWLEVEL_SPARK_STATE", str(tmp_path))
    record = {"pid": os.getpid(), "port": 1, "token": "token", "idle_seconds": 60, "python": sys.prefix}
    record |= {"spark_version": pyspark.__version__, "settings_digest": hashlib.sha256(b"[]").hexdigest()}
    (tmp_path / warm.RECORD).write_text(json.dumps(record))

    with warm.lock(warm.RUNNING):
        assert "builds here do not use it" in project.lowlevel("spark", "status").stdout


def test_a_project_that_names_its_spark_gets_no_server(project):
    project.write("lowlevel.toml", 'spark.master = "local[1]"')
    assert "sets spark.master" in project.lowlevel("spark", "start", status=1).stderr


@needs_server
def test_a_server_that_cannot_start_says_why(project, tmp_path):
    project.environment |= {"LOWLEVEL_SPARK_STATE": str(tmp_path / "state"), "JAVA_HOME": str(tmp_path)}
    assert "Install Java 17" in project.lowlevel("spark", "start", status=1).stderr


@pytest.mark.slow
@needs_server
class TestRunning:
    def test_only_its_owner_can_reach_it(self, client, state):
        record, jvm = record_in(state), jvm_of(state)
        assert listening_addresses(jvm) == {"127.0.0.1"}
        assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in (state, *state.iterdir()))
        shown = client.lowlevel("spark", "status").stdout + client.lowlevel("spark", "start").stdout
        assert "already running" in shown
        assert record["token"] not in shown + str(jvm.cmdline()) + (state / warm.LOG).read_text()

        refused = client.python(
            f"""
            from pyspark.sql import SparkSession
            SparkSession.builder.remote("sc://127.0.0.1:{record["port"]}").create().range(1).collect()
            """,
            status=1,
        )
        assert "UNAUTHENTICATED" in refused.stderr

    def test_builds_equal_those_of_another_engine(self, client):
        client.write(
            "check.py",
            """
            import datetime, decimal, pyarrow as pa
            from lowlevel import *
            from tests.support import copier, delete, put, rows, told

            def table(n):
                return pa.table({
                    "id": [n],
                    "a b": [["", "007", "a/b"][n % 3]],
                    "at": pa.array([datetime.datetime(9999, 12, 31)], pa.timestamp("us", "UTC")),
                    "day": [datetime.date(1500, 1, n)],
                    "price": [decimal.Decimal("1.50")],
                })

            store = Store.open(".lowlevel")
            source = store.dataset("/in")
            layout = DatasetFormatSettings(partition_columns=("a b",))
            for change, expected in [
                (lambda: put(source, {"a": table(1), "b": table(2)}), "NEW_VIEW"),
                (lambda: put(source, {"c": table(3)}), "APPENDED"),
                (lambda: (put(source, {"d": table(4)}), source.compact()), "APPENDED"),
                (lambda: delete(source, "b"), "UPDATED"),
            ]:
                change()
                assert told(build(store, copier(engine="dataframe", settings=layout))).name == expected
                assert rows(store.dataset("/out").read()) == rows(source.read())
        """,
        )
        client.environment["PYTHONPATH"] = str(CHECKOUT)

        assert client.run(sys.executable, "-W", "ignore:PySpark does not yet", "check.py").stderr == ""

    def test_udf_calls_are_patched_only_while_the_session_is_open(self, client, state):
        client.environment["PYTHONPATH"] = str(CHECKOUT)
        done = client.python("""
            import logging, sys
            import pyspark.sql.connect.session
            from pyspark.sql import functions as F, types
            from lowlevel.engines.spark.startup import launch
            from tests.spark_startup.host_state import host_state

            logging.basicConfig(stream=sys.stdout, level=logging.INFO)
            double, before = F.udf(lambda n: 2 * n, types.LongType(), useArrow=False), host_state()
            for _ in range(2):
                assert launch.get_session({}).range(4, 5).select(double("id")).first()[0] == 8
                launch.stop()
                assert host_state() == before, (host_state(), before)
        """)

        assert "Using the warm server" in done.stdout
        assert record_in(state)["token"] not in done.stdout

    def test_udfs_run_the_edited_code_and_their_workers_do_not_pile_up(self, client, state):
        client.write_transforms(UDFS)
        client.store.dataset("/in").append(ids(1))

        # Another build that is under way keeps the server from tidying up between these two.
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("LOWLEVEL_SPARK_STATE", str(state))
            with warm.lease():
                for early, late in [(10, 100), (20, 200)]:
                    client.write("early.py", f"STEP = {early}")
                    client.write("late.py", f"STEP = {late}")
                    assert client.lowlevel("build").stderr.count("Warning") == 0
                    assert client.output() == [1 + early + late]
                assert "Using the warm server" in client.python(UDF_OUTSIDE_A_JOB).stdout
                # Or a long build would keep Python workers for each of its jobs, and for other clients that have left.
                eventually(lambda: have_ended(jvm_of(state).children()))

    def test_executors_write_plain_files(self, client):
        client.write_transforms("""
            @compute
            def shout(data: In, out: Out):
                target = out.get_file_system(WriteMode.SNAPSHOT)
                def copy(file):
                    text = file.process_with_then_close(lambda stream: stream.read())
                    target.write_to(file.get_logical_path(), lambda stream: stream.write(text.upper()))
                data.as_files().get_file_system().files_as_dataset().foreach(copy)
        """)
        put(client.store.dataset("/in"), {"a.txt": b"one", "b.txt": b"two"})

        client.lowlevel("build")

        out = client.store.dataset("/out")
        assert {path: out.read_file(path) for path in out.files()} == {"a.txt": b"ONE", "b.txt": b"TWO"}

    def test_the_job_of_a_killed_build_does_not_run_on(self, client, state):
        client.write_transforms(ENDLESS)
        client.store.dataset("/in").append(ids(1))

        with client.started("build") as build:
            build.wait_for(client.folder / "started")
            workers = jvm_of(state).children(recursive=True)

        assert workers
        eventually(lambda: have_ended(workers))
        assert not client.store.dataset("/out").exists()

    def test_other_settings_get_their_own_spark(self, client):
        client.write("lowlevel.toml", 'spark.driver.memory = "700m"')
        client.write_transforms(ENDLESS)
        client.store.dataset("/in").append(ids(1))

        assert "builds here do not use it" in client.lowlevel("spark", "status").stdout
        assert "lowlevel spark stop" in client.lowlevel("spark", "start", status=1).stderr
        failed = client.lowlevel("build", status=1)
        assert "Spark needs Java" in failed.stdout + failed.stderr

    def test_a_remote_in_the_settings_is_used_and_a_callers_session_comes_first(self, client, state):
        record = record_in(state)
        client.environment["LOWLEVEL_SPARK_STATE"] = str(client.temp)
        done = client.python(f"""
            import logging, sys
            from concurrent.futures import ThreadPoolExecutor
            from pyspark.sql import SparkSession
            from lowlevel.engines.spark.startup import launch

            logging.basicConfig(stream=sys.stdout, level=logging.INFO)
            url = "sc://localhost:{record["port"]}/;token={record["token"]}"
            ours = launch.get_session({{"spark.remote": url, "spark.sql.shuffle.partitions": "3"}})
            assert ours.conf.get("spark.sql.shuffle.partitions") == "3"
            launch.stop()
            assert ours.is_stopped

            theirs = SparkSession.builder.remote(url).create()
            assert ThreadPoolExecutor().submit(launch.get_session, {{}}).result() is theirs
            launch.stop()
            assert theirs.range(2).count() == 2
        """)

        assert f"Using Spark Connect at sc://localhost:{record['port']}\n" in done.stdout
        assert "Using the existing Spark session" in done.stdout
        assert record["token"] not in done.stdout


@pytest.mark.slow
@needs_server
def test_it_exits_when_idle_but_not_while_it_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("LOWLEVEL_SPARK_STATE", str(tmp_path))
    server, _ = warm.start({}, idle_seconds=2)
    try:
        processes = [psutil.Process(server.pid), jvm_of(tmp_path)]
        with warm.lease() as leased:
            time.sleep(3)
            assert leased == warm.running() == server
        eventually(lambda: have_ended(processes))
        assert warm.running() is None
    finally:
        warm.stop()
