"""Writes to a local folder over Spark Connect. PySpark 3.5 needs the spark-connect jar among its own."""

import os
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pyspark
import pytest

from tests.support import run_python

SCRIPT = """
    import pyarrow as pa
    import pytest
    from lowlevel import *
    from lowlevel.engines import partitions
    from lowlevel.engines.spark import watching
    from tests.support import Out, copier, rows

    store, spark = Store.create("store"), {"spark.remote": "sc://127.0.0.1:PORT"}
    by_id = DatasetFormatSettings(partition_columns=("id",))
    copies = [copier(engine="dataframe"), copier("/in", "/parts", engine="dataframe", settings=by_id)]
    for numbers in ([1, 2], [3], []):
        store.dataset("/in").append(pa.table({"id": pa.array(numbers, pa.int64()), "text": ["a"] * len(numbers)}))
        build(store, copies, spark=spark, force=True)
    for path in ("/out", "/parts"):
        assert rows(store.dataset(path).read()) == rows(store.dataset("/in").read())

    def write(query):
        @compute
        def job(context: TransformContext, out: Out):
            out.get_dataframe_writer(context.spark_session().sql(query)).set_format_settings(by_id).write()

        build(store, job, spark=spark, snapshot=True)

    with pytest.raises(SchemaMismatchError, match="not valid UTF-8"):
        write("SELECT id, CAST(unhex(concat('f', id + 8)) AS STRING) AS text FROM range(1)")
    partitions.MAX_PARTITIONS, watching._POLL_SECONDS = 3, 0.1
    with pytest.raises(InvalidValueError, match="limit of 3 partitions"):
        write("SELECT id FROM range(500000)")
    print(store.dataset("/out").read().num_rows)
"""


@pytest.fixture
def port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        number = probe.getsockname()[1]
    home, log = Path(pyspark.__file__).parent, tmp_path / "server.log"
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": number,
        "spark.ui.enabled": "false",
    }
    command = [home / "bin/spark-submit", "--master", "local[2]", *(f"--conf={k}={v}" for k, v in settings.items())]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    variables = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with log.open("w") as stream:
        server = subprocess.Popen(command, cwd=tmp_path, env=os.environ | variables, stdout=stream, stderr=stream)
    try:
        deadline = time.monotonic() + 180
        while "Spark Connect server started" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield number
    finally:
        server.kill()
        server.wait()


@pytest.mark.slow
def test_writes_and_refusals_are_the_same_over_spark_connect(tmp_path, port):
    assert run_python(textwrap.dedent(SCRIPT).replace("PORT", str(port)), tmp_path).split() == ["3"]


SESSIONS = """
    from pyspark.sql import SparkSession
    from lowlevel import Store
    from tests.engines import sessions

    spark = SparkSession.builder.remote("sc://127.0.0.1:PORT").getOrCreate()
    for can_copy in [True, False] if hasattr(type(spark), "cloneSession") else [False]:
        if not can_copy and hasattr(type(spark), "cloneSession"):
            del type(spark).cloneSession  # As in a client before 4.1.
        stores = [Store.create(f"{can_copy}-{number}") for number in range(3)]
        sessions.nothing_reaches_the_next_job_or_the_caller(stores[0], spark)
        sessions.two_threads_never_see_each_other(stores[:2], spark, rounds=3, at_once=can_copy)
        sessions.the_callers_session_and_frames_work_in_a_job(stores[2], spark)
    print("done")
"""


@pytest.mark.slow
def test_jobs_are_isolated_over_spark_connect(tmp_path, port):
    assert run_python(textwrap.dedent(SESSIONS).replace("PORT", str(port)), tmp_path).split() == ["done"]
