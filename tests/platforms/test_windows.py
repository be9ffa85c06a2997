"""What differs on Windows. These run there, and elsewhere under the same limits: no links, and a narrow encoding."""

import os
import subprocess
import sys
from datetime import datetime, timezone

import pyarrow as pa
import pytest

from lowlevel import DatasetFormatSettings, Pipeline, SetupError, Store, build
from tests.support import ROOT, copier, ids, ids_in, put

pytestmark = pytest.mark.sqlite

TEXT = "한글 Łódź 🙂"


@pytest.fixture
def no_links(monkeypatch):
    def refuse(*_, **__):
        raise OSError("A required privilege is not held by the client")

    monkeypatch.setattr("pathlib.Path.symlink_to", refuse)


def lowlevel(folder, *words):
    """Both outputs, through pipes that have the encoding of a western Windows."""
    variables = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-m", "lowlevel", *words], cwd=folder, env=variables, capture_output=True)
    return done.stdout.decode(), done.stderr.decode()


@pytest.fixture
def project(tmp_path):
    (tmp_path / "lowlevel.toml").touch()
    with Store.create(tmp_path / ".lowlevel") as store:
        yield store


@pytest.mark.parametrize("engine", ["arrow", "polars", "pandas", "duckdb"])
@pytest.mark.parametrize("folder", ["a,b #1 50% %20", "a[1] {x}"])
def test_only_spark_needs_a_link_to_a_store(no_links, tmp_path, folder, engine):
    with Store.create(tmp_path / folder) as store:
        for number in (1, 2):
            put(store.dataset("/in"), {f"{number}.parquet": ids(number), f"-{number}.parquet": ids(-number)})
            store.dataset("/in").compact()
            build(store, copier(engine=engine))
        assert ids_in(store.dataset("/out")) == [-2, -1, 1, 2]
        store.check()


@pytest.mark.skipif(sys.platform == "win32", reason="needs winutils.exe")
def test_spark_without_a_link_refuses_only_a_pattern(no_links, spark, tmp_path):
    settings = DatasetFormatSettings(partition_columns=("id",))
    pipeline = Pipeline(copier(engine="dataframe", settings=settings), copier("/out", "/last", engine="dataframe"))
    with Store.create(tmp_path / "a,b #1 50% %20") as store:
        store.dataset("/in").append(ids(1, 2))
        build(store, pipeline)
        assert ids_in(store.dataset("/last")) == [1, 2]
    with Store.create(tmp_path / "a[1]") as store:
        store.dataset("/in").append(ids(1, 2))
        with pytest.raises(SetupError, match=r"Move the store.*Developer Mode"):
            build(store, pipeline)


def test_a_pipe_gets_utf8(project, tmp_path):
    project.dataset(f"/{TEXT}").append(pa.table({"name": [TEXT]}))
    for words in (["show", f"/{TEXT}"], ["ls"]):
        assert TEXT in lowlevel(tmp_path, *words)[0]
    assert TEXT in lowlevel(tmp_path, "show", f"/no {TEXT}")[1]


def test_a_named_time_zone_is_known(project, tmp_path):
    (tmp_path / "a.csv").write_text("at\n2024-07-01 12:00:00\n")
    said = lowlevel(tmp_path, "put", "/in", "a.csv", "--timezone", "Europe/Paris")
    assert not said[1]
    assert project.dataset("/in").read().to_pylist() == [{"at": datetime(2024, 7, 1, 10, tzinfo=timezone.utc)}]
    assert "10:00:00" in lowlevel(tmp_path, "show", "/in")[0]


@pytest.mark.skipif(sys.platform != "win32" or "HADOOP_HOME" in os.environ, reason="needs Windows without Hadoop")
def test_a_spark_write_without_winutils_says_what_to_install(store):
    store.dataset("/in").append(ids(1))
    with pytest.raises(SetupError, match=r"needs winutils\.exe and hadoop\.dll"):
        build(store, copier(engine="dataframe"))
    assert store.datasets() == ["/in"]
