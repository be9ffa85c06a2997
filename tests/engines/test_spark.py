"""The caller's session, profiles, and plain files on executors."""

import textwrap
from typing import Annotated

import pytest
from pyspark.sql import DataFrame, Row

from lowlevel import (
    ContractError,
    Input,
    InvalidValueError,
    Output,
    SchemaMismatchError,
    TransformContext,
    WriteMode,
    build,
    compute,
    transform_profiles,
)
from tests.support import In, Out, ids, ids_in, put, run_python

PARTITIONS = "spark.sql.shuffle.partitions"


def test_profiles_hold_for_their_job_and_the_callers_settings_are_left_as_found(store, spark):
    @transform_profiles("small", "large")
    @compute
    def tuned(rows: Annotated[DataFrame, Input("/in")], ctx: TransformContext) -> Annotated[DataFrame, Output("/out")]:
        assert ctx.spark_session().conf.get(PARTITIONS) == "7"
        assert (spark.conf.get(PARTITIONS), spark.conf.get("spark.sql.ansi.enabled")) == ("7", "false")
        spark.conf.set("spark.sql.session.timeZone", "America/Lima")
        spark.conf.set("own.setting", "1")
        return rows

    profiles = {
        "small": {PARTITIONS: 3, "spark.sql.ansi.enabled": False},
        "large": {PARTITIONS: 7, "spark.executor.memory": "9g"},
    }
    store.dataset("/in").append(ids(1))
    before = spark.sql("SET").collect()
    [job] = build(store, tuned, profiles=profiles)
    assert spark.sql("SET").collect() == before
    assert ids_in(store.dataset("/out")) == [1]
    assert ["spark.executor.memory had no effect" in note for note in job.notes] == [True]


@pytest.fixture
def texts(store):
    put(store.dataset("/in"), {"a.txt": b"1 2", "b/c.txt": b"3", "empty.txt": b""})
    return store


def on_executors(action):
    @compute
    def job(data: In, out: Out):
        source, target = data.as_files().get_file_system(), out.get_file_system(WriteMode.SNAPSHOT)
        source.files_as_dataset().foreach(lambda file: action(file.get_logical_path(), source, target))

    return job


def test_both_file_systems_work_on_executors(texts):
    def copy(path, source, target):
        with source.open(path, "r") as text, target.open(f"copy/{path}", "w") as stream:
            stream.write(text.read())

    build(texts, on_executors(copy))
    out = texts.dataset("/out")
    assert [(path, out.read_file(path)) for path in out.files()] == [
        ("copy/a.txt", b"1 2"),
        ("copy/b/c.txt", b"3"),
        ("copy/empty.txt", b""),
    ]
    assert len(texts.storage.list("data")) == 6


@pytest.mark.parametrize(("path", "error"), [("same", ContractError), ("../up", InvalidValueError)])
def test_a_refusal_on_executors_is_the_same_error(texts, path, error):
    with pytest.raises(error, match=f"'{path}'"):
        build(texts, on_executors(lambda _, source, target: target.open(path).close()))
    assert texts.datasets() == ["/in"]


def test_flat_map_makes_a_frame_and_refuses_a_value_of_the_wrong_type(texts):
    def parsing(convert):
        @compute
        def parse(data: In, out: Out):
            def numbers(file):
                for word in file.convert_to_iterator(lambda stream: stream.read().split()):
                    yield Row(path=file.get_logical_path(), id=convert(word))

            files = data.as_files().get_file_system().files_as_dataset()
            assert [file.get_logical_path() for file in files.collect()] == ["a.txt", "b/c.txt", "empty.txt"]
            out.get_dataframe_writer(files.flat_map(numbers, "id long, path string")).write()

        return parse

    build(texts, parsing(int))
    assert texts.dataset("/out").read().sort_by("id").to_pydict() == {
        "id": [1, 2, 3],
        "path": ["a.txt"] * 2 + ["b/c.txt"],
    }
    with pytest.raises(SchemaMismatchError, match="'id' is not int64"):
        build(texts, parsing(bytes.decode), force=True)


@pytest.mark.slow
def test_a_retried_task_leaves_one_copy_of_each_file(tmp_path):
    script = """
        import uuid
        from pyspark import TaskContext
        from lowlevel import *
        from tests.support import In, Out, put

        @compute
        def flaky(data: In, out: Out, ctx: TransformContext):
            target = out.get_file_system(WriteMode.SNAPSHOT)

            def write(name):
                attempt = TaskContext.get().attemptNumber()
                target.write_to(name, lambda stream: stream.write(b"try %d" % attempt))
                assert attempt

            data.as_files().get_file_system().files_as_dataset().foreach(lambda file: write(uuid.uuid4().hex))
            ctx.spark_session().range(1).foreach(lambda row: write("own"))

        store = Store.create("store")
        put(store.dataset("/in"), {"a": b""})
        build(store, flaky, spark={"spark.master": "local[2,2]"})
        print([store.dataset("/out").read_file(path) for path in store.dataset("/out").files()])
    """
    assert run_python(textwrap.dedent(script), tmp_path).strip() == "[b'try 1', b'try 1']"
