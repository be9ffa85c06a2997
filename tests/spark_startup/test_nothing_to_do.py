import sys

import pytest

from tests.spark_startup.projects import Project
from tests.support import ids

ENGINES = {"pyspark", "py4j", "grpc", "pyarrow", "polars", "pandas", "numpy", "duckdb"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built"))
    project.write_transforms("""
        def step(n):
            source, target = Input(f"/step{n - 1}"), Output(f"/step{n}")

            @compute
            def copy(data: Annotated[FoundryInput, source], out: Annotated[FoundryOutput, target]):
                out.get_dataframe_writer(data.as_arrow().read()).write(WriteMode.SNAPSHOT)
            return copy

        globals().update({f"step{n}": step(n) for n in range(1, 201)})
    """)
    project.store.dataset("/step0").append(ids(1))
    assert "200 built" in project.lowlevel("build").stdout
    return project


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["build"], "200 skipped"),
        (["ls"], "/step200"),
        (["log", "/step200"], "SNAPSHOT"),
        (["--help"], "Commands:"),
        (["spark", "stop"], "No warm server"),
    ],
)
def test_no_engine_is_imported_and_so_no_jvm_starts(built, arguments, expected):
    done = built.run(sys.executable, "-X", "importtime", "-m", "lowlevel", *arguments)

    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert expected in done.stdout
    assert "click" in imported
    assert not imported & ENGINES
