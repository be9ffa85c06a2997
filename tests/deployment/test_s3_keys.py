"""One JVM serves jobs that have different keys, or another endpoint, for one bucket."""

import pytest
from s3fs import S3FileSystem

from lowlevel import Store, TransformContext, WriteMode, build, compute
from lowlevel.engines.spark.startup import launch
from tests.deployment import servers
from tests.deployment.relay import Relay
from tests.support import In, Other, Out, ids, ids_in, put


@compute
def gather(context: TransformContext, table: In, texts: Other, out: Out):
    parsed = context.spark_session().read.csv(texts.as_files().get_file_system().uri("a.csv"), "id long")
    out.get_dataframe_writer(table.read().union(parsed)).write(WriteMode.SNAPSHOT)


@pytest.fixture
def spark_with_jars(s3):
    launch.stop()
    yield launch.get_session({"spark.master": "local[2]"})
    launch.stop()


def signers(relay):
    """The access keys of the requests that Spark has sent since the last call."""
    sent, relay.sent = [data for data in relay.sent if b"Hadoop" in data], []
    assert not any(b"x-amz-copy-source" in data.lower() for data in sent)
    return {key for key in servers.KEYS for data in sent if f"Credential={key}/".encode() in data}


def test_each_job_has_its_own_keys_and_endpoint(spark_with_jars, s3, postgres, relay, monkeypatch):
    def run(access, way):
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", access)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", servers.KEYS[access])
        S3FileSystem.clear_instance_cache()  # As in a new process.
        with Store.create(s3.new_location(), postgres.new_catalog(), options={"endpoint": way.endpoint}) as store:
            store.dataset("/in").append(ids(1))
            put(store.dataset("/other"), {"a.csv": b"2\n"})
            build(store, gather)
            assert ids_in(store.dataset("/out")) == [1, 2]

    first, second = servers.KEYS
    for access in (first, second, first):
        run(access, relay)
        assert signers(relay) == {access}
    with Relay(s3.port) as other:
        run(first, other)
        assert (signers(relay), signers(other)) == (set(), {first})


def test_jobs_with_the_same_keys_make_no_new_clients(spark_with_jars, lake):
    def clients():
        """Hadoop gives each one a source of metrics, and numbers those."""
        kind = spark_with_jars._jvm.java.lang.Class.forName("org.apache.hadoop.fs.s3a.S3AInstrumentation")
        counter = kind.getDeclaredField("metricsSourceNameCounter")
        counter.setAccessible(True)
        return counter.get(None)

    put(lake.dataset("/other"), {"a.csv": b"2\n"})
    counts = []
    for number in range(3):
        lake.dataset("/in").append(ids(number))
        build(lake, gather)
        counts.append(clients())
    assert counts == [2, 2, 2]
