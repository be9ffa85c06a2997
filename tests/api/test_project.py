"""`Project`: what the command line does, from Python."""

import os
import sys
import textwrap

import pytest

from lowlevel import ArgumentError, BuildResult, NotFoundError, Project, ReadRange, SetupError
from lowlevel.loading import put
from lowlevel.testing import VerificationError, verify_project
from tests.support import ids, ids_in, run_python

COPY = """
from typing import Annotated

import pyarrow.compute as pc

from lowlevel import *


@compute
def copy(
    data: Annotated[FoundryInput, Input("/in")], out: Annotated[FoundryOutput, Output("/out")], job: TransformContext
):
    from transforms.numbers import STEP

    rows = data.as_arrow().read_for_range(ReadRange.UNPROCESSED if job.is_incremental else ReadRange.ENTIRE_VIEW)
    rows = rows.set_column(0, "id", pc.add(rows["id"], STEP + job.parameters()["offset"]))
    out.get_dataframe_writer(rows).write(WriteMode.UPDATE if job.is_incremental else WriteMode.SNAPSHOT)
"""


def make(folder, step=0, code=COPY):
    (folder / "transforms").mkdir(parents=True, exist_ok=True)
    (folder / "lowlevel.toml").write_text("[parameters]\noffset = 0\n")
    (folder / "transforms/numbers.py").write_text(f"STEP = {step}\n")
    (folder / "transforms/copy.py").write_text(textwrap.dedent(code))
    return Project.open(folder)


def test_a_notebook_loads_plans_builds_reads_and_reports(tmp_path):
    (tmp_path / "a.csv").write_text("id\n1\n2\n")
    with make(tmp_path) as project:
        with pytest.raises(NotFoundError, match="no store"):
            project.plan()
        put(project.store.dataset("/in"), tmp_path / "a.csv")
        assert [job.stale_because for job in project.plan()] == ["first build"]
        project.build()
        project.store.dataset("/in").append(ids(3))
        with project.input_view("copy", "/in") as view:
            assert ids_in(view.as_arrow().read_for_range(ReadRange.UNPROCESSED)) == [3]
        assert project.build(["/out"], parameters={"offset": 10}).built[0].inputs[0].rows_read == 1
        assert ids_in(project.store.dataset("/out")) == [1, 2, 13]
        assert '"transform":"copy"' in project.report()
        assert [job.transform for job in project.store.dataset("/out").jobs().values()] == ["copy", "copy"]


def test_python_and_the_command_agree_on_what_is_up_to_date(tmp_path):
    project = make(tmp_path)
    project.store.dataset("/in").append(ids(1))
    project.build()
    assert "1 skipped." in run_python(
        "import sys; from lowlevel.cli.main import main; sys.argv[1:] = ['build']; main()", tmp_path
    )


def test_each_project_runs_its_own_code_as_it_is_now(tmp_path):
    first, second = make(tmp_path / "first", step=10), make(tmp_path / "second", step=20)
    for project in (first, second):
        project.store.dataset("/in").append(ids(1))
        project.build()
    assert [ids_in(each.store.dataset("/out")) for each in (first, second)] == [[11], [21]]
    assert first.build().skipped
    make(tmp_path / "first", step=30)
    assert first.build().built[0].reason == "its code changed"
    first.build(snapshot=True)
    assert ids_in(first.store.dataset("/out")) == [31]


def test_settings_are_read_again_and_a_client_is_no_edit(tmp_path):
    code = COPY.replace("@compute", "import sqlite3\nCLIENT = sqlite3.connect(':memory:')\n@compute")
    project = make(tmp_path, code=code.replace("    rows = data", "    CLIENT.execute('SELECT 1')\n    rows = data"))
    project.store.dataset("/in").append(ids(1))
    assert [bool(project.build().built) for _ in range(2)] == [True, False]
    (tmp_path / "lowlevel.toml").write_text("[parameters]\noffset = 5\n")
    assert project.plan()[0].stale_because == "its parameters changed"


def test_a_parameter_of_the_projects_own_class_is_refused(tmp_path):
    project = make(tmp_path, step="0\nclass Offset(int): pass")
    project.store.dataset("/in").append(ids(1))
    with project.imported():
        offset = sys.modules["transforms.numbers"].Offset(1)
        assert project.build(parameters={"offset": offset}).built
    with pytest.raises(ArgumentError, match="earlier import"):
        project.build(parameters={"offset": [offset]})


def test_the_process_is_left_as_it_was(tmp_path, monkeypatch):
    project, callers = make(tmp_path), type(sys)("transforms")
    callers.__file__ = str(tmp_path / "elsewhere/transforms.py")
    monkeypatch.setitem(sys.modules, "transforms", callers)
    (tmp_path / "json").mkdir()  # A folder that shares its name with a library.
    project.store.dataset("/in").append(ids(1))
    before = (list(sys.path), list(sys.path_hooks), dict(os.environ), sys.modules["json"])
    assert project.build().built
    assert (sys.path, sys.path_hooks, dict(os.environ), sys.modules["json"]) == before
    assert [name for name in sys.modules if name.startswith("transforms")] == ["transforms"]
    assert sys.modules["transforms"] is callers


def test_a_udf_that_imports_a_project_module_gets_it_as_it_is_now(tmp_path, spark):
    code = """
        from typing import Annotated

        from pyspark.sql import DataFrame, functions

        from lowlevel import *


        @functions.udf("long")
        def stepped(value):
            from transforms.numbers import STEP

            return value + STEP


        @compute
        def copy(data: Annotated[DataFrame, Input("/in")]) -> Annotated[DataFrame, Output("/out")]:
            return data.select(stepped("id").alias("id"))
        """
    for folder, step in [("first", 10), ("first", 20), ("second", 30)]:
        project = make(tmp_path / folder, "int(open(__file__[:-2] + 'txt').read())", code)
        (tmp_path / folder / "transforms/numbers.txt").write_text(str(step))
        project.store.dataset("/in").snapshot(ids(1))
        project.build()
        assert ids_in(project.store.dataset("/out")) == [1 + step]


def test_mistakes_are_raised_as_themselves(tmp_path, caplog):
    with pytest.raises(SetupError, match=r"no lowlevel\.toml"):
        Project.open(tmp_path)
    project = make(tmp_path, step="1 / 0")
    project.store.dataset("/in").append(ids(1))
    with pytest.raises(SetupError, match="is a file"):
        Project.open(tmp_path / "lowlevel.toml")
    with pytest.raises(ZeroDivisionError):
        project.build()
    make(tmp_path, step="None")
    with pytest.raises(TypeError) as raised:
        project.build()
    assert BuildResult.of(raised.value).failed[0].name == "copy"
    with pytest.raises(ArgumentError, match="Did you mean 'offset'"):
        project.build(parameters={"ofset": 1})
    with pytest.raises(ArgumentError, match="instance of Listener"):
        project.build(listener=print)
    with pytest.raises(ArgumentError, match="at least one"):
        project.store.dataset("/in").delete_files()
    project.plan(branch="mastre")
    assert caplog.messages == ["No dataset has the branch 'mastre' yet. Did you mean 'master'?"]


def test_verify_project_passes_a_right_transform_and_raises_for_a_wrong_one(tmp_path):
    project = make(tmp_path)
    project.store.dataset("/in").append(ids(*range(20)))
    [result] = verify_project(project, rounds=1)
    assert result.builds > 1
    make(tmp_path, code=COPY.replace("ReadRange.UNPROCESSED", "ReadRange.ENTIRE_VIEW"))
    with pytest.raises(VerificationError):
        verify_project(project, rounds=1)
