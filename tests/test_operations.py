"""A team's work on the flights of nycflights13 (CC0), and the commands of docs/operations.md."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import nullcontext
from graphlib import TopologicalSorter
from types import SimpleNamespace

import pyarrow.compute as pc
import pyarrow.csv
import pytest
from click.testing import CliRunner

from lowlevel import Project, Store, build
from lowlevel.cli.main import cli
from tests.support import ROOT
from tests.test_flights import read_flights

OUTPUTS = ("/clean", "/cancelled", "/late", "/daily")
TRANSFORMS = """
from typing import Annotated

import polars as pl

from lowlevel import *

KEY = ["time_hour", "carrier", "flight"]


def new_rows(data, context):
    if context.is_incremental:
        return data.as_polars().read_for_range(ReadRange.UNPROCESSED), WriteMode.UPDATE
    return data.as_polars().read(), WriteMode.SNAPSHOT


@compute
def clean(
    flights: Annotated[FoundryInput, Input("/flights")],
    flown: Annotated[FoundryOutput, Output("/clean")],
    cancelled: Annotated[FoundryOutput, Output("/cancelled")],
    context: TransformContext,
):
    rows, mode = new_rows(flights, context)
    bad = rows.filter(pl.col("dep_time").is_null())
    flown.get_dataframe_writer(rows.drop_nulls("dep_time")).write(mode)
    cancelled.get_dataframe_writer(bad).write(mode)
    context.check("has departed", bad, warn=True)
    staged = flown.staged().as_polars()
    twins = staged.read(matching=staged.read_for_range(ReadRange.UNPROCESSED).select(KEY))
    context.check("key is unique", twins.group_by(KEY).len().filter(pl.col("len") > 1))


@compute
def late(
    flights: Annotated[FoundryInput, Input("/clean")],
    out: Annotated[FoundryOutput, Output("/late")],
    context: TransformContext,
):
    rows, mode = new_rows(flights, context)
    out.get_dataframe_writer(rows.filter(pl.col("dep_delay") > {minutes})).write(mode)


@compute
def daily(
    flights: Annotated[FoundryInput, Input("/late")],
    out: Annotated[FoundryOutput, Output("/daily")],
    context: TransformContext,
):
    rows, mode = new_rows(flights, context)
    days = rows.select("month", "day")
    totals = flights.as_polars().read(matching=days).group_by("month", "day").agg(pl.col("dep_delay").sum())
    out.get_dataframe_writer(totals).replacing(days).write(mode)
"""


@pytest.fixture(scope="module")
def flights():
    return read_flights()


@pytest.fixture
def project(tmp_path):
    (tmp_path / "lowlevel.toml").touch()
    with Project.open(tmp_path) as opened:
        write_code(opened, minutes=60)
        yield opened


def write_code(project, minutes):
    (project.folder / "transforms.py").write_text(TRANSFORMS.format(minutes=minutes))


def in_order(table):
    return table.sort_by([(name, "ascending") for name in table.column_names])


def assert_equals_a_full_recompute(project, scratch, minutes, branch="master"):
    source = project.store.dataset("/flights").read()
    with Store.create(scratch.mktemp("fresh")) as fresh, project.imported() as pipeline:
        fresh.dataset("/flights").snapshot(source)
        build(fresh, pipeline)
        for path in OUTPUTS:
            on = branch if project.store.dataset(path, branch).exists() else "master"
            assert in_order(project.store.dataset(path, on).read()) == in_order(fresh.dataset(path).read()), path
    delays = source.filter(pc.field("dep_delay") > minutes)["dep_delay"]
    assert pc.sum(project.store.dataset("/daily", branch).read()["dep_delay"]) == pc.sum(delays)


def test_the_story_of_two_bad_batches_and_a_change(project, flights, tmp_path_factory):
    raw = project.store.dataset("/flights")

    def lowlevel(*words, status=0):
        done = CliRunner().invoke(cli, ["-C", str(project.folder), *map(str, words)], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout

    def month(number):
        return flights.filter(pc.field("month") == number)

    def heads():
        return [project.store.dataset(path).head().id for path in OUTPUTS]

    def take(batch, minutes=60):
        """A batch arrives, and costs no more than its own rows."""
        before = raw.append(batch).parent
        jobs = json.loads(lowlevel("build", "--jobs", 2, "--format", "json"))
        told = [(job["inputs"][0]["type"], job["outputs"][0]["mode"]) for job in jobs]
        assert told == [("APPENDED", "UPDATE") if before else ("NEW_VIEW", "SNAPSHOT")] * 3
        assert jobs[0]["inputs"][0]["rows_read"] == batch.num_rows
        assert_equals_a_full_recompute(project, tmp_path_factory, minutes)
        return before

    def assert_nothing_to_build(minutes=60):
        assert lowlevel("build").endswith("3 skipped.\n")
        assert_equals_a_full_recompute(project, tmp_path_factory, minutes)

    take(month(1))

    # February comes with the last day of January again, and a check stops it.
    good, resent = heads(), month(1).filter((pc.field("day") == 31) & pc.field("dep_time").is_valid())
    stopped = raw.append(pyarrow.concat_tables([resent, month(2)]))
    failed, *blocked = json.loads(lowlevel("build", "--format", "json", status=1))
    assert (failed["error_kind"], failed["checks"][1]["count"]) == ("check", resent.num_rows)
    assert ([job["status"] for job in blocked], heads()) == (["blocked"] * 2, good)
    lowlevel("rollback", "/flights", stopped.parent, "--downstream")
    assert_nothing_to_build()
    take(month(2))

    # March has its delays in seconds. It gets through, and one command undoes it.
    good, march = heads(), month(3)
    position = march.schema.get_field_index("dep_delay")
    before = take(march.set_column(position, "dep_delay", pc.multiply(march["dep_delay"], 60)))
    lowlevel("rollback", "/flights", before, "--downstream")
    assert heads() == good
    assert_nothing_to_build()
    take(march)

    # A flight is now late after 30 minutes. That is built on a branch, compared and promoted.
    good = heads()
    write_code(project, minutes=30)
    lowlevel("build", "late", "--downstream", "--snapshot", "--branch", "stricter")
    assert heads() == good
    assert_equals_a_full_recompute(project, tmp_path_factory, 30, "stricter")
    counts = json.loads(lowlevel("diff", "/late", "master", "stricter", "--limit", 1, "--format", "json"))["counts"]
    newly_late = raw.read().filter((pc.field("dep_delay") > 30) & (pc.field("dep_delay") <= 60))
    assert (counts["added"], counts["removed"]) == (newly_late.num_rows, 0)
    lowlevel("promote", "stricter")
    lowlevel("branch", "--delete", "stricter", "--all")
    assert_nothing_to_build(30)
    take(month(4), 30)

    assert [run.error_kind.value for run in project.store.runs() if run.error_kind] == ["check"]
    assert project.store.branches() == ["master"]


def airflow_commands(code, monkeypatch):
    """Run the page's DAG file against a stand-in for Airflow, and give its tasks' commands in their order."""
    order = TopologicalSorter()

    def operator(task_id, bash_command, retries):
        def set_upstream(tasks):
            order.add(bash_command, *(task.command for task in tasks))

        return SimpleNamespace(command=bash_command, set_upstream=set_upstream)

    stand_in = SimpleNamespace(BashOperator=operator, DAG=lambda name, schedule: nullcontext())
    for name in ("airflow.sdk", "airflow.providers.standard.operators.bash"):
        monkeypatch.setitem(sys.modules, name, stand_in)
    exec(code, {})
    return "\n".join(order.static_order())


@pytest.mark.slow
def test_the_commands_of_the_operations_page_run(project, flights, tmp_path_factory, monkeypatch):
    folder = project.folder
    page = (ROOT / "docs/operations.md").read_text().replace("/srv/flights", str(folder))
    blocks = re.findall(r"^```\w+\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)
    cron, failed_runs, dag, upkeep, undo, change = blocks
    for name, number in (("january", 1), ("february", 2), ("february-corrected", 2)):
        pyarrow.csv.write_csv(flights.filter(pc.field("month") == number)[: 300 + len(name)], folder / f"{name}.csv")

    def shell(script):
        script = f'lowlevel() {{ {shlex.quote(sys.executable)} -m lowlevel "$@"; }}\n{script}'
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    shell("lowlevel put /flights january.csv\n" + cron.split(maxsplit=5)[-1])
    assert (folder / "build.log").read_text().endswith("3 built.\n")
    assert shell(failed_runs) == "No run matches.\n"
    assert shell("lowlevel put /flights february.csv\n" + airflow_commands(dag, monkeypatch)).count("1 built.") == 3
    shell(upkeep)
    assert shell(undo).count("is APPENDED") == 3
    assert project.store.dataset("/flights").read().num_rows == 307 + 318
    write_code(project, minutes=30)
    assert shell(change).endswith("3 skipped.\n")
    assert_equals_a_full_recompute(project, tmp_path_factory, 30)
