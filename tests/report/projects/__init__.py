"""Projects to report on. Each module has its `TRANSFORMS`, and `play`, which commits its history to a store."""

import os
import sys
from unittest.mock import patch

from click.testing import CliRunner

from lowlevel import FoundryInput, FoundryOutput, LowLevelTransform, Store, compute
from lowlevel.cli.main import cli
from tests.support import range_and_mode


def _copy(data, *outputs):
    part, mode = range_and_mode(data)
    for output in outputs:
        output.get_dataframe_writer(data.as_arrow().read_for_range(part)).write(mode)


@compute
def copy(data: FoundryInput, out: FoundryOutput):
    _copy(data, out)


@compute
def copy_twice(data: FoundryInput, out: FoundryOutput, out2: FoundryOutput):
    _copy(data, out, out2)


@compute(snapshot_inputs=["lookup"])
def copy_with_lookup(data: FoundryInput, lookup: FoundryInput, out: FoundryOutput):
    lookup.as_arrow().read()
    _copy(data, out)


def step(name, inputs, outputs, *, limit=None, function=None):
    """A correct incremental copy of the first input to each output."""
    function = function or {(1, 1): copy, (1, 2): copy_twice, (2, 1): copy_with_lookup}[len(inputs), len(outputs)]
    builder = LowLevelTransform.builder().compute_function_instance(function).name(name)
    for parameter, path, its_limit in zip(("data", "lookup"), inputs, (limit, None), strict=False):
        builder.put_parameter_to_input_alias(parameter, path, its_limit)
    for parameter, path in zip(("out", "out2"), outputs, strict=False):
        builder.put_parameter_to_output_alias(parameter, path)
    return builder.build()


def make_project(module, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "lowlevel.toml").write_text(f'[pipeline]\ndefiner = "{module.__name__}:TRANSFORMS"\n')
    with Store.create(folder / ".lowlevel") as store:
        module.play(store)
    return folder


def lowlevel(folder, *arguments, check=True):
    # Loading a project puts its folder on both paths.
    with patch.dict(os.environ), patch.object(sys, "path", [*sys.path]):
        result = CliRunner().invoke(cli, ["--project", str(folder), *arguments], catch_exceptions=False)
    assert not check or result.exit_code == 0, result.stderr
    return result


def make_report(folder):
    report = folder / "report.html"
    lowlevel(folder, "report", "--output", str(report))
    return report
