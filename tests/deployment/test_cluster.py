"""Spark on other machines: a standalone cluster, spark-submit and Spark Connect, none of which can see the project."""

import os
import subprocess
import sys
import tempfile
import threading
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pytest

from lowlevel import (
    DamageError,
    DatasetFormatSettings,
    FoundryOutput,
    IncrementalOptions,
    ModificationType,
    Output,
    Pipeline,
    Store,
    StoreError,
    TransformContext,
    WriteMode,
    build,
    compute,
    use_incremental_options,
)
from lowlevel.engines.spark.startup import launch
from lowlevel.store.catalog import migrations
from tests.deployment import servers
from tests.deployment.stack import cluster_session
from tests.support import In, Out, copier, ids, ids_in, put, range_and_mode

TRANSFORMS = """
import time
from pathlib import Path
from typing import Annotated

from pyspark.sql import functions as f
from pyspark.sql.types import LongType

from lowlevel import *

HERE = __file__


@f.udf(LongType(), useArrow=False)
def scaled(value):
    from transforms.rules import FACTOR

    assert not Path(HERE).exists(), "the executor can see the project"
    return value * FACTOR


@compute
def scale(
    context: TransformContext,
    data: Annotated[FoundryInput, Input("/in")],
    texts: Annotated[FoundryInput, Input("/texts")],
    out: Annotated[FoundryOutput, Output("/out")],
    loud: Annotated[FoundryOutput, Output("/loud")],
):
    rows = data.read_for_range(ReadRange.UNPROCESSED).select(scaled("id").alias("id"))
    out.get_dataframe_writer(rows).write(WriteMode.UPDATE)
    target = loud.get_file_system(WriteMode.UPDATE)

    def shout(file):
        text = file.process_with_then_close(lambda stream: stream.read())
        target.write_to(file.get_logical_path(), lambda stream: stream.write(text.upper()))

    texts.as_files().get_file_system(ReadRange.UNPROCESSED).files_as_dataset().foreach(shout)

    arrivals = Path(HERE).parents[1] / "arrivals"
    (arrivals / str(time.time_ns())).touch()
    give_up = time.monotonic() + 600
    while len(list(arrivals.iterdir())) < context.parameters()["drivers"] and time.monotonic() < give_up:
        time.sleep(0.05)
"""


@pytest.fixture
def cluster(s3):
    return servers.cluster()


@pytest.fixture(scope="module", autouse=True)
def spark_is_given_back(request):
    yield
    if request.config.getoption("--stack", None) != "cluster" and "pyspark" in sys.modules:
        launch.stop()


@pytest.fixture
def on_cluster(cluster):
    return cluster_session()


def test_table_data_passes_neither_through_the_driver_nor_a_rename(on_cluster, relayed, relay, s3):
    @compute
    def noise(context: TransformContext, out: Out):
        rows = context.spark_session().range(0, 600_000, numPartitions=2).selectExpr("id", "rand(0) AS noise")
        out.get_dataframe_writer(rows).write(WriteMode.SNAPSHOT)

    build(relayed, noise)
    sizes = relayed.storage.inventory("data")
    assert len(sizes) == 2
    assert relay.bytes_to_python < 400_000 < sum(sizes.values()) / 10
    assert not any(b"x-amz-copy-source" in data.lower() for data in relay.sent)
    assert any(b"Hadoop" in data for data in relay.sent)
    assert on_cluster.conf.get(f"fs.s3a.bucket.{relayed.storage.bucket.name}.secret.key", None) is None
    assert ids_in(relayed.dataset("/out")) == list(range(600_000))

    # What the driver has never read can still be checked, here and wherever it is copied to.
    relayed.check()
    with tempfile.TemporaryDirectory() as folder:
        relayed.copy_to(folder)
        Store.open(folder).check()
    path = f"{relayed.storage.root}/{min(sizes)}"
    content = bytearray(s3.client.cat_file(path))
    content[len(content) // 2] ^= 1
    s3.client.pipe_file(path, bytes(content))
    with pytest.raises(DamageError, match="page"):
        relayed.check()


def test_finding_replacing_and_reading_removed_rows_leave_the_table_on_the_executors(on_cluster, relayed, relay):
    def noise(context, step):
        rows = context.spark_session().range(0, 600_000, step, numPartitions=2)
        return rows.selectExpr("xxhash64(id) AS id", f"rand({step}) AS noise")

    @compute(always_run=True)
    def correct(context: TransformContext, out: Annotated[FoundryOutput, Output("/in")]):
        if context.is_incremental:
            out.get_dataframe_writer(noise(context, 6_000)).replacing(["id"]).write(WriteMode.UPDATE)
        else:
            out.get_dataframe_writer(noise(context, 1)).write(WriteMode.SNAPSHOT)

    @use_incremental_options(IncrementalOptions.TRACK_REMOVED_ROWS)
    @compute
    def follow(data: In, out: Out):
        rows = data.as_dataframe()
        keys = rows.read_removed().select("id")
        if rows.modification_type() is ModificationType.NEW_VIEW:
            out.get_dataframe_writer(rows.read()).write(WriteMode.SNAPSHOT)
        else:
            out.get_dataframe_writer(rows.read(matching=keys)).replacing(keys).write(WriteMode.UPDATE)

    for _ in range(2):
        build(relayed, Pipeline(correct, follow))
    assert relay.bytes_to_python < 1_000_000 < sum(relayed.storage.inventory("data").values()) / 15
    source, copy = relayed.dataset("/in"), relayed.dataset("/out")
    assert (copy.head().rows_added, copy.head().rows_removed) == (100, 100)
    assert copy.read().num_rows == 600_000
    assert copy.read().sort_by("id") == source.read().sort_by("id")


@pytest.mark.parametrize("settings", [DatasetFormatSettings(), DatasetFormatSettings(partition_columns=("odd",))])
def test_a_local_store_takes_rows_only_if_the_executors_share_its_folder(on_cluster, tmp_path, catalog, settings):
    @compute
    def numbers(context: TransformContext, out: Out):
        rows = context.spark_session().range(context.parameters()["rows"]).selectExpr("id", "id % 2 AS odd")
        out.get_dataframe_writer(rows).set_format_settings(settings).write(WriteMode.SNAPSHOT)

    with Store.create(tmp_path / "mounted everywhere", catalog) as store:
        for length in (0, 4):
            build(store, numbers, parameters={"rows": length})
            assert ids_in(store.dataset("/out")) == list(range(length))
    with Store.create(tempfile.mkdtemp(dir=servers.projects())) as store:
        with pytest.raises(StoreError, match="every machine mounts"):
            build(store, numbers, parameters={"rows": 4})
        assert store.datasets() == []


def test_s3_goes_away_under_a_write(on_cluster, relayed, relay):
    def refuse_three_parts(data):
        is_refused = data.startswith(b"PUT") and b"partNumber" in data and relay.turned_away < 3
        relay.turned_away += is_refused
        return not is_refused

    relay.on_request = refuse_three_parts
    relayed.dataset("/in").append(ids(1, 2, 3))
    build(relayed, copier(engine="dataframe"))
    assert relay.turned_away == 3
    assert ids_in(relayed.dataset("/out")) == [1, 2, 3]


def test_a_worker_is_killed_in_mid_write(on_cluster, cluster, lake):
    signals = servers.scratch("signals")
    doomed = cluster.workers[0]

    def stall_on_the_first_worker(batches):
        for number, batch in enumerate(batches):
            if number == 20 and "/first/" in os.getcwd() and not (signals / "stalled").exists():  # noqa: PTH109
                (signals / "stalled").touch()
                threading.Event().wait(600)
            yield batch

    @compute
    def copy(data: In, out: Out):
        part, mode = range_and_mode(data)
        rows = data.read_for_range(part)
        out.get_dataframe_writer(rows.mapInArrow(stall_on_the_first_worker, rows.schema)).write(mode)

    def kill():
        servers.wait_until((signals / "stalled").exists, "a task to be half done", 600)
        doomed.kill()

    for start in (0, 300_000):
        lake.dataset("/in").append(pa.table({"id": range(start, start + 300_000)}))
    killer = threading.Thread(target=kill, daemon=True)
    killer.start()
    build(lake, copy)
    assert (signals / "stalled").exists()
    killer.join()
    doomed.start().wait()
    assert ids_in(lake.dataset("/out")) == list(range(600_000))
    lake.gc(timedelta(0))
    lake.check()
    assert len(lake.storage.list("data")) == 4


def test_spark_submit_and_spark_connect_build_at_once(cluster, lake, catalog, s3):
    """Each builds a branch, from a project that only its lowlevel.toml ties to these servers."""
    project, logs, port = Path(tempfile.mkdtemp(dir=servers.projects())), servers.scratch("logs"), servers.free_port()
    for folder in ("transforms", "arrivals"):
        (project / folder).mkdir()
    (project / "transforms/scale.py").write_text(TRANSFORMS)
    (project / "transforms/rules.py").write_text("FACTOR = 10")
    (project / "transforms/__init__.py").touch()
    (project / "submit.py").write_text("from lowlevel.cli.main import main\n\nmain()\n")
    (project / "lowlevel.toml").write_text(f"""
        [store]
        location = "{lake.location}"
        catalog = "{catalog}"
        options = {{ endpoint = "{s3.endpoint}" }}
        [parameters]
        drivers = 2
        [spark]
        remote = "sc://{servers.HOST}:{port}"
    """)
    lake.dataset("/in").append(ids(1, 2, 3))
    put(lake.dataset("/texts"), {"a.txt": b"a", "b.txt": b"b"})

    def submit(settings):
        settings |= {"spark.eventLog.enabled": "true", "spark.eventLog.dir": logs, "spark.eventLog.compress": "false"}
        options = [word for key, value in settings.items() for word in ("--conf", f"{key}={value}")]
        return [servers.spark_program("spark-submit"), "--driver-java-options", servers.FRUGAL_JVM, *options]

    binding = {"spark.connect.grpc.binding.address": servers.HOST, "spark.connect.grpc.binding.port": port}
    serve = submit(cluster.settings() | binding | {"spark.master": "local[1]"})
    serve += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    server = servers.Server(
        servers.blind(serve), logs / "server.log", "Spark Connect server started", env=servers.keyless(os.environ)
    )
    nowhere = dict.fromkeys(("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"), f"http://{servers.HOST}:1")

    def drive(name, *command):
        with (logs / name).open("w") as log:
            variables = os.environ | nowhere
            command += ("--traceback", "build", "--branch", name.removesuffix(".log"))
            return subprocess.Popen(command, cwd=project, stdout=log, stderr=log, env=variables)

    drivers = [drive("submit.log", *submit(cluster.settings(cores=1)), "submit.py")]
    try:
        server.wait()
        drivers.append(drive("connect.log", sys.executable, "-m", "lowlevel"))
        servers.wait_until(lambda: any(driver.poll() is not None for driver in drivers), "a driver to end", 900)
        assert len(list((project / "arrivals").iterdir())) == 2, said(logs, "submit.log", "connect.log")
        codes = [driver.wait(300) for driver in drivers]
    finally:
        server.kill()
        for driver in drivers:
            driver.terminate()
    assert codes == [0, 0], said(logs, "submit.log", "connect.log")
    for branch in ("submit", "connect"):
        loud = lake.dataset("/loud", branch)
        assert ids_in(lake.dataset("/out", branch)) == [10, 20, 30]
        assert [loud.read_file(path) for path in loud.files()] == [b"A", b"B"]
    lake.check()

    with lake.database.reading() as session:
        rows = repr([list(session.dump(table)) for table in migrations.tables()])
    written = [path for path in [*logs.rglob("*"), *cluster.folder.rglob("stderr")] if path.is_file()]
    assert any(b"fs.s3a.bucket.lake.secret.key" in path.read_bytes() for path in written)
    for secret in (servers.PASSWORD, servers.SECRET_KEY):
        assert secret not in rows
        assert [path for path in written if secret.encode() in path.read_bytes()] == []


def said(folder, *names):
    lines = [line for name in names for line in (folder / name).read_text().splitlines()]
    return "\n".join(line for line in lines if " INFO " not in line and not line.startswith("\tat "))
