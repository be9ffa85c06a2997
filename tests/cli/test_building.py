"""`build`, `plan` and `show --range`, each in a process of its own."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ids, ids_in, put

COPY = """
    @compute
    def copy(
        data: Annotated[FoundryInput, Input("/in")],
        out: Annotated[FoundryOutput, Output("/out")],
        ctx: TransformContext,
    ):
        print("parameters:", ctx.parameters())
        rows = data.as_arrow().read_for_range(ReadRange.UNPROCESSED)
        out.get_dataframe_writer(rows).write(WriteMode.UPDATE)

    @compute
    def again(data: Annotated[FoundryInput, Input("/out")], out: Annotated[FoundryOutput, Output("/again")]):
        out.get_dataframe_writer(data.as_arrow().read()).write()
"""
JOB = """
    @compute
    def job(data: Annotated[FoundryInput, Input("/in")], out: Annotated[FoundryOutput, Output("/out")]):
        {}
"""


@pytest.fixture(autouse=True)
def raw(project):
    project.write("transforms/jobs.py", COPY)
    put(project.store.dataset("/in"), {"a": ids(1, 2)})
    return project.store.dataset("/in")


def test_plan_foretells_what_build_then_prints(project, raw):
    project.run("build")
    txn = raw.append(ids(3))
    told = f"/in is APPENDED: 1 new file in transaction {txn.id}"

    planned = project.run("plan")
    assert told in planned
    assert "UNPROCESSED  1 row in 1 file" in planned
    assert "again: would run if /out changes" in planned
    assert "parameters:" not in planned
    copy, again = json.loads(project.run("plan", "--format", "json"))
    assert (copy["inputs"][0]["ranges"]["PROCESSED"]["rows"], again["stale"], again["waits_for"]) == (
        2,
        False,
        ["/out"],
    )
    shown = project.run("show", "/in", "--range", "UNPROCESSED", "--for", "copy", "--format", "json")
    assert json.loads(shown) == [{"id": 3}]

    built = project.run("build", "copy")
    for line in (told, "read UNPROCESSED of /in: 1 row in 1 file", "wrote UPDATE to /out: 1 row in 1 file", "built in"):
        assert line in built
    jobs = json.loads(project.run("build", "--force", "/again", "--format", "json"))
    assert [(job["status"], [out["mode"] for out in job["outputs"]]) for job in jobs] == [
        ("skipped", []),
        ("built", ["SNAPSHOT"]),
    ]


def test_parameters_and_a_branch(project):
    project.write("lowlevel.toml", '[parameters]\nlimit = 1\nstrict = true\ncode = "x"')
    output = project.run("build", "--param", "limit=5", "--param", "strict=false", "--param", "code=007", "-b", "dev")
    assert "{'limit': 5, 'strict': False, 'code': '007'}" in output
    assert project.store.dataset("/out").branches() == ["dev"]
    assert "not a valid integer" in project.run("build", "--param", "limit=many", fails=True)


def test_a_definer_is_named_in_the_project_file(project):
    project.write("lowlevel.toml", '[pipeline]\ndefiner = "setup_jobs:Definer"')
    project.write(
        "setup_jobs.py",
        """
        from transforms.jobs import copy

        class Definer(PipelineDefiner):
            def define(self, pipeline):
                pipeline.register(copy)
        """,
    )
    project.run("build")
    assert project.store.datasets() == ["/in", "/out"]
    assert ids_in(project.store.dataset("/out")) == [1, 2]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("{}['key']", ["job failed: KeyError: 'key'", "transforms/jobs.py:8, in job", "{}['key']"]),
        ("pass\n    import nowhere", ["No module named 'nowhere'", "transforms/jobs.py:9"]),
        ("def (", ["SyntaxError", 'jobs.py", line 8']),
    ],
)
def test_an_exception_shows_the_authors_own_line(project, body, expected):
    project.write("transforms/jobs.py", JOB.format(body))
    message = project.run("build", fails=True)
    assert [text for text in expected if text not in message] == []
    assert "lowlevel/runtime" not in message


def test_the_whole_traceback_is_behind_a_flag(project):
    project.write("transforms/jobs.py", JOB.format("1 / 0"))
    assert "lowlevel/runtime" in project.run("--traceback", "build", fails=True)


@pytest.mark.slow
def test_spark_errors_are_short_and_show_the_authors_line(project):
    project.write("transforms/column.py", JOB.format("data.read().select('idd').collect()").replace("/out", "/a"))
    project.write(
        "transforms/jobs.py",
        """
        from pyspark.sql.functions import udf

        @udf("long")
        def invert(number):
            return 1 // (number - 1)
        """.replace("\n        ", "\n    ")
        + JOB.format("out.get_dataframe_writer(data.read().select(invert('id'))).write()"),
    )
    message = project.run("build", fails=True)
    for text in ("`idd`", "transforms/column.py:8", "ZeroDivisionError", "return 1 // (number - 1)"):
        assert text in message
    assert len(message.splitlines()) < 25
    assert "org.apache" not in message


def test_without_java_the_message_says_what_to_install(project, tmp_path):
    project.write("transforms/jobs.py", JOB.format("data.read()"))
    assert "Java 17" in project.run("build", fails=True, PATH=str(tmp_path), JAVA_HOME="")


def test_init_makes_a_project_whose_build_and_test_pass(project):
    project.run("init", project.folder / "new")
    assert "already exists" in project.run("init", project.folder / "new", fails=True)
    assert "brown_eyes: would run" in project.run("-C", "new", "plan")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=project.folder / "new",
        env=environment,
        capture_output=True,
        text=True,
    )
    assert "1 passed" in done.stdout, done.stdout
