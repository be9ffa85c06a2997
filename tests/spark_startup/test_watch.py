import os
import py_compile
import signal

import pytest

from tests.spark_startup.projects import UDFS, eventually, have_ended
from tests.support import delete, ids, put

SCALE = """
import pyarrow as pa
from helpers.numbers import FACTOR

@compute
def scale(data: In, out: Out, context: TransformContext):
    part, mode = range_and_mode(data)
    offset = context.parameters().get("offset", 0)
    values = [n * FACTOR + offset for n in data.as_arrow().read_for_range(part)["id"].to_pylist()]
    out.get_dataframe_writer(pa.table({"id": pa.array(values, pa.int64())})).write(mode)
"""


@pytest.fixture
def scaling(project):
    project.write("helpers/numbers.py", "FACTOR = 10")
    project.write_transforms(SCALE)
    return project


def test_each_commit_is_built_with_its_own_type(scaling):
    source = scaling.store.dataset("/in")
    with scaling.started("build", "--watch", "--snapshot") as watch:
        assert "/in" in watch.next_build()

        put(source, {"a": ids(1)})
        assert "NEW_VIEW" in watch.next_build()
        first = scaling.store.dataset("/out").head()

        put(source, {"b": ids(2)})
        assert "APPENDED" in watch.next_build()
        assert scaling.output() == [10, 20]

        scaling.store.dataset("/unrelated").append(ids(0))
        scaling.store.dataset("/out").rollback(first.id)
        assert "/out changed" in watch.next_build()
        assert scaling.output() == [10, 20]

        delete(source, "a")
        assert "UPDATED" in watch.next_build()
        assert scaling.output() == [20]

        watch.process.send_signal(signal.SIGINT)
        assert watch.read_until(None) == ""
        assert watch.process.wait() == 0


def test_edits_are_picked_up_and_mistakes_are_survived(scaling):
    source = scaling.store.dataset("/in")
    source.append(ids(1))

    def latest(value):
        source.snapshot(ids(value))
        watch.next_build()
        return scaling.output()

    with scaling.started("build", "--watch") as watch:
        watch.next_build()

        scaling.write("helpers/numbers.py", "FACTOR = 20")
        assert "its code changed" in watch.next_build()
        assert latest(1) == [20]

        for name, broken, complaint in [
            ("helpers/numbers.py", "FACTOR = (", "SyntaxError"),
            ("lowlevel.toml", "[parameters", "not valid TOML"),
        ]:
            scaling.write(name, broken)
            assert complaint in watch.next_build()
        scaling.write("helpers/numbers.py", "FACTOR = None")
        watch.next_build()
        scaling.write("lowlevel.toml", "parameters.offset = 5")
        watch.next_build()
        source.snapshot(ids(2))
        assert "TypeError" in watch.next_build()

        scaling.write("helpers/numbers.py", "FACTOR = 30")
        watch.next_build()
        assert scaling.output() == [65]


def test_a_helper_outside_the_project_is_watched_too(project, tmp_path):
    library = tmp_path / "library" / "helpers"
    library.mkdir(parents=True)
    (library / "numbers.py").write_text("FACTOR = 10")
    project.environment["PYTHONPATH"] = str(library.parent)
    project.write_transforms(SCALE.replace("range_and_mode(data)", "ReadRange.ENTIRE_VIEW, WriteMode.SNAPSHOT"))
    project.store.dataset("/in").append(ids(1))

    with project.started("build", "--watch") as watch:
        watch.next_build()
        (library / "draft").write_text("FACTOR = 70")
        (library / "draft").replace(library / "numbers.py")
        watch.next_build()

    assert project.output() == [70]


def test_a_commit_that_lands_during_a_build_starts_the_next(project):
    project.write_transforms("""
import pyarrow as pa

@compute
def copy(data: In, out: Out):
    part, mode = range_and_mode(data)
    if mode is WriteMode.SNAPSHOT:
        Store.open(".lowlevel").dataset("/in").append(pa.table({"id": [2]}))
    out.get_dataframe_writer(data.as_arrow().read_for_range(part)).write(mode)
""")
    project.store.dataset("/in").append(ids(1))

    with project.started("build", "--watch") as watch:
        watch.next_build()
        assert "APPENDED" in watch.next_build()

    assert project.output() == [1, 2]


@pytest.mark.slow
def test_one_jvm_serves_every_build_and_its_udfs_run_the_edited_code(project):
    project.write("early.py", "STEP = 10")
    project.write("late.py", "STEP = 100")
    project.write_transforms(UDFS)
    project.store.dataset("/in").append(ids(1))

    with project.started("build", "--watch") as watch:
        watch.next_build()
        assert project.output() == [111]
        jvm = watch.spark_processes()[0]

        project.write("early.py", "STEP = 20")
        watch.next_build()
        assert project.output() == [121]

        project.write("late.py", "STEP = 200")
        watch.next_build()
        assert project.output() == [221]
        assert watch.spark_processes()[0] == jvm

        jvm.kill()
        eventually(lambda: have_ended([jvm]))
        project.store.dataset("/in").append(ids(2))
        printed = watch.next_build()
        assert project.output() == [221, 222], printed


def test_bytecode_that_seems_current_does_not_stand_in_for_an_edit(scaling):
    helper = scaling.folder / "helpers" / "numbers.py"
    py_compile.compile(helper, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    before = helper.stat()
    helper.write_text("FACTOR = 20")
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    scaling.store.dataset("/in").append(ids(1))

    scaling.lowlevel("build")

    assert scaling.output() == [20]
