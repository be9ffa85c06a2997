"""Data on S3, through every engine but Spark."""

import io
import os
import pickle
import random
import re
import subprocess
import sys
import threading
import traceback
import wave
import zipfile
from datetime import timedelta

import pyarrow as pa
import pytest

from lowlevel import (
    DamageError,
    InvalidValueError,
    LowLevelError,
    Store,
    StoreError,
    TransactionType,
    WriteMode,
    build,
    compute,
)
from tests.deployment import servers
from tests.deployment.relay import Relay
from tests.support import In, Out, copier, delete, ids, ids_in, put

ENGINES = ("arrow", "polars", "pandas", "duckdb")
APPENDS = """
import sys, lowlevel, pyarrow
lowlevel.Store.open(*sys.argv[1:]).dataset("/in").append(pyarrow.table({"id": [2]}))
"""


@pytest.fixture
def no_retries(monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)


def follow_compaction(store, engine):
    raw = store.dataset("/in")
    put(raw, {"a.parquet": ids(1), "b.parquet": ids(2)})
    build(store, copier(engine=engine))
    put(raw, {"c.parquet": ids(3), "d.parquet": ids(4)})
    raw.compact()
    delete(raw, "c.parquet")
    store.gc(timedelta(0))
    [job] = build(store, copier(engine=engine))
    assert job.outputs[0].mode is WriteMode.UPDATE
    assert ids_in(store.dataset("/out")) == [1, 2, 4]
    store.check()


@pytest.mark.parametrize("engine", ENGINES)
def test_the_stores_endpoint_reaches_each_engine(relayed, engine, monkeypatch):
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.setenv(name, f"http://{servers.HOST}:1")
    follow_compaction(relayed, engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_another_fsspec_store(catalog, engine, tmp_path):
    with Store.create(f"memory://{tmp_path.name}", catalog) as store:
        follow_compaction(store, engine)


READS_BY_URI = """
from typing import Annotated

import pandas
import polars

from lowlevel import *


@compute
def parse(
    job: TransformContext, data: Annotated[FoundryInput, Input("/in")], out: Annotated[FoundryOutput, Output("/out")]
):
    uri = data.as_files().get_file_system().uri("a.csv")
    frames = [polars.scan_csv(uri).collect(), polars.DataFrame(pandas.read_csv(uri)), job.duckdb().read_csv(uri).pl()]
    out.get_dataframe_writer(polars.concat(frames)).write(WriteMode.SNAPSHOT)
"""


def test_the_projects_endpoint_reaches_a_reader_that_a_transform_opens(lake, s3, catalog, tmp_path):
    put(lake.dataset("/in"), {"a.csv": b"id\n7\n"})
    (tmp_path / "transforms.py").write_text(READS_BY_URI)
    (tmp_path / "lowlevel.toml").write_text(
        f"[store]\nlocation = '{lake.location}'\ncatalog = '{catalog}'\noptions.endpoint = '{s3.endpoint}'"
    )
    variables = os.environ | servers.aws_variables(f"http://{servers.HOST}:1")
    subprocess.run([sys.executable, "-m", "lowlevel", "build"], cwd=tmp_path, env=variables, check=True)
    assert ids_in(lake.dataset("/out")) == [7, 7, 7]


def test_a_written_file_is_not_read_back(relayed, relay):
    relay.sent.clear()
    relayed.dataset("/in").append(ids(1))
    assert relay.requests() == {"PUT": 1}


def test_a_file_of_several_parts(lake, monkeypatch):
    monkeypatch.setattr("lowlevel.store.remote_storage._PART_BYTES", 5 * 2**20)
    content = random.Random(0).randbytes(11 * 2**20)
    with lake.dataset("/in").transaction(TransactionType.APPEND) as txn:
        txn.write_file("big.bin", io.BytesIO(content))
        txn.write_file("empty.bin", b"")
    assert lake.dataset("/in").read_file("big.bin") == content
    assert lake.dataset("/in").read_file("empty.bin") == b""
    lake.check()


def test_all_parts_but_the_last_have_one_size(relayed, relay, monkeypatch):
    monkeypatch.setattr("lowlevel.store.remote_storage._PART_BYTES", 5 * 2**20)
    noise = random.Random(0)
    pieces = [noise.randbytes(mebibytes * 2**20) for mebibytes in (6, 3, 4, 3)]

    @compute
    def write(out: Out):
        with out.get_file_system(WriteMode.SNAPSHOT).open("big.bin") as stream:
            stream.writelines(pieces)

    def sizes():
        heads = [data.partition(b"\r\n\r\n")[0] for data in relay.sent if re.match(rb"PUT \S+partNumber", data)]
        relay.sent.clear()
        return sorted(int(re.findall(rb"(?i)content-length: (\d+)", head)[-1]) for head in heads)

    build(relayed, write)
    assert sizes() == [2**20, *[5 * 2**20] * 3]
    assert relayed.dataset("/out").read_file("big.bin") == b"".join(pieces)
    relayed.dataset("/in").append(pa.table({"noise": pieces}))
    assert sizes()[1:] == [5 * 2**20] * 3
    assert relayed.dataset("/in").read()["noise"].to_pylist() == pieces


def test_a_file_system_that_keeps_listings_sees_another_machines_new_file(s3, catalog):
    """Behind `dir::`, s3fs has the cache that gcsfs and adlfs have too."""
    location = f"dir::{s3.new_location()}"
    with Store.create(location, catalog) as store:
        store.dataset("/in").append(ids(1))
        store.gc(timedelta(0))
        subprocess.run([sys.executable, "-c", APPENDS, location, catalog], check=True)
        assert ids_in(store.dataset("/in")) == [1, 2]
        store.check()


def test_a_transforms_streams_can_seek_as_local_files_do(lake):
    @compute
    def record(data: In, out: Out):
        with data.as_files().get_file_system().open("in.zip") as stream:
            samples = zipfile.ZipFile(stream).read("samples")
        with out.get_file_system(WriteMode.SNAPSHOT).open("a.wav") as stream, wave.open(stream, "wb") as sound:
            sound.setparams((1, 1, 8000, 0, "NONE", ""))
            sound.writeframes(samples)
            sound.writeframes(samples)

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("samples", b"abc")
    put(lake.dataset("/in"), {"in.zip": archive.getvalue()})
    build(lake, record)
    with wave.open(io.BytesIO(lake.dataset("/out").read_file("a.wav"))) as sound:
        assert sound.readframes(9) == b"abcabc"
    lake.check()


def test_check_finds_a_changed_and_a_missing_object(lake, s3):
    put(lake.dataset("/in"), {"a": b"one", "b": b"two", "c": b"three"})
    changed, missing, _ = (f"{lake.storage.root}/{key}" for key in lake.storage.list("data"))
    s3.client.pipe_file(changed, b"ONE")
    s3.client.rm_file(missing)
    with pytest.raises(DamageError) as caught:
        lake.check()
    assert [damage.path for damage in caught.value.damage] == ["a", "b"]


def test_a_short_outage_is_ridden_out(relayed, relay):
    relayed.dataset("/in").append(ids(1))
    relay.is_away = True

    def come_back():
        servers.wait_until(lambda: relay.turned_away >= 2, "a retry")
        relay.is_away = False

    threading.Thread(target=come_back).start()
    build(relayed, copier())
    assert ids_in(relayed.dataset("/out")) == [1]


@pytest.mark.parametrize("from_request", [b"HEAD /", b"GET /", b"PUT /"])
def test_a_long_outage_commits_nothing(no_retries, relayed, relay, from_request):
    relayed.dataset("/in").append(ids(1))
    build(relayed, copier())
    relayed.dataset("/in").append(ids(2))

    def go_away(data):
        relay.is_away |= data.startswith(from_request)
        return True

    relay.on_request = go_away
    with pytest.raises(StoreError, match=r"Cannot (read|write)"):
        build(relayed, copier())
    relay.on_request, relay.is_away = lambda _: True, False
    assert ids_in(relayed.dataset("/out")) == [1]
    build(relayed, copier())
    assert ids_in(relayed.dataset("/out")) == [1, 2]


def test_an_outage_is_not_taken_for_a_missing_store_or_an_empty_folder(no_retries, relayed, relay, catalog):
    relay.is_away = True
    with pytest.raises(StoreError):
        Store.open(relayed.location, catalog, options={"endpoint": relay.endpoint})
    with pytest.raises(StoreError):
        relayed.storage.list("data")


def test_a_failed_write_leaves_no_object(lake):
    def batches():
        yield from ids(1).to_batches()
        raise RuntimeError("the source broke")

    with pytest.raises(Exception, match="the source broke"):
        lake.dataset("/in").append(pa.RecordBatchReader.from_batches(ids().schema, batches()))
    assert lake.storage.list("data") == []


def test_a_missing_bucket_is_named_and_not_made(s3, catalog):
    with pytest.raises(StoreError, match="bucket does not exist"):
        Store.create("s3://no-such-bucket/store", catalog)


def test_wrong_keys_are_refused_and_not_shown(lake, s3, catalog, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter" + "2")
    # A new endpoint makes a new client, which reads the variables again.
    with Relay(s3.port) as relay, pytest.raises(StoreError, match=r"Forbidden|Denied") as caught:
        Store.open(lake.location, catalog, options={"endpoint": relay.endpoint})
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("location", "options"),
    [
        ("s3://key:hunter2@lake/store", {}),
        ("s3://lake/store", {"endpoint": "http://key:hunter2@127.0.0.1:1"}),
        ("s3://lake/store", {"secret": "hunter2"}),
        ("postgresql://user:hunter2@127.0.0.1:1/db", {}),
    ],
)
def test_keys_in_the_wrong_place_are_refused_and_not_shown(s3, catalog, location, options):
    with pytest.raises(LowLevelError) as caught:
        Store.create(location, catalog, options=options)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_an_executors_storage_has_the_keys_but_does_not_show_them(lake):
    bucket = pickle.loads(pickle.dumps(lake.storage)).bucket
    assert bucket.keys.secret == servers.SECRET_KEY
    assert servers.SECRET_KEY not in repr(bucket)


def test_a_bucket_needs_a_catalog_on_a_server(s3):
    with pytest.raises(InvalidValueError, match="postgresql://"):
        Store.create(s3.new_location())
