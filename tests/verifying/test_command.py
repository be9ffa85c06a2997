"""`lowlevel verify` on a project's own data."""

import subprocess
import sys

import pyarrow as pa
import pytest

from lowlevel import Store
from lowlevel.testing.sampling import sample
from tests.verifying.planted import SALES

TRANSFORMS = """
from typing import Annotated
from lowlevel import *

@compute
def copy(
    sales: Annotated[FoundryInput, Input("/sales")],
    out: Annotated[FoundryOutput, Output("/copy")],
    ctx: TransformContext
):
    part = ReadRange.UNPROCESSED if ctx.is_incremental else ReadRange.ENTIRE_VIEW
    mode = WriteMode.UPDATE if ctx.is_incremental else WriteMode.SNAPSHOT
    out.get_dataframe_writer(sales.as_arrow().read_for_range(part).select(ctx.parameters()["keep"])).write(mode)

@compute
def hoard(rows: Annotated[FoundryInput, Input("/copy")], out: Annotated[FoundryOutput, Output("/hoard")]):
    out.get_dataframe_writer(rows.as_arrow().read()).write(WriteMode.UPDATE)
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "lowlevel.toml").write_text('[parameters]\nkeep = ["id"]\n')
    (tmp_path / "transforms.py").write_text(TRANSFORMS)
    with Store.create(tmp_path / ".lowlevel") as store:
        store.dataset("/sales").append(SALES)
    return tmp_path


def run(project, *arguments, rounds=("--rounds", "1")):
    command = [sys.executable, "-m", "lowlevel", "verify", *rounds, *arguments]
    return subprocess.run(command, cwd=project, capture_output=True, text=True)


def test_checks_every_transform_and_leaves_the_store_alone(project):
    done = run(project)
    assert done.returncode == 1
    assert "copy: ok" in done.stdout
    assert "hoard: FAILED" in done.stdout
    assert "from transforms import hoard" in done.stdout
    with Store.open(project / ".lowlevel") as store:
        assert store.datasets() == ["/sales"]
        assert len(store.dataset("/sales").log()) == 1


def test_a_target_is_checked_alone(project):
    done = run(project, "/copy", "--changes", "append,force")
    assert (done.returncode, done.stdout.count("\n")) == (0, 1), done.stdout + done.stderr


def test_a_sample_spans_the_dataset_and_finds_join_partners(store):
    orders, buyers = store.dataset("/orders"), store.dataset("/buyers")
    for start in (0, 50_000):
        orders.append(
            pa.table({"n": range(start, start + 50_000), "buyer": range(start + 10**6, start + 10**6 + 50_000)})
        )
    buyers.append(pa.table({"buyer": range(10**6 + 99_999, 0, -10)}))
    left = sample(orders, 300, seed=0)
    right = sample(buyers, 300, seed=0, other_samples=[left])
    assert len(left) == len(right) == 300
    assert left == sample(orders, 300, seed=0)
    assert sum(n >= 50_000 for n in left["n"].to_pylist()) > 50
    assert len(left.join(right, "buyer", join_type="inner")) >= 20
