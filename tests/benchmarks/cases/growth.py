"""Every command on a store ten times as large in one respect. It flags each cost that grows faster than its work."""

import os
import shlex
import shutil
import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv
from click.testing import CliRunner

from lowlevel import Project
from lowlevel.cli.main import cli
from tests.benchmarks.measuring import Peer, Row, take_turns
from tests.benchmarks.readings import readings

# The most that a cost may grow when the store grows ten times.
FLAT, LINEAR = 1.5, 13

MODULE = """
from typing import Annotated
from lowlevel import *

@use_incremental_options(IncrementalOptions.ALLOW_RETENTION)
@compute
def step{n}(
    data: Annotated[FoundryInput, Input("/in")], out: Annotated[FoundryOutput, Output("/out{n}")], c: TransformContext
):
    writer = out.get_dataframe_writer(data.as_arrow().read_for_range(ReadRange.UNPROCESSED))
    writer = writer.set_format_settings(DatasetFormatSettings(partition_columns={partitioned_by}))
    writer.write(WriteMode.UPDATE if c.is_incremental else WriteMode.SNAPSHOT)
"""
# Each runs on a store that is built, and has since had one more append.
COMMANDS = {
    "ls": "ls",
    "log": "log /in",
    "show": "show /out0",
    "schema": "schema /out0",
    "plan": "plan",
    "build": "build",
    "build --snapshot": "build --snapshot",
    "build --branch": "build --branch new",
    "put": "put /in {folder}/new.csv",
    "put --key": "put /in {folder}/new.csv --mode update --key id",
    "runs": "runs",
    "report": "report --output {folder}/report.html",
    "sql": """sql 'SELECT count(id) FROM "/out0"'""",
    "export": "export /out0 {folder}/out.parquet",
    "export --format delta": "export /out0 {folder}/delta --format delta",
    "diff": "diff /in dev master",
    "branch": "branch /in new",
    "promote": "promote dev --force",
    "rollback": "rollback /in 1 --downstream",
    "retain": "retain /in --transactions 1",
    "compact": "compact",
    "gc": "gc --older-than 0",
    "check": "check",
    "copy": "copy {folder}/copy",
    "drop": "drop /in --force",
}
_ONE_APPEND = {"put", "put --key", "branch", "schema"}


def rows_at(turn, rows, columns=0):
    table = readings(turn, rows).append_column("key", pa.array(np.arange(rows)))
    for number in range(columns):
        table = table.append_column(f"c{number}", table["id"])
    return table


def project(folder, *, rows=10, columns=0, appends=1, partitioned=False, branches=0, transforms=1):
    (folder / "transforms").mkdir(parents=True)
    (folder / "lowlevel.toml").touch()
    for n in range(transforms):
        (folder / f"transforms/step{n}.py").write_text(MODULE.format(n=n, partitioned_by=("key",) * partitioned))
    with Project.open(folder) as made:
        data = made.store.dataset("/in")
        for turn in range(appends):
            data.append(rows_at(turn, rows, columns))
        made.build()
        for number in range(branches):
            data.create_branch(f"branch{number}").append(rows_at(appends, 10, columns))
        data.create_branch("dev").append(rows_at(appends, 10, columns))
        data.append(rows_at(appends, 10, columns))
    pa.csv.write_csv(rows_at(appends, 10, columns), folder / "new.csv")
    return folder


# What grows, its smaller size, how to make such a project, and the commands whose work does not grow with it.
AXES = [
    ("rows", 200_000, lambda n: {"rows": n}, {*_ONE_APPEND, "ls", "log", "show", "plan", "build", "runs", "diff"}),
    ("columns", 100, lambda n: {"columns": n}, set()),
    ("appends", 500, lambda n: {"appends": n}, {*_ONE_APPEND, "build", "build --branch", "runs", "drop"}),
    ("partitions", 300, lambda n: {"rows": n, "partitioned": True}, {*_ONE_APPEND, "log", "build", "runs", "diff"}),
    ("branches", 100, lambda n: {"branches": n}, {"put", "put --key", "log", "show", "build", "diff", "export"}),
    ("transforms", 50, lambda n: {"transforms": n}, {"log", "show", "schema", "runs", "diff", "export"}),
]


class Command(Peer):
    """Each turn has a new copy of the project, since many commands change it."""

    def __init__(self, original, line):
        self._original, self._folder = original, original.with_suffix(".copy")
        self._arguments = ["-C", str(self._folder), *shlex.split(line.format(folder=self._folder))]

    def prepare(self, turn):
        shutil.rmtree(self._folder, ignore_errors=True)
        shutil.copytree(self._original, self._folder)
        os.sync()

    def work(self):
        done = CliRunner().invoke(cli, self._arguments, catch_exceptions=False)
        assert done.exit_code == 0, (self._arguments, done.output)


def run(folder, quick):
    for axis, size, shape, flat in AXES:
        sizes = (2, 20) if quick else (size, 10 * size)
        projects = {n: project(folder / axis / str(n), **shape(n)) for n in sizes}
        rows = []
        for name, line in COMMANDS.items():
            peers = {n: Command(projects[n], line) for n in sizes}
            work, limit = f"`{name}` at {sizes[1]:,} {axis}", FLAT if name in flat else LINEAR
            took = take_turns(peers, rounds=1, warm_up=0)
            if took[sizes[1]] > limit * took[sizes[0]] and not quick:
                took = take_turns(peers, rounds=3, warm_up=0)
            rows.append(Row(work, took[sizes[1]], f"itself at {sizes[0]:,}", took[sizes[0]], at_most=limit))
            print(rows[-1].as_markdown(), file=sys.stderr)
        shutil.rmtree(folder / axis)
        rows.sort(key=lambda row: -row.ours / row.theirs / row.at_most)
        # Each that is flagged, or else the one that comes nearest.
        yield from [row for row in rows if row.ours > row.at_most * row.theirs] or rows[:1]
